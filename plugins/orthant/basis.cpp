#include "basis.hpp"

#include <Eigen/LU>

namespace gpclab::orthant {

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

}  // namespace gpclab::orthant
