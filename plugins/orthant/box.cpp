#include "box.hpp"

#include <Eigen/LU>

#include "gpclab/base/parallel.hpp"
#include "gpclab/model/operations.hpp"

namespace gpclab::orthant {
namespace {

/// Turns whitened draws of the form's variables into draws of the noisy latent values.
Particles with_basis(Particles draws, const Problem& problem, Geometry geometry) {
  const OrthantForm& form = geometry.form;
  const Index n = problem.size();
  if (form.coefficients().cols() == 1) {
    draws.basis = problem.inputs.select(form.rows());
    draws.lower = std::move(geometry.prior_root);
    return draws;
  }

  // A row's margins give the contrasts of its noisy values, and each contrast is an independent
  // process with the covariance K + noise I.
  Matrix& values = draws.whitened;
  multiply_triangular(Side::right, geometry.prior_root, Use::transposed, values);
  const Matrix margins = values;
  const auto all = Eigen::seqN(0, values.rows());
  for (Index i = 0; const std::vector<Index>& own : form.by_row()) {
    const Matrix to_margins = form.coefficients_of(own) * form.directions();
    values(all, Eigen::seqN(i++, std::ssize(own), n)) =
        margins(all, own) * to_margins.inverse().transpose();
  }
  draws.basis = problem.inputs;
  draws.directions = form.directions();
  draws.lower = problem.prior().gram(problem.inputs).lower;
  draws.lower.diagonal().array() += form.noise_variance();
  if (!factorize(draws.lower)) {
    throw NumericalError("the covariance is not positive definite to working precision");
  }
  for (Index d = 0; d < draws.directions.cols(); ++d) {
    solve_triangular(Side::right, draws.lower, Use::transposed, values.middleCols(d * n, n));
  }
  return draws;
}

}  // namespace

Box::Box(const Problem& problem, const Geometry& geometry, const GroupSampler& sample_group)
    : problem_(problem),
      geometry_(geometry),
      sample_group_(sample_group),
      conditional_sd_(problem.wants_gradient && !problem.observations.parameters.empty()
                          ? conditional_sds(geometry)
                          : Vector()) {}

SamplingResult sample_box(const Problem& problem, Geometry geometry,
                          const GroupSampler& sample_group, const SamplingBudget& budget,
                          const std::string& remedy, const Context& context) {
  SamplingResult result =
      run_groups(problem, Box(problem, geometry, sample_group), budget, remedy, context);
  if (result.particles) {
    result.particles = with_basis(*std::move(result.particles), problem, std::move(geometry));
  }
  return result;
}

std::optional<std::string> BoxSampler::why_unsupported(const Likelihood& likelihood) const {
  if (likelihood.as<GaussianThreshold>() == nullptr && !OrthantForm::exists(likelihood)) {
    return "it needs a likelihood that is a threshold on Gaussian noise, as probit, ordinal and "
           "multinomial probit are";
  }
  return std::nullopt;
}

// This counts a few factors, two copies of the kept particles, and a group and its gradient for
// each thread.
double BoxSampler::memory(const ProblemSize& size) const {
  const double variables = size.rows * std::max(size.latents - 1, 1.0);
  const Index kept =
      budget_.target_error ? budget_.kept_samples : std::min(budget_.samples, budget_.kept_samples);
  const Index group = std::clamp(block_count(budget_.samples, budget_.groups), kParticlesTogether,
                                 std::max(budget_.largest_group, kParticlesTogether));
  const double each_thread =
      static_cast<double>(2 * group) + (size.wants_gradient ? 2 * variables : 0);
  return sizeof(double) * variables *
         (std::max(5 * variables,
                   4 * variables + static_cast<double>(thread_count()) * each_thread) +
          static_cast<double>(2 * kept));
}

// Each variable of a particle takes a product with those before it, and a truncated normal draw.
double BoxSampler::operations(const ProblemSize& size) const {
  constexpr double kFactorizations = 4;
  constexpr double kPerPair = 2;
  constexpr double kPerDraw = 2500;
  // This is the usual variance of the log evidence, times the number of particles.
  constexpr double kUsualVariance = 0.6;
  const double variables = size.rows * std::max(size.latents - 1, 1.0);
  const double particles = budget_.expected_particles(kUsualVariance);
  return kernel_operations(size, size.rows * size.rows) +
         kFactorizations * cholesky_operations(variables) +
         particles * variables * ((size.wants_gradient ? 2 : 1) * kPerPair * variables + kPerDraw);
}

}  // namespace gpclab::orthant
