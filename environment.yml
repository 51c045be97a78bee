# All that the build and the tests need, for a machine where you are not root. See docs/install.md.
name: gpclab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - pkg-config
  - eigen
  - expat
  - fmt
  - hdf5
  - libboost-devel
  - libhwy
  - libmatio
  - libsvm
  - libutf8proc
  - libzip
  - nanoflann
  - nlohmann_json
  - nlopt
  - openblas=*=*pthreads*
  - tbb-devel
  - yaml-cpp
  - zlib
  - gnuplot
  - pandas
  - pybind11
  - python
  - scikit-learn
  # For the tests.
  - bzip2
  - catch2
  - curl
  - git
  - ipykernel
  - jsonschema
  - nbclient
  - pip
  - pytest
  - setuptools
  - wheel
