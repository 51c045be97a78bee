#include "report/model/work.hpp"

#include <algorithm>

namespace gpclab::explanation {

Work Work::of(const FittedModel::State& fit, const Context& context) {
  constexpr double kLeastSeconds = 10;
  // These are a kernel's work on one pair of rows apart from their numeric features, and the work
  // of averaging a likelihood over one latent value, and over each pair of several.
  constexpr double kPair = 200;
  constexpr double kTextPair = 2e4;
  constexpr double kAverage = 1e5;
  constexpr double kJointAverage = 2e6;

  const Dataset& train = fit.setup.train;
  const Summary& summary = fit.model->summary();
  auto basis = static_cast<double>(train.size());
  for (const char* name : {"inducing", "rank"}) {
    if (const auto found = summary.diagnostics.find(name); found != summary.diagnostics.end()) {
      basis = std::min(basis, found->second);
    }
  }
  // Under Vecchia's approximation, a variance takes a sparse solve that spreads from the
  // neighbours.
  constexpr double kBasisPerNeighbour = 60;
  if (const auto found = summary.diagnostics.find("neighbours");
      found != summary.diagnostics.end()) {
    basis = std::min(basis, kBasisPerNeighbour * found->second);
  }
  const auto features = static_cast<double>(train.inputs.dimension());
  const double kernel =
      basis * (kPair + 4 * features + (features > 0 ? 0 : kTextPair)) + 100 * features;

  const Targets first = train.targets.slice(0, 1);
  const auto terms =
      fit.model->predictive_terms({train.inputs.slice(0, 1), &first}, context.quiet());
  double algebra = terms.empty() ? kernel : 0;
  double averaging = 0;
  for (const PredictiveTerm& term : terms) {
    const auto latents = static_cast<double>(term.latent.means.cols());
    const auto components = static_cast<double>(term.latent.weights.size());
    algebra += kernel + latents * basis * ((latents > 1 ? 3 : 1.5) * basis + 2 * components);
    averaging +=
        latents * latents * ((latents > 1 ? kJointAverage : kAverage) + components * kAverage / 50);
  }
  const double fitting = fit.registry->make<Estimator>(fit.setup.estimator)->operations({train});
  // Leaving a row out takes its cavity, and the joint covariance of two inputs. A mixture
  // also predicts the row itself, to weigh its terms.
  return {.budget = std::max(fitting, kLeastSeconds * operations_per_second()),
          .prediction = algebra + averaging,
          .prediction_left_out = 6 * algebra + (terms.size() > 1 ? 2 : 1) * averaging};
}

}  // namespace gpclab::explanation
