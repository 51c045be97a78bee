#include "variational.hpp"

#include "gains.hpp"
#include "gpclab/model/operations.hpp"
#include "gpclab/numerics/blocks.hpp"

namespace gpclab::variational {

Schema Variational::schema(Schema own, bool can_be_sparse) {
  if (can_be_sparse) {
    own.options.insert(
        own.options.end(),
        {Option::integer("inducing",
                         "The number of inducing inputs. If it is given, the model is sparse.")
             .at_least(1),
         Option::component<Selector>(
             "selector",
             "How to choose the inducing inputs. By default they are random training rows.")});
  }
  own.options.insert(own.options.end(),
                     {Option::number("tolerance",
                                     "Stop when no update would change a row's marginal by more "
                                     "than this fraction of its own scale.")
                          .above(0)
                          .by_default("1e-7"),
                      Option::integer("max_iterations",
                                      "The largest number of rounds. Each takes one factorisation.")
                          .at_least(1)
                          .by_default("200")});
  return own;
}

Variational::Variational(const Options& options)
    : stopping_{options["tolerance"].number(), options["max_iterations"].integer()},
      choice_(options) {}

void Variational::check(const Dataset& train) const {
  if (sparse()) {
    choice_.selector->check(train.inputs);
  }
}

// A search holds two factors, and about twenty matrices with a block for each row.
double Variational::memory(const ProblemSize& size) const {
  const double d = std::max(size.latents - 1, 1.0);
  const double m = std::min(static_cast<double>(choice_.count), size.rows);
  return sizeof(double) *
         (20 * size.rows * d * d + (sparse() ? 3 * m * size.rows + 5 * std::pow(m * d, 2)
                                             : (2 * d * d + 3) * size.rows * size.rows));
}

// A round takes a factor and its inverse, and a quadrature for each row.
double Variational::operations_with(const ProblemSize& size, double factors, double coupled) const {
  constexpr FactorizationCount kRounds{.cold = 48, .warm = 38};
  constexpr double kPerRow = 3e5;
  const double width =
      sparse() ? std::min(static_cast<double>(choice_.count), size.rows) : size.rows;
  const double blocks = sparse() ? coupled * (coupled + 1) / 2 : 0;
  return kernel_operations(size, size.rows * width) +
         kPerRow * size.rows * std::pow(std::max(size.latents - 1, 1.0), 2) +
         factors * kRounds.on(size) *
             (cholesky_operations(coupled * width) + blocks * feature_operations(size.rows, width));
}

Inputs Variational::inducing_inputs(const Problem& problem, const SiteBound& sites,
                                    const Context& context) const {
  if (fixed_inducing_) {
    return *fixed_inducing_;
  }
  const Index count = std::min(choice_.count, problem.size());
  Context own = context;
  own.random = context.random.fork("inducing");
  return choice_.selector->select(
      {problem.prior(), problem.inputs, count,
       [&] { return make_gain_estimator(problem, sites, count, context); }},
      own);
}

std::shared_ptr<const Inference> Variational::with_fixed_choices(const Problem& problem,
                                                                 const Context& context) const {
  if (!sparse() || choice_.selector->count()) {
    return nullptr;
  }
  const std::shared_ptr<Variational> copy = clone();
  copy->fixed_inducing_ = inducing_inputs(problem, *site_bound(problem), context);
  return copy;
}

std::unique_ptr<SparseFamily> Variational::sparse_family(const Problem& problem,
                                                         const SiteBound& sites, Index& used,
                                                         const Context& context) const {
  InducingSet inducing(problem.prior(), inducing_inputs(problem, sites, context));
  used = inducing.inputs().size();
  Matrix features = inducing.features(problem.inputs);
  return std::make_unique<SparseFamily>(problem, sites.directions(), std::move(features),
                                        std::move(inducing));
}

// Most passes over the features are spent far from the optimum. A fit to an eighth of the rows
// covers that distance more cheaply, if those rows still outnumber the weights.
std::optional<NamedArrays> Variational::subsample_start(const Problem& problem,
                                                        const SiteBound& sites,
                                                        const SparseFamily& family,
                                                        const Context& context) const {
  constexpr Stopping kRoughly{.tolerance = 0.1, .max_iterations = 4};
  std::vector<Index> rows = RandomStream().permutation(problem.size());
  rows.resize(rows.size() / 8);
  if (std::ssize(rows) < std::max<Index>(family.features.rows(), 500)) {
    return std::nullopt;
  }
  const Dataset some = Dataset{problem.inputs, problem.observations.targets}.select(rows);
  const Problem part{problem.priors,
                     problem.likelihood,
                     some.inputs,
                     {some.targets, problem.observations.parameters}};
  const auto part_sites = site_bound(part);
  const SparseFamily part_family(
      part, family.directions,
      Matrix::NullaryExpr(family.features.rows(), some.size(),
                          [&](Index i, Index j) { return family.features(i, rows[j]); }));
  const auto start = subsample_start(part, *part_sites, part_family, context);
  const Matrix weights =
      ascend(*part_sites, part_family, start ? &*start : nullptr, kRoughly, context.quiet())
          .state.weights;

  const Matrix shift =
      product(family.features, Use::transposed,
              product(part_family.features, Use::plain, weights, Use::plain), Use::plain);
  const Terms terms = sites.evaluate(
      {sites.prior_mean() + shift, isotropic_blocks(family.remainder, shift.cols())});
  return NamedArrays{{"precision", terms.precision},
                     {"shift", terms.slope + multiply_blocks(terms.precision, shift)}};
}

Solution Variational::infer(const Problem& problem, const Context& context) const {
  const auto sites = site_bound(problem);
  Index used = 0;
  std::unique_ptr<Family> family;
  std::optional<NamedArrays> start;
  if (sparse()) {
    auto own = sparse_family(problem, *sites, used, context);
    start = problem.warm_start != nullptr ? std::nullopt
                                          : subsample_start(problem, *sites, *own, context);
    family = std::move(own);
  } else {
    family = full_family(problem, *sites);
  }
  const auto solve_from = [&](const NamedArrays* given, const Context& own) {
    // A start at the data has sites on f, and this search has them on f - m.
    if (given != nullptr && given != problem.warm_start) {
      start = *given;
      start->at("shift") -= given->at("precision").cwiseProduct(sites->prior_mean());
    }
    return solve(problem, *sites, *family, start ? &*start : given, own);
  };
  Solution solution = solve_from_two_starts(problem, solve_from, context);
  if (sparse()) {
    solution.summary.diagnostics["inducing"] = static_cast<double>(used);
  }
  return solution;
}

Solution Variational::solve(const Problem& problem, const SiteBound& sites, const Family& family,
                            const NamedArrays* start, const Context& context) const {
  const auto [state, summary] = ascend(sites, family, start, stopping_, context);
  Solution solution{.summary = summary, .warm_start = state.warm_start(sites)};
  if (problem.wants_predictions) {
    solution.posterior = state.factorization->posterior(state.weights);
  }
  if (problem.wants_gradient && has_gradient()) {
    // The bound is stationary in q, so the gradient holds q fixed.
    solution.adjoint = {{}, sites.likelihood_gradient(state.q, state.terms), family.restricted()};
    solution.adjoint->priors.push_back(state.factorization->adjoint(state.weights));
  }
  amend(solution, problem, sites, state, context);
  return solution;
}

}  // namespace gpclab::variational
