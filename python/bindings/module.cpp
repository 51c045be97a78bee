#include "module.hpp"

#include "commands/program.hpp"
#include "gpclab/study/study.hpp"
#include "job.hpp"

PYBIND11_MODULE(_core, module) {  // NOLINT(misc-use-anonymous-namespace): it is in the macro.
  using namespace gpclab;
  using namespace gpclab::python;

  py::register_exception<InputError>(module, "InputError", PyExc_ValueError);
  py::register_exception<NumericalError>(module, "NumericalError", PyExc_ArithmeticError);

  py::class_<Job>(module, "Job")
      .def(py::init<int>())
      .def("stop", [](Job& job) { job.stopped = true; })
      .def("take_warnings", &Job::take_warnings)
      .def("progress", [](const Job& job) {
        return std::tuple(job.cells_done.load(), job.cells.load(), job.fraction.load());
      });

  module.def("version", version);
  module.def("default_threads", [] {
    Index count = 1;
    with_threads(0, [&] { count = thread_count(); });
    return count;
  });
  module.def("release_threads", release_threads);
  module.def("command_line", cli::run_command_line, py::call_guard<py::gil_scoped_release>());
  module.def("parse_yaml", [](const std::string& text, const std::string& source) {
    return from_config(Config::parse(text, source));
  });

  bind_data(module);
  bind_registry(module);
  bind_models(module);
  bind_studies(module);
  bind_site_states(module);
}
