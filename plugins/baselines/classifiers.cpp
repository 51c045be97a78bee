// Three classical classifiers: the nearest neighbour, Gaussian class densities (Rasmussen and
// Williams 2006, sections 3.7.3 and 3.1), and the kernel perceptron (Bishop 2006, exercise 6.2).
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "baseline.hpp"
#include "gpclab/base/parallel.hpp"
#include "gpclab/numerics/special.hpp"

namespace gpclab::baselines {
namespace {

class NearestNeighbour final : public Baseline {
 public:
  explicit NearestNeighbour(const Options& options) : Baseline(options, Task::classification) {}

  [[nodiscard]] bool honours(TargetColumn column) const override {
    return column == TargetColumn::groups;
  }

  [[nodiscard]] NamedArrays learn(const Setting& setting, Summary& summary,
                                  const Context& context) const override {
    const Dataset& train = setting.train;
    NamedArrays learnt{{"norms", setting.prior->variance(train.inputs)},
                       {"others", Matrix(train.size(), 2)}};
    const Vector norms = learnt["norms"];
    const Vector from_first =
        norms - 2 * setting.prior->cross(train.inputs, train.inputs.slice(0, 1));
    if (from_first.maxCoeff() + norms[0] < 1e-10 * norms[0]) {
      throw NumericalError(
          "rounding hides the rows' distances under this kernel; standardize the features");
    }
    parallel_blocks(train.size(), 256, [&](Index begin, Index count) {
      context.checkpoint();
      learnt.at("others").middleRows(begin, count) =
          nearest(setting, learnt, train.inputs.slice(begin, count), begin);
    });
    const auto right = static_cast<double>(
        (learnt["others"].col(0).array() == train.targets.values.array()).count());
    const auto rows = static_cast<double>(train.size());
    summary.diagnostics["leave_one_out_accuracy"] = right / rows;
    // The predicted class gets the smoothed accuracy as its probability. That is below 1, and no
    // less than any other class gets.
    learnt["chance"] = Matrix::Constant(
        1, 1,
        std::max((right + 1) / (rows + 2), 1 / static_cast<double>(train.targets.class_count())));
    return learnt;
  }

  [[nodiscard]] Prediction apply(const Setting& setting, const NamedArrays& learnt,
                                 const Inputs& inputs) const override {
    return vote(setting, learnt, nearest(setting, learnt, inputs, std::nullopt));
  }
  [[nodiscard]] std::optional<Prediction> leave_one_out(const Setting& setting,
                                                        const NamedArrays& learnt) const override {
    return vote(setting, learnt, learnt.at("others"));
  }

 private:
  [[nodiscard]] std::vector<Shape> shapes(const Dataset& train,
                                          const NamedArrays& /*saved*/) const override {
    return {{"norms", train.size(), 1}, {"others", train.size(), 2}, {"chance", 1, 1}};
  }

  void check_prepared(const Setting& setting) const override {
    const std::vector<Index>& groups = setting.train.targets.groups;
    if (!groups.empty() && std::ranges::min(groups) == std::ranges::max(groups)) {
      throw InputError(
          "nearest_neighbour finds its accuracy by leaving out each group, but all the rows are in "
          "one");
    }
  }

  /// Returns the label of each input's nearest training row, and the squared distance to it. If the
  /// inputs are the training rows from `first` on, each excludes itself and its group.
  static Matrix nearest(const Setting& setting, const NamedArrays& learnt, const Inputs& inputs,
                        std::optional<Index> first) {
    // The common part of the norms is removed, so that it cannot swamp a tiny k(x, z).
    const double common = learnt.at("norms").minCoeff();
    const Vector norms = learnt.at("norms").array() - common;
    Matrix gaps = (-2 * setting.prior->cross(setting.train.inputs, inputs)).colwise() + norms;
    if (first) {
      constexpr double kExcluded = std::numeric_limits<double>::max();
      gaps.diagonal(-*first).setConstant(kExcluded);
      const std::vector<Index>& groups = setting.train.targets.groups;
      for (Index j = 0; j < gaps.cols(); ++j) {
        for (Index i = 0; i < std::ssize(groups); ++i) {
          gaps(i, j) = groups[i] == groups[*first + j] ? kExcluded : gaps(i, j);
        }
      }
    }
    Matrix found(inputs.size(), 2);
    found.col(1) = setting.prior->variance(inputs).array() + common;
    for (Index j = 0, row = 0; j < inputs.size(); ++j) {
      found(j, 1) += gaps.col(j).minCoeff(&row);
      found(j, 0) = setting.train.targets.values(row);
    }
    return found;
  }

