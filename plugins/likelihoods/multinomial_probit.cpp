// The label is the class with the largest f_c + ε_c, for standard normal ε. Given the winner's own
// noise e the others are independent, so p(y | f) = ∫ φ(e) Π_(c≠y) Φ(e + f_y - f_c) de.
#include <Eigen/Cholesky>
#include <algorithm>

#include "gpclab/numerics/blocks.hpp"
#include "likelihoods.hpp"
#include "many_classes.hpp"

namespace gpclab::likelihoods {
namespace {

/// The other classes' indices, in order.
Eigen::ArrayXi all_but(Index own, Index classes) {
  return Eigen::ArrayXi::NullaryExpr(
      classes - 1, [&](Index k) { return static_cast<int>(k < own ? k : k + 1); });
}

/// That integral, for one row. The integrand's logarithm has a curvature between 1 and C, so about
/// its mode the trapezoidal rule gives 13 digits with the same nodes however far out the row lies.
class WinningNoise {
 public:
  explicit WinningNoise(const Vector& margins) {
    const double spacing = 0.75 / std::sqrt(margins.size() + 1);
    const auto half = static_cast<Index>(7.5 / spacing) + 1;
    const double reach = spacing * static_cast<double>(half);
    const Vector nodes = Vector::LinSpaced(2 * half + 1, -reach, reach).array() + mode(margins);
    arguments_ = nodes.replicate(1, margins.size()).rowwise() + margins.transpose();
    log_cdf_ = arguments_;
    vectorized::log_normal_cdf(entries(log_cdf_));
    log_terms_ = (log_cdf_.rowwise().sum() - nodes.cwiseAbs2() / 2).array() + std::log(spacing) -
                 kLogSqrtTwoPi;
    log_density_ = log_sum_exp(log_terms_);
  }

  [[nodiscard]] double log_density() const { return std::min(log_density_, 0.0); }

  /// In each margin: the mean of φ / Φ at its argument.
  [[nodiscard]] Vector slopes() const {
    Matrix terms = (-arguments_.cwiseAbs2() / 2 - log_cdf_).colwise() + log_terms_;
    terms.array() -= log_density_ + kLogSqrtTwoPi;
    vectorized::exp(entries(terms));
    return terms.colwise().sum();
  }

 private:
  /// The slope of the log integrand is convex and falling, so Newton's method climbs from the left.
  static double mode(const Vector& margins) {
    double e = 0;
    for (double step = 1; step > 0.05; e += step) {
      Derivatives total{.first = -e, .second = -1};
      for (const double margin : margins) {
        const Derivatives term = log_normal_cdf_derivatives(e + margin);
        total.first += term.first;
        total.second += term.second;
      }
      step = -total.first / total.second;
    }
    return e;
  }

  Matrix arguments_;
  Matrix log_cdf_;
  Vector log_terms_;
  double log_density_;
};

class MultinomialProbit final : public ManyClasses, public GaussianArgmax {
 public:
  [[nodiscard]] Vector log_densities(const Observations& y, const MatrixView& f) const override {
    return Vector::NullaryExpr(
        y.size(), [&](Index i) { return integral(f, i, y.targets.label(i)).log_density(); });
  }

  [[nodiscard]] Matrix slopes(const Observations& y, const MatrixView& f) const override {
    Matrix result(f.rows(), f.cols());
    for (Index i = 0; i < y.size(); ++i) {
      const Index own = y.targets.label(i);
      const Vector in_margins = integral(f, i, own).slopes();
      result(i, all_but(own, f.cols())) = -in_margins.transpose();
      result(i, own) = in_margins.sum();
    }
    return result;
  }

 private:
  static WinningNoise integral(const MatrixView& f, Index row, Index own) {
    return WinningNoise(f(row, own) - f(row, all_but(own, f.cols())).array());
  }

  [[nodiscard]] std::pair<Matrix, Matrix> scores(const GaussianLatents& f) const override {
    return {f.mean, f.covariance + isotropic_blocks(Vector::Ones(f.mean.rows()), f.mean.cols())};
  }

  [[nodiscard]] double larger(double x) const override { return std::max(x, 0.0); }

  [[nodiscard]] double log_win(const Gaussian& lead) const override {
    return log_normal_cdf(lead.mean / std::sqrt(lead.variance));
  }

  // Genz's separation of variables: each margin is drawn given those before it and that it is
  // positive, and the chances of that are multiplied. The hardest margin goes first.
  [[nodiscard]] Matrix log_estimates(const Matrix& means, const Matrix& covariance,
                                     const Points& points) const override {
    const Index classes = means.cols();
    const Index count = points.normals.rows();
    const Vector centre = means.colwise().mean();
    Matrix logs = Matrix::Zero(count, classes);
    for (Index c = 0; c < classes; ++c) {
      Eigen::ArrayXi rivals = all_but(c, classes);
      std::stable_sort(rivals.begin(), rivals.end(),
                       [&](int a, int b) { return centre[a] > centre[b]; });
      Matrix a = Matrix::Zero(classes - 1, classes);
      for (Index k = 0; k < a.rows(); ++k) {
        a(k, c) = 1;
        a(k, rivals[k]) = -1;
      }
      const Matrix root = (a * covariance * a.transpose()).llt().matrixL();
      Matrix margins = (means * a.transpose()).replicate(count / means.rows(), 1);
      for (Index k = 0; k < a.rows(); ++k) {
        Vector chance = margins.col(k) / root(k, k);
        vectorized::log_normal_cdf(entries(chance));
        logs.col(c) += chance;
        if (const Index rest = a.rows() - k - 1; rest > 0) {
          Vector draw = chance + points.log_uniforms.col(k);
          vectorized::normal_quantile_of_log(entries(draw));
          margins.rightCols(rest).noalias() -= draw * root.col(k).tail(rest).transpose();
        }
      }
    }
    return logs;
  }
};

}  // namespace

void add_multinomial_probit(Registry& registry) {
  registry.add<MultinomialProbit>(
      {"multinomial_probit",
       "Any number of classes: the label is the largest of f_c plus standard normal noise.",
       "Girolami and Rogers (2006)"});
}

}  // namespace gpclab::likelihoods
