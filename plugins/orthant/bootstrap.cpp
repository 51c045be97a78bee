// The sampler of Atiya, Fayed and Abdel-Gawad (2013). It draws each variable from its conditional
// under the prior, and replaces the particles that miss the box by copies of those that hit it.
#include <algorithm>
#include <limits>
#include <numeric>

#include "box.hpp"
#include "gpclab/numerics/blocks.hpp"
#include "gpclab/numerics/sampling.hpp"
#include "sequential.hpp"

namespace gpclab::orthant {
namespace {

/// Returns the mean of Φ(z). The smaller tail of Φ is computed as φ times the Mills ratio.
double mean_normal_cdf(const Array& z) {
  Array density = -0.5 * z.square() - kLogSqrtTwoPi;
  Array tail = z.abs();
  vectorized::exp(entries(density));
  vectorized::mills_ratio(entries(tail));
  double sum = 0;
  for (Index k = 0; k < z.size(); ++k) {
    sum += (std::signbit(z[k]) ? 0 : 1) - std::copysign(density[k] * tail[k], z[k]);
  }
  return sum / static_cast<double>(z.size());
}

class BootstrapStepper final : public Stepper {
 public:
  BootstrapStepper(const Geometry& geometry, Index particles, RandomStream random, bool soft)
      : geometry_(geometry), random_(random), particles_(particles), soft_(soft) {}

  Ancestors advance(Index i, VectorSpan column) override {
    if (std::isinf(log_estimate_)) {
      column.setZero();
      return {};
    }
    // The box becomes bounds on each particle's innovation.
    const double scale = 1 / geometry_.prior_root(i, i);
    const Array lower = (geometry_.lower[i] - column.array()) * scale;
    const Array upper = (geometry_.upper[i] - column.array()) * scale;
    fill_normal(random_, {column.data(), static_cast<std::size_t>(particles_)});

    // Accepted particles are listed from the front and rejected ones from the back, to avoid a
    // branch.
    std::vector<Index> sorted(particles_);
    Index accepted = 0;
    for (Index k = 0; k < particles_; ++k) {
      sorted[accepted] = sorted[particles_ - 1 - (k - accepted)] = k;
      accepted +=
          static_cast<Index>(lower[k] < column[k]) & static_cast<Index>(column[k] < upper[k]);
    }
    if (accepted == 0) {
      log_estimate_ = kCollapsed;
      return {};
    }
    log_estimate_ +=
        std::log(soft_ ? mean_mass(lower, upper)
                       : static_cast<double>(accepted) / static_cast<double>(particles_));

    Ancestors ancestors(particles_);
    std::iota(ancestors.begin(), ancestors.end(), 0);
    Array uniforms(particles_ - accepted);
    fill_uniform(random_, entries(uniforms));
    for (Index r = 0; r < uniforms.size(); ++r) {
      const Index parent = sorted[static_cast<Index>(uniforms[r] * static_cast<double>(accepted))];
      ancestors[sorted[accepted + r]] = parent;
      column[sorted[accepted + r]] = column[parent];
    }
    return ancestors;
  }

  [[nodiscard]] double log_estimate() const { return log_estimate_; }

 private:
  static double mean_mass(const Array& lower, const Array& upper) {
    if (std::isinf(upper[0])) {
      return mean_normal_cdf(-lower);
    }
    return mean_normal_cdf(upper) - (std::isinf(lower[0]) ? 0 : mean_normal_cdf(lower));
  }

  const Geometry& geometry_;
  RandomStream random_;
  Index particles_;
  bool soft_;
  double log_estimate_ = 0;
};

/// Predicts by the hard count: each particle samples the noisy test values, and votes.
class CountingPosterior final : public ParticlePosterior {
 public:
  CountingPosterior(const Prior& prior, Particles particles, RandomStream random)
      : ParticlePosterior(prior, std::move(particles)), random_(random) {}

  [[nodiscard]] LatentMarginals marginals(const Inputs& inputs) const override {
    LatentMarginals latent = ParticlePosterior::marginals(inputs);
    const Index latents = latent.means.cols();
    latent.log_probabilities.setConstant(latent.means.rows(), std::max<Index>(latents, 2),
                                         -std::numeric_limits<double>::infinity());
    Matrix normals(components(), latents);
    for (Index i = 0; i < inputs.size(); ++i) {
      RandomStream random = random_.fork(inputs.ids()[i]);
      fill_normal(random, entries(normals));
      const Matrix root =
          semidefinite_root(get_block(latent.covariance, i) + Matrix::Identity(latents, latents));
      const Matrix noisy =
          latent.means(Eigen::seqN(i, components(), inputs.size()), Eigen::seqN(0, latents)) +
          normals * root.transpose();
      for (Index k = 0; k < components(); ++k) {
        Index vote = 0;
        const double largest = noisy.row(k).maxCoeff(&vote);
        latent.log_probabilities(k * inputs.size() + i, latents == 1 && largest > 0 ? 1 : vote) = 0;
      }
    }
    return latent;
  }

