#include "expectations.hpp"

#include "gpclab/base/parallel.hpp"
#include "gpclab/numerics/blocks.hpp"
#include "gpclab/numerics/sampling.hpp"
#include "plugins/variational/site_bound.hpp"

namespace gpclab::variational {
namespace {

Expectations by_quadrature(const Problem& problem, const Matrix& mean, const Vector& variance) {
  const auto bound = expected_log_density(problem);
  const Marginals q{mean, variance};
  const Terms terms = bound->evaluate(q);
  Expectations result{
      .value = terms.value.sum(), .slope = terms.slope, .precision = terms.precision};
  if (problem.wants_gradient && !problem.observations.parameters.empty()) {
    result.likelihood_gradient = bound->likelihood_gradient(q, terms);
  }
  return result;
}

/// The means over the draws of lse = log Σ exp f, of p = softmax(f), and of the Hessian's trace
/// 1 - |p|², for each row.
struct SoftmaxAverages {
  SoftmaxAverages(const Matrix& logits, const Array& sd, Index pairs, RandomStream random)
      : lse(Array::Zero(sd.size())),
        lse_variance(lse),
        trace(lse),
        probabilities(Eigen::ArrayXXd::Zero(logits.rows(), logits.cols())) {
    Eigen::ArrayXXd noise(logits.rows(), logits.cols());
    for (Index k = 0; k < pairs; ++k) {
      fill_normal(random, entries(noise));
      noise.colwise() *= sd;
      Array both = add(logits.array() + noise);
      both = (both + add(logits.array() - noise)) / 2;
      lse += both;
      lse_variance += both.square();
    }
    const auto count = static_cast<double>(pairs);
    lse /= count;
    lse_variance = (lse_variance / count - lse.square()).max(0) / (count - 1);
    trace /= 2 * count;
    probabilities /= 2 * count;
  }

  Array lse;
  Array lse_variance;
  Array trace;
  Eigen::ArrayXXd probabilities;

 private:
  /// Adds one draw of each row, and returns its lse.
  Array add(Eigen::ArrayXXd f) {
    Array peak = f.col(0);
    for (const auto& column : f.colwise()) {
      peak = peak.max(column);
    }
    f.colwise() -= peak;
    vectorized::exp(entries(f));
    Array sum = f.matrix() * Vector::Ones(f.cols());
    f.colwise() *= Array(sum.inverse());
    probabilities += f;
    for (const auto& p : f.colwise()) {
      trace += p * (1 - p);
    }
    vectorized::log(entries(sum));
    return peak + sum;
  }
};

// Softmax ignores a shift of all its logits, so the draws may have the variance v in all C
// directions. By Price's theorem, the derivative in v is half the expected trace of the Hessian.
Expectations by_sampling(const Problem& problem, const Matrix& mean, const Vector& variance,
                         Index pairs, const RandomStream& random) {
  constexpr Index kRowsAtOnce = 128;
  const Targets& targets = problem.observations.targets;
  const Matrix q = relevant_directions(problem);
  const Matrix logits = product(mean, Use::plain, q, Use::transposed);
  Matrix slope(logits.rows(), logits.cols());
  Vector value(mean.rows());
  Vector sampling_variance(mean.rows());
  Vector precision(mean.rows());
  parallel_blocks(mean.rows(), kRowsAtOnce, [&](Index begin, Index count) {
    const SoftmaxAverages averages(logits.middleRows(begin, count),
                                   variance.segment(begin, count).cwiseSqrt(), pairs,
                                   random.fork(begin));
    for (Index k = 0, i = begin; k < count; ++k, ++i) {
      const double weight = targets.weight(i);
      value[i] = weight * (logits(i, targets.label(i)) - averages.lse[k]);
      sampling_variance[i] = weight * weight * averages.lse_variance[k];
      precision[i] = weight * averages.trace[k] / static_cast<double>(q.cols());
      slope.row(i) = -weight * averages.probabilities.row(k);
      slope(i, targets.label(i)) += weight;
    }
  });
  return {value.sum(), sampling_variance.sum(), product(slope, Use::plain, q, Use::plain),
          precision};
}

}  // namespace

Matrix relevant_directions(const Problem& problem) {
  return problem.latents() > 1 ? contrasts(problem.latents()) : Matrix::Ones(1, 1);
}

Expectations expectations(const Problem& problem, const Matrix& mean, const Vector& variance,
                          Index pairs, const RandomStream& random) {
  return problem.latents() > 1 ? by_sampling(problem, mean, variance, pairs, random)
                               : by_quadrature(problem, mean, variance);
}

}  // namespace gpclab::variational