  static Prediction vote(const Setting& setting, const NamedArrays& learnt, const Matrix& found) {
    const Index classes = setting.train.targets.class_count();
    const double chance = learnt.at("chance")(0);
    const auto log_probability = [&](Index i, Index c) {
      return std::log(found(i, 0) == static_cast<double>(c)
                          ? chance
                          : (1 - chance) / static_cast<double>(classes - 1));
    };
    return {.log_probabilities = Matrix::NullaryExpr(found.rows(), classes, log_probability),
            .labels = found.col(0),
            .confidence = -found.col(1)};
  }

  [[nodiscard]] double numbers_held(double rows, double /*features*/,
                                    double /*outputs*/) const override {
    return numbers_in_batches(rows);
  }
};

Vector class_weights(const Targets& targets) {
  Vector totals = Vector::Zero(targets.class_count());
  for (Index row = 0; row < targets.size(); ++row) {
    totals[targets.label(row)] += targets.weight(row);
  }
  return totals;
}

/// A scatter matrix is summed over runs of this many rows, so that a long table is not copied.
constexpr Index kRowsAtOnce = 65'536;

class GaussianClassifier final : public Baseline {
 public:
  explicit GaussianClassifier(const Options& options)
      : Baseline(options, Task::classification),
        form_(options["covariance"].text()),
        shrinkage_(options["shrinkage"].number()) {}

  [[nodiscard]] Config usual_grid(const Dataset& /*train*/) const override {
    return Config::parse("shrinkage: [0.01, 0.1, 0.001, 0.3, 0.9]");
  }

  [[nodiscard]] NamedArrays learn(const Setting& setting, Summary& /*summary*/,
                                  const Context& /*context*/) const override {
    const Targets& targets = setting.train.targets;
    const MatrixView x = setting.train.inputs.features();
    const Index d = x.cols();
    const Vector counts = class_weights(targets);
    const Matrix members = Matrix::NullaryExpr(x.rows(), counts.size(), [&](Index i, Index c) {
      return targets.label(i) == c ? 1.0 : 0.0;
    });
    const Matrix weighted = row_weights(targets).asDiagonal() * members;
    const Vector divisors = (counts.array() > 0).select(counts, 1);
    const Matrix means = divisors.cwiseInverse().asDiagonal() * weighted.transpose() * x;
    const Vector sd = column_moments(x, targets.weights).sd;

    Matrix factors(d, d * counts.size());
    for (Index c = 0; c < counts.size(); ++c) {
      const Vector weights =
          form_ == "shared" || counts[c] == 0 ? row_weights(targets) : Vector(weighted.col(c));
      Matrix covariance = Matrix::Zero(d, d);
      for (Index first = 0; first < x.rows(); first += kRowsAtOnce) {
        const Index count = std::min(kRowsAtOnce, x.rows() - first);
        const Matrix gaps =
            x.middleRows(first, count) - Matrix(members.middleRows(first, count)) * means;
        covariance += product(gaps, Use::transposed,
                              weights.segment(first, count).asDiagonal() * gaps, Use::plain);
      }
      covariance *= (1 - shrinkage_) / weights.sum();
      // A constant feature carries no information, so it gets the same variance in every class.
      covariance.diagonal() += (sd.array() > 0).select(shrinkage_ * sd.cwiseAbs2(), 1);
      if (form_ == "diagonal") {
        covariance = Matrix(covariance.diagonal().asDiagonal());
      }
      if (!factorize(covariance) || (covariance.diagonal().array() < 1e-7 * sd.array()).any()) {
        throw NumericalError(fmt::format(
            "the covariance of the class '{}' is singular; raise 'shrinkage'", targets.classes[c]));
      }
      factors.middleCols(c * d, d) = covariance.triangularView<Eigen::Lower>();
    }
    return {{"means", means}, {"factors", factors}, {"counts", counts}};
  }

  [[nodiscard]] Prediction apply(const Setting& setting, const NamedArrays& learnt,
                                 const Inputs& inputs) const override {
    // An older model does not store the counts.
    const Vector counts = learnt.contains("counts") ? Vector(learnt.at("counts"))
                                                    : class_weights(setting.train.targets);
    Matrix logs(inputs.size(), counts.size());
    for (Index c = 0; c < counts.size(); ++c) {
      const MatrixView factor =
          learnt.at("factors").middleCols(c * inputs.dimension(), inputs.dimension());
      Matrix gaps = inputs.features().rowwise() - learnt.at("means").row(c);
      solve_triangular(Side::right, factor, Use::transposed, gaps);
      logs.col(c) = std::log(counts[c]) - factor.diagonal().array().log().sum() -
                    gaps.rowwise().squaredNorm().array() / 2;
    }
    return {.log_probabilities = logs.colwise() - row_log_sum_exp(logs)};
  }