 private:
  RandomStream random_;
};

/// Orders the rows so that each class is spread evenly through them. Each class keeps its own
/// order.
std::vector<Index> interleaved(const Targets& targets, std::vector<Index> rows) {
  const Vector counts = targets.counts();
  Vector seen = Vector::Zero(counts.size());
  std::vector<double> progress;
  for (Index row = 0; row < targets.size(); ++row) {
    progress.push_back((seen[targets.label(row)]++ + 0.5) / counts[targets.label(row)]);
  }
  std::ranges::stable_sort(rows, {}, [&](Index row) { return progress[row]; });
  return rows;
}

class Bootstrap final : public BoxSampler {
 public:
  explicit Bootstrap(const Options& options)
      : BoxSampler({.samples = options["samples"].integer(),
                    .groups = options["groups"].integer(),
                    .largest_group = options["largest_group"].integer(),
                    .kept_samples = options["kept_samples"].integer()}),
        soft_(options["count"].text() == "soft"),
        order_(options["order"].text()) {}

  [[nodiscard]] Solution infer(const Problem& problem, const Context& context) const override {
    const auto sample_group = [&](const Geometry& geometry, const GroupRequest& request,
                                  const Context& given) {
      const Index particles = request.particles;
      return request.one_by_one(given, [&](const Context& own) {
        BootstrapStepper stepper(geometry, particles, own.random, soft_);
        Matrix whitened =
            run_group(geometry.prior_root, particles, stepper, request.wants_particles, own);
        return Group{stepper.log_estimate(),
                     Vector::Constant(particles, 1 / static_cast<double>(particles)),
                     request.wants_particles ? std::move(whitened) : Matrix()};
      });
    };
    const OrthantForm form(problem);
    std::vector<Index> order;
    const auto variables = form.by_row();
    for (const Index row : row_order(problem, context)) {
      std::ranges::copy(variables[row], std::back_inserter(order));
    }
    SamplingResult found =
        sample_box(problem, Geometry(form, order, std::nullopt), sample_group, budget_,
                   "use the inference 'orthant', or many more samples", context);
    Solution solution{.summary = std::move(found.summary), .adjoint = std::move(found.adjoint)};
    if (found.particles) {
      solution.posterior = posterior(problem, std::move(*found.particles), context);
    }
    return solution;
  }

  [[nodiscard]] std::shared_ptr<const Posterior> restore(const Problem& problem,
                                                         const NamedArrays& saved,
                                                         const Context& context) const override {
    return posterior(problem, Particles::restore(saved, problem.inputs, problem.latents()),
                     context);
  }

 private:
  [[nodiscard]] std::shared_ptr<const Posterior> posterior(const Problem& problem,
                                                           Particles particles,
                                                           const Context& context) const {
    if (soft_ || !can_vote(problem)) {
      return std::make_shared<ParticlePosterior>(problem.prior(), std::move(particles));
    }
    return std::make_shared<CountingPosterior>(problem.prior(), std::move(particles),
                                               context.random.fork("votes"));
  }

  /// Returns whether the label is the sign of f + ε, or the index of its largest entry, for
  /// standard normal ε.
  static bool can_vote(const Problem& problem) {
    const auto* const threshold = problem.likelihood.as<GaussianThreshold>();
    const Targets positive{Matrix::Ones(1, 1), problem.observations.targets.classes};
    return threshold == nullptr ||
           (positive.class_count() == 2 && problem.observations.parameters.empty() &&
            !problem.observations.targets.has(TargetColumn::offsets) &&
            threshold->noise_variance() == 1 && threshold->interval({positive, 0, {}}).lower == 0);
  }

  [[nodiscard]] std::vector<Index> row_order(const Problem& problem, const Context& context) const {
    if (order_ == "shuffled") {
      return context.random.fork("order").permutation(problem.size());
    }
    std::vector<Index> rows(problem.size());
    std::iota(rows.begin(), rows.end(), 0);
    const Targets& targets = problem.observations.targets;
    return order_ == "interleaved" && targets.class_count() > 0 ? interleaved(targets, rows) : rows;
  }

  bool soft_;
  std::string order_;
};

}  // namespace

void add_bootstrap(Registry& registry) {
  registry.add<Bootstrap>(
      {.name = "orthant_bootstrap",
       .description = "Orthant Monte Carlo by rejection and bootstrap, as published. Its particles "
                      "collapse on strongly correlated kernels, and it then warns.",
       .citation = "Atiya, Fayed and Abdel-Gawad (2013), arXiv:1302.7220",
       .options = {
           Option::integer("samples", "The number of particles, over all groups.")
               .at_least(2)
               .by_default("10000"),
           Option::choice("count",
                          "How to estimate the probability of each step: count the particles that "
                          "hit the box (hard), or sum their probabilities of hitting it (soft). "
                          "The soft count varies less, but is biased in small groups.",
                          {"hard", "soft"})
               .by_default("soft"),
           Option::choice("order",
                          "The order in which the rows are sampled: random, with the classes "
                          "taking turns, or as in the data.",
                          {"shuffled", "interleaved", "given"})
               .by_default("shuffled"),
           Option::integer("groups",
                           "The least number of independent groups of particles. Their variation "
                           "gives the standard errors.")
               .at_least(2)
               .at_most(1e6)
               .by_default("16"),
           Option::integer("largest_group",
                           "The most particles in one group, which bounds the memory. More groups "
                           "are used if needed.")
               .at_least(2)
               .by_default("2048"),
           Option::integer("kept_samples", "The most particles kept for predictions.")
               .at_least(2)
               .by_default("100000")}});
}

}  // namespace gpclab::orthant
