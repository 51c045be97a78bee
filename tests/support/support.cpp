#include "support/support.hpp"

#include <hwy/targets.h>

#include <cstdlib>

#include "base/files.hpp"

namespace gpclab::tests {

std::filesystem::path source_path(const std::string& relative) {
  return std::filesystem::path(GPCLAB_SOURCE_DIR) / relative;
}

Json read_json(const std::filesystem::path& file) { return Json::parse(read_file(file)); }

const Registry& registry() {
  static const Registry loaded = [] {
    Registry all;
    all.load_default_plugins();
    all.load_plugins(GPCLAB_TEST_PLUGIN);
    return all;
  }();
  return loaded;
}

Record fit_gp(const std::string& options, const Dataset& train, const Dataset* test) {
  return run_trial(*make<Estimator>(fmt::format("{{type: gp, {}}}", options)),
                   {{train, true}, test, true}, {});
}

Record fit_fixed(const std::string& options, const Dataset& train, const Dataset* test) {
  Record record = fit_gp("tune: none, standardize: false, " + options, train, test);
  INFO(options << ": " << record.error << all_warnings(record));
  REQUIRE(record.trial.summary.status == Status::converged);
  return record;
}

double log_evidence(const Record& record) {
  return record.trial.summary.log_evidence.value().value;
}

const Vector& named(const std::vector<NamedValue>& values, const std::string& path) {
  const auto found = std::ranges::find(values, path, &NamedValue::path);
  if (found == values.end()) {
    throw std::out_of_range("no value is named " + path);
  }
  return found->value;
}

std::string all_warnings(const Record& record) {
  return fmt::to_string(fmt::join(record.warnings, "\n"));
}

Dataset two_classes(Index rows, Index features, std::uint64_t seed) {
  RandomStream random(seed);
  const Matrix x = random.normals(rows, features);
  const Array score = 2 * (1.5 * x.col(0).array()).sin() + x.col(features - 1).array() +
                      random.normals(rows, 1).array();
  return {Inputs(x), {(score > 0).cast<double>(), {"no", "yes"}}, "label"};
}

double distance(const MatrixView& a, const MatrixView& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols() || (a - b).hasNaN()) {
    return std::numeric_limits<double>::infinity();
  }
  return a.size() == 0 ? 0 : (a - b).cwiseAbs().maxCoeff();
}

double derivative(const std::function<double(double)>& function, double step) {
  return (8 * (function(step) - function(-step)) - (function(2 * step) - function(-2 * step))) /
         (12 * step);
}

void on_every_instruction_set(const std::function<void()>& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    INFO(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "gpclab-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::runtime_error("cannot create " + name);
  }
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::string& name, std::string_view content) {
  std::filesystem::create_directories((path_ / name).parent_path());
  write_atomically(path_ / name, content);
  return path_ / name;
}

}  // namespace gpclab::tests