 private:
  [[nodiscard]] std::vector<Shape> shapes(const Dataset& train,
                                          const NamedArrays& saved) const override {
    const Index d = train.inputs.dimension();
    const Index classes = train.targets.class_count();
    std::vector<Shape> all{{"means", classes, d}, {"factors", d, d * classes}};
    if (saved.contains("counts")) {
      all.push_back({"counts", classes, 1});
    }
    return all;
  }

  [[nodiscard]] double numbers_held(double rows, double features, double outputs) const override {
    return (rows + 2 * std::min<double>(rows, kRowsAtOnce) + (outputs + 2) * features) * features +
           rows * outputs;
  }

  std::string form_;
  double shrinkage_;
};

/// Each mistake adds the row's kernel function, plus 1 for a bias, to the score of its true class.
/// The same is subtracted from the score of the class that won.
class Perceptron final : public Baseline {
 public:
  explicit Perceptron(const Options& options)
      : Baseline(options, Task::classification), passes_(options["max_iterations"].integer()) {}

  [[nodiscard]] bool honours(TargetColumn column) const override {
    return column == TargetColumn::groups;
  }
  [[nodiscard]] bool gives_probabilities(const Dataset& /*data*/) const override { return false; }

  [[nodiscard]] NamedArrays learn(const Setting& setting, Summary& summary,
                                  const Context& context) const override {
    const Targets& targets = setting.train.targets;
    const Symmetric gram = setting.prior->gram(setting.train.inputs);
    Matrix weights = Matrix::Zero(targets.size(), targets.class_count());
    Matrix scores = weights;
    Index mistakes = 1;
    for (; mistakes > 0 && summary.iterations < passes_; ++summary.iterations) {
      context.checkpoint();
      mistakes = 0;
      for (const Index i : context.random.fork(summary.iterations).permutation(targets.size())) {
        const Index own = targets.label(i);
        Vector others = scores.row(i);
        others[own] = -std::numeric_limits<double>::infinity();
        if (Index competitor = 0; others.maxCoeff(&competitor) >= scores(i, own)) {
          const Vector change = gram.columns(i, 1).array() + 1;
          ++mistakes;
          ++weights(i, own);
          --weights(i, competitor);
          scores.col(own) += change;
          scores.col(competitor) -= change;
        }
      }
    }
    if (mistakes > 0) {
      summary.status = Status::not_converged;
      context.warn(fmt::format(
          "the perceptron still erred on {} rows in pass {}; the classes may not be separable",
          mistakes, passes_));
    }
    return {{"weights", weights.rightCols(sign_columns(targets))}};
  }

  [[nodiscard]] Prediction apply(const Setting& setting, const NamedArrays& learnt,
                                 const Inputs& inputs) const override {
    const Matrix cross = setting.prior->cross(inputs, setting.train.inputs).array() + 1;
    return decide_by(product(cross, Use::plain, learnt.at("weights"), Use::plain));
  }

 private:
  [[nodiscard]] std::vector<Shape> shapes(const Dataset& train,
                                          const NamedArrays& /*saved*/) const override {
    return {{"weights", train.size(), sign_columns(train.targets)}};
  }

  Index passes_;
};

}  // namespace

void add_classifiers(Registry& registry) {
  registry.add<NearestNeighbour>(Baseline::schema(
      {"nearest_neighbour",
       "The nearest neighbour classifier, in the distance that a kernel defines. Its probability "
       "is its leave-one-out accuracy. The linear kernel gives the Euclidean distance.",
       "Rasmussen and Williams (2006), section 3.7.3"},
      "linear"));
  registry.add<GaussianClassifier>(Baseline::schema(
      {"gaussian_classifier",
       "Discriminant analysis: it fits a Gaussian to each class and applies Bayes' rule.",
       "Rasmussen and Williams (2006), section 3.1",
       {Option::choice(
            "covariance",
            "Whether the classes share one covariance, or each has its own full or diagonal one.",
            {"shared", "per_class", "diagonal"})
            .by_default("shared"),
        Option::number(
            "shrinkage",
            "The share of each covariance that is replaced by the features' overall variances.")
            .at_least(0)
            .at_most(1)
            .by_default("0.001")}}));
  registry.add<Perceptron>(Baseline::schema(
      {"perceptron",
       "The kernel perceptron. It gives labels, but no probabilities.",
       "Bishop (2006), exercise 6.2",
       {Option::integer("max_iterations", "The largest number of passes through the training rows.")
            .at_least(1)
            .by_default("100")}},
      "squared_exponential"));
}

}  // namespace gpclab::baselines
