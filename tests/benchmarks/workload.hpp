// The problem that the benchmarks share.
#pragma once

#include "base/files.hpp"
#include "gpclab/base/parallel.hpp"
#include "gpclab/model/estimator.hpp"
#include "timing.hpp"

namespace gpclab::benchmarks {

/// Two unit Gaussians whose means are 2 apart, so that the best classifier errs on 16%.
inline Dataset overlapping_classes(Index rows, Index dimension = 16, std::uint64_t seed = 1) {
  Matrix features = RandomStream(seed).normals(rows, dimension);
  const Vector labels =
      Vector::NullaryExpr(rows, [](Index i) { return static_cast<double>(i % 2); });
  features.colwise() += (2 * labels.array() - 1).matrix() / std::sqrt(dimension);
  return {Inputs(features), {labels, {"a", "b"}}, {"label"}};
}

inline const Registry& registry() {
  static const Registry loaded = Registry::with_default_plugins();
  return loaded;
}

/// A gp on the features as they are.
struct Recipe {
  std::string inference;
  std::string likelihood = "probit";
  std::string kernel = "{lengthscale: 4, variance: 9}";
  std::string tune = "none";

  [[nodiscard]] std::string yaml() const {
    return fmt::format(
        "{{type: gp, inference: {}, likelihood: {}, kernel: {}, tune: {}, "
        "standardize: false}}",
        inference, likelihood, kernel, tune);
  }

  [[nodiscard]] std::shared_ptr<const Estimator> estimator() const {
    return registry().make<Estimator>(Config::parse(yaml()));
  }

  /// It must converge.
  [[nodiscard]] std::unique_ptr<Model> fit(const FitRequest& request,
                                           std::uint64_t seed = 0) const {
    auto model = estimator()->fit(request, {RandomStream(seed)});
    if (model->summary().status != Status::converged) {
      throw NumericalError("no convergence with " + yaml());
    }
    return model;
  }

  /// Without the gradient, and without a posterior.
  [[nodiscard]] Evidence evidence(const Dataset& data, std::uint64_t seed = 0) const {
    return fit({data, false, false}, seed)->summary().log_evidence.value();
  }
};

/// Wherever a study would find it.
inline std::filesystem::path data_file(const std::string& name) {
  return find_data_file(Config::quoted(name), "");
}

inline std::string program() { return library_file().parent_path().parent_path() / "bin/gpclab"; }

/// As CSV, with every bit.
inline std::filesystem::path write_table(const std::filesystem::path& file,
                                         const MatrixView& values) {
  std::string text;
  for (Index row = 0; row < values.rows(); ++row) {
    const Vector cells = values.row(row);
    text += fmt::format("{}\n", fmt::join(cells.begin(), cells.end(), ","));
  }
  write_atomically(file, text);
  return file;
}

inline std::filesystem::path write_table(const std::filesystem::path& file, const Dataset& data) {
  Matrix values(data.size(), data.inputs.dimension() + 1);
  values.leftCols(data.inputs.dimension()) = data.inputs.features();
  values.rightCols(1) = data.targets.values;
  return write_table(file, values);
}

/// Runs the sections that the command line names, or all, on one thread.
inline int run_sections(const std::vector<std::string>& wanted,
                        const std::vector<std::pair<std::string, void (*)(Scorecard&)>>& sections) {
  Scorecard card;
  bool any = false;
  for (const auto& [name, section] : sections) {
    if (wanted.empty() || std::ranges::count(wanted, name) > 0) {
      fmt::print("\n== {}\n", name);
      with_threads(1, [&, measure = section] { measure(card); });
      any = true;
    }
  }
  return any ? card.exit_status() : 2;
}

}  // namespace gpclab::benchmarks
