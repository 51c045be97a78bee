#include "variational.hpp"

#include "sparse_family.hpp"
#include "trials.hpp"

namespace gpclab::variational {

Schema Variational::schema(Schema own, bool can_be_sparse) {
  if (can_be_sparse) {
    own.options.insert(
        own.options.end(),
        {Option::integer("inducing", "Fit a sparse model, on this many inducing inputs.")
             .at_least(1),
         Option::component<Selector>("selector", "How they are chosen; by default, at random.")});
  }
  own.options.insert(
      own.options.end(),
      {Option::number("tolerance",
                      "Stop when no row asks its marginal to change by more than this share of its "
                      "own spread.")
           .above(0)
           .by_default("1e-7"),
       Option::integer("max_iterations", "The most rounds, of one factorisation each.")
           .at_least(1)
           .by_default("200")});
  return own;
}

Variational::Variational(const Options& options)
    : stopping_{options["tolerance"].number(), options["max_iterations"].integer()} {
  if (!options.has("inducing") && !options.has("selector")) {
    return;
  }
  selector_ = options.registry().make<Selector>(options.has("selector") ? options["selector"]
                                                                        : Config::plain("random"));
  if (options.has("inducing") == selector_->count().has_value()) {
    throw InputError(options.has("inducing")
                         ? "this selector has its own number of inputs, so leave out 'inducing'"
                         : "this selector needs 'inducing', the number of inputs to choose");
  }
  count_ = options.has("inducing") ? options["inducing"].integer() : *selector_->count();
}

void Variational::check(const Dataset& train) const {
  if (sparse()) {
    selector_->check(train.inputs);
  }
}

// A search holds two factors, and a score of matrices with a block for each row.
double Variational::memory(const Extent& extent) const {
  const double d = std::max(extent.latents - 1, 1.0);
  const double m = std::min(static_cast<double>(count_), extent.rows);
  return sizeof(double) *
         (20 * extent.rows * d * d + (sparse() ? 3 * m * extent.rows + 5 * std::pow(m * d, 2)
                                               : (2 * d * d + 3) * extent.rows * extent.rows));
}

Inputs Variational::inducing_inputs(const Problem& problem, const SiteBound& sites,
                                    const Context& context) const {
  if (pinned_) {
    return *pinned_;
  }
  const Index count = std::min(count_, problem.size());
  Context own = context;
  own.random = context.random.fork("inducing");
  return selector_->select({problem.prior(), problem.inputs, count,
                            [&] { return make_trials(problem, sites, count, context); }},
                           own);
}

std::shared_ptr<const Inference> Variational::pinned(const Problem& problem,
                                                     const Context& context) const {
  if (!sparse() || selector_->count()) {
    return nullptr;
  }
  const std::shared_ptr<Variational> copy = clone();
  copy->pinned_ = inducing_inputs(problem, *site_bound(problem), context);
  return copy;
}

std::unique_ptr<Family> Variational::sparse_family(const Problem& problem, const SiteBound& sites,
                                                   Index& used, const Context& context) const {
  InducingSet inducing(problem.prior(), inducing_inputs(problem, sites, context));
  used = inducing.inputs().size();
  Matrix features = inducing.features(problem.inputs);
  return std::make_unique<SparseFamily>(problem, sites.directions(), std::move(features),
                                        std::move(inducing));
}

Solution Variational::infer(const Problem& problem, const Context& context) const {
  const auto sites = site_bound(problem);
  Index used = 0;
  const auto family =
      sparse() ? sparse_family(problem, *sites, used, context) : full_family(problem, *sites);
  const auto [state, summary] = ascend(*sites, *family, problem.warm_start, stopping_, context);

  Solution solution{.summary = summary, .warm_start = state.warm_start(*sites)};
  if (sparse()) {
    solution.summary.diagnostics["inducing"] = static_cast<double>(used);
  }
  if (problem.wants_predictions) {
    solution.posterior = state.spread->posterior(state.weights);
  }
  if (problem.wants_gradient && has_gradient()) {
    // The bound is stationary in q, so q is held.
    solution.adjoint = {{}, sites->likelihood_gradient(state.q, state.terms), family->restricted()};
    solution.adjoint->priors.push_back(state.spread->adjoint(state.weights));
  }
  amend(solution, problem, *sites, state, context);
  return solution;
}

}  // namespace gpclab::variational
