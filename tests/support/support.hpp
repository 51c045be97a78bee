// Helpers that all the tests share: fitting models, making data and comparing numbers.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <filesystem>

#include "base/files.hpp"
#include "gpclab/model/estimator.hpp"
#include "gpclab/model/inference.hpp"
#include "study/store/record_json.hpp"
#include "support/catch.hpp"
#include "support/instruction_sets.hpp"
#include "support/paths.hpp"

namespace gpclab::tests {

Json read_json(const std::filesystem::path& file);

/// Returns a registry with the built-in plugins and the tests' own.
const Registry& registry();

template <class Interface>
std::shared_ptr<const Interface> make(const std::string& yaml) {
  return registry().make<Interface>(Config::parse(yaml, "test.yaml"));
}

/// Fits a `gp` with the given options, gradient included, and predicts `test` unless it is null.
Record fit_gp(const std::string& options, const Dataset& train, const Dataset* test = nullptr);
/// Works like fit_gp with `tune: none` and `standardize: false`. The fit must converge.
Record fit_fixed(const std::string& options, const Dataset& train, const Dataset* test = nullptr);

/// Fits any estimator. The fit must converge.
Record fit_method(const std::string& yaml, const Dataset& train, const Dataset* test);
double score(const std::string& metric, const Record& record);

/// Runs an inference method directly, with a zero mean and a squared exponential kernel.
Solution infer(const std::string& inference, const std::string& likelihood, double variance,
               double lengthscale, const Dataset& train, const NamedArrays* warm_start = nullptr);

/// Checks every entry of a gp's gradient against differences of its evidence.
void check_gradient(const std::string& options, const Dataset& train, double tolerance = 1e-7);

double log_evidence(const Record& record);
const Vector& named(const std::vector<NamedValue>& values, const std::string& path);
std::string all_warnings(const Record& record);

/// Generates two overlapping classes with a curved boundary.
Dataset two_classes(Index rows, Index features, std::uint64_t seed = 1);

/// Generates classes that are overlapping sectors of the plane.
Dataset many_classes(Index rows, Index classes);

/// Computes the squared exponential kernel entry by entry.
Matrix plain_gram(const Dataset& data, double variance, double lengthscale = 1);

/// Computes E[g(f)] on a plain grid. f has two or three Gaussian values, and g depends only on
/// their differences.
double on_contrast_grid(const Vector& mean, const Matrix& covariance,
                        const std::function<double(const Vector&)>& g);

/// Returns the largest absolute difference, or infinity if the shapes differ or there is a NaN.
double distance(const MatrixView& a, const MatrixView& b);

/// Returns the derivative at 0, by central differences of fourth order.
double derivative(const std::function<double(double)>& function, double step = 1e-3);

/// Sets GPCLAB_MEMORY for as long as it lives.
struct MemoryLimit {
  explicit MemoryLimit(double bytes) {
    setenv("GPCLAB_MEMORY", fmt::format("{}", bytes / 1e9).c_str(), 1);
  }
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit() { unsetenv("GPCLAB_MEMORY"); }
};

using Scratch = TemporaryFolder;

/// Writes a gzip file, and returns its path.
std::filesystem::path write_gzip(const std::filesystem::path& file, std::string_view content,
                                 int copies = 1);

}  // namespace gpclab::tests
