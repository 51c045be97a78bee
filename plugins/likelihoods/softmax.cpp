// p(y | f) = exp(g_y) / Σ_c exp(g_c), for the logits g = Γ f.
#include <Eigen/LU>

#include "gpclab/numerics/blocks.hpp"
#include "likelihoods.hpp"
#include "many_classes.hpp"
#include "sigmoid_integral.hpp"

namespace gpclab::likelihoods {
namespace {

Matrix log_softmax(const Matrix& logits) { return logits.colwise() - row_log_sum_exp(logits); }

/// The r for which m + V r is the mode of softmax(g)_c N(g; m, V), by damped Newton steps. It only
/// places the points of an estimate that is unbiased wherever they are, so it need not be precise.
Vector pull_towards(Index c, const Vector& mean, const Matrix& covariance) {
  const Matrix identity = Matrix::Identity(mean.size(), mean.size());
  const auto height = [&](const Vector& r) {
    const Vector logits = mean + covariance * r;
    return logits[c] - log_sum_exp(logits) - r.dot(logits - mean) / 2;
  };
  Vector r = Vector::Zero(mean.size());
  for (int iteration = 0; iteration < 100; ++iteration) {
    const Vector logits = mean + covariance * r;
    const Vector p = (logits.array() - log_sum_exp(logits)).exp();
    const Matrix curvature = Matrix(p.asDiagonal()) - p * p.transpose();
    const Vector slope = identity.col(c) - p - r;
    Vector step = (identity + curvature * covariance).partialPivLu().solve(slope);
    if (!(slope.dot(covariance * step) > 1e-3)) {
      break;
    }
    for (const double before = height(r); height(r + step) < before;) {
      step /= 2;
    }
    r += step;
  }
  return r;
}

class Softmax final : public ManyClasses, public SoftmaxForm {
 public:
  explicit Softmax(const Options& options) : ManyClasses(mixing_if_any(options)) {}

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    const Index classes = train.targets.class_count();
    const Vector identity = Matrix::Identity(classes, classes).reshaped();
    return {hyperparameters().size(), {.value = identity, .is_list = true, .reach = 100}};
  }

  [[nodiscard]] Vector log_densities(const Observations& y, const MatrixView& f) const override {
    const Matrix logs = log_softmax(logits(y.parameters, f));
    return Vector::NullaryExpr(y.size(), [&](Index i) { return logs(i, y.targets.label(i)); });
  }

  [[nodiscard]] Matrix slopes(const Observations& y, const MatrixView& f) const override {
    Matrix p = log_softmax(logits(y.parameters, f));
    vectorized::exp(entries(p));
    for (Index i = 0; i < y.size(); ++i) {
      p(i, y.targets.label(i)) -= 1;
    }
    return y.parameters.empty() ? Matrix(-p) : Matrix(-p * mixing(y.parameters, f.cols()));
  }

 private:
  static std::vector<Hyperparameter> mixing_if_any(const Options& options) {
    std::vector<Hyperparameter> all = options.hyperparameters();
    if (all[0].value.size() > 0 && !all[0].is_list) {
      throw InputError(all[0].where, "'mixing' lists a matrix's C x C entries, row by row");
    }
    if (!options.has("mixing") && !options["correlated"].flag()) {
      all.clear();
    }
    return all;
  }

  static Matrix logits(Parameters parameters, const MatrixView& f) {
    return parameters.empty() ? Matrix(f) : Matrix(f * mixing(parameters, f.cols()).transpose());
  }

  [[nodiscard]] std::pair<Matrix, Matrix> scores(const GaussianLatents& f) const override {
    return {logits(f.parameters, f.mean),
            f.parameters.empty()
                ? Matrix(f.covariance)
                : transform_blocks(mixing(f.parameters, f.mean.cols()), f.covariance)};
  }

  [[nodiscard]] double larger(double x) const override { return -log_sigmoid(-x); }

  [[nodiscard]] double log_win(const Gaussian& lead) const override {
    return sigmoid_integral(lead).log_normalizer;
  }

  // For one Gaussian, each class has the points moved to the mode of its own integrand. That is
  // log-concave, so the weights are bounded, and a tiny probability keeps its relative accuracy.
  [[nodiscard]] Matrix log_estimates(const Matrix& means, const Matrix& covariance,
                                     const Points& points) const override {
    const Matrix q = contrasts(means.cols());
    // The best-spread coordinates of the points go to the widest directions.
    const Matrix root = q * semidefinite_root(q.transpose() * covariance * q).rowwise().reverse();
    const Matrix deviations = points.normals * root.transpose();
    if (means.rows() > 1) {
      return log_softmax(means + deviations);
    }
    const Matrix v = root * root.transpose();
    Matrix logs(deviations.rows(), means.cols());
    for (Index c = 0; c < means.cols(); ++c) {
      const Vector r = pull_towards(c, means.row(0), v);
      const Matrix moved = deviations.rowwise() + (means.row(0) + r.transpose() * v);
      logs.col(c) =
          (moved.col(c) - row_log_sum_exp(moved) - deviations * r).array() - r.dot(v * r) / 2;
    }
    return logs;
  }
};

}  // namespace

void add_softmax(Registry& registry) {
  registry.add<Softmax>(
      {.name = "softmax",
       .description = "Any number of classes: p(y | f) = exp(f_y) / sum_c exp(f_c).",
       .citation = "Rasmussen and Williams (2006), section 3.5; Chai (2012)",
       .options = {
           Option::flag("correlated",
                        "Learn a covariance G G' between the classes, by taking G f in place of f.")
               .by_default("false"),
           Option::hyperparameter("mixing", "G, row by row. It starts as the identity.",
                                  Domain::real)}});
}

}  // namespace gpclab::likelihoods
