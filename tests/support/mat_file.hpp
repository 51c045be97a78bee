// Writes MATLAB files for the tests of the data reader.
#pragma once

#include <matio.h>

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "gpclab/base/matrix.hpp"

namespace gpclab::tests {

/// The file is complete once this object is destroyed.
class MatFile {
 public:
  explicit MatFile(const std::filesystem::path& path, mat_ft version = MAT_FT_MAT5,
                   matio_compression compression = MAT_COMPRESSION_ZLIB)
      : file_(Mat_CreateVer(path.c_str(), nullptr, version), Mat_Close),
        compression_(compression) {}

  void add(const std::string& name, Matrix values) {
    write(create(name, MAT_C_DOUBLE, MAT_T_DOUBLE, values.rows(), values.cols(), values.data()));
  }

  void add_sparse(const std::string& name, const Matrix& values) {
    std::vector<mat_uint32_t> rows;
    std::vector<mat_uint32_t> starts{0};
    std::vector<double> entries;
    for (Index k = 0; k < values.size(); ++k) {
      if (values(k) != 0) {
        rows.push_back(k % values.rows());
        entries.push_back(values(k));
      }
      starts.resize(k / values.rows() + 2);
      starts.back() = rows.size();
    }
    const auto count = static_cast<mat_uint32_t>(rows.size());
    mat_sparse_t sparse{
        count, rows.data(),   count, starts.data(), static_cast<mat_uint32_t>(starts.size()),
        count, entries.data()};
    write(create(name, MAT_C_SPARSE, MAT_T_DOUBLE, values.rows(), values.cols(), &sparse));
  }

  /// Adds the strings as a column of cells.
  void add_strings(const std::string& name, std::vector<std::string> strings) {
    matvar_t* const cells = create(name, MAT_C_CELL, MAT_T_CELL, strings.size(), 1, nullptr);
    for (int k = 0; std::string & text : strings) {
      Mat_VarSetCell(cells, k++, create("", MAT_C_CHAR, MAT_T_UTF8, 1, text.size(), text.data()));
    }
    write(cells);
  }

  /// Adds a structure with one number in it.
  void add_structure(const std::string& name) {
    std::array<std::size_t, 2> shape{1, 1};
    std::array fields{"a"};
    double value = 1;
    matvar_t* const structure =
        Mat_VarCreateStruct(name.c_str(), 2, shape.data(), fields.data(), 1);
    Mat_VarSetStructFieldByName(structure, "a", 0,
                                create("a", MAT_C_DOUBLE, MAT_T_DOUBLE, 1, 1, &value));
    write(structure);
  }

 private:
  static matvar_t* create(const std::string& name, matio_classes kind, matio_types type,
                          std::size_t rows, std::size_t columns, void* data) {
    std::array shape{rows, columns};
    return Mat_VarCreate(name.c_str(), kind, type, 2, shape.data(), data, 0);
  }
  void write(matvar_t* variable) {
    Mat_VarWrite(file_.get(), variable, compression_);
    Mat_VarFree(variable);
  }

  std::unique_ptr<mat_t, int (*)(mat_t*)> file_;
  matio_compression compression_;
};

inline void write_mat(const std::filesystem::path& path,
                      const std::map<std::string, Matrix>& variables) {
  MatFile file(path);
  for (const auto& [name, values] : variables) {
    file.add(name, values);
  }
}

}  // namespace gpclab::tests
