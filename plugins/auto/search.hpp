// The steps by which `auto` chooses: the likelihood, then the kernel and features, then the size.
#pragma once

#include "fits.hpp"
#include "sizing.hpp"

namespace gpclab::automatic {

class Search {
 public:
  /// `likelihoods` are those that may be tried, with the simplest first. The work is planned to
  /// stay within `budget`, but only a budget in the request cuts a fit short.
  Search(std::vector<Config> likelihoods, double budget, const FitRequest& request,
         const Registry& registry, Context context)
      : likelihoods_(std::move(likelihoods)),
        budget_(budget),
        request_(request),
        registry_(registry),
        context_(std::move(context)) {}

  /// The comparison of kernels under a likelihood.
  [[nodiscard]] Comparison of_kernels(const Config& likelihood) const;
  /// The work that is expected, if the simplest likelihood suits.
  [[nodiscard]] double operations() const;

  [[nodiscard]] std::unique_ptr<Model> run();

 private:
  [[nodiscard]] Comparison of_likelihoods() const;
  [[nodiscard]] std::vector<Fit> compare(const Comparison& comparison) const;
  [[nodiscard]] Fit choose_likelihood(const Comparison& comparison);
  [[nodiscard]] std::vector<Fit> choose_kernels(const Comparison& comparison,
                                                const Config& likelihood);
  /// The first two if the budget allows the full kernel matrices of both, and otherwise the first.
  /// But if the model for Vecchia's approximation needs that, it comes first.
  [[nodiscard]] std::vector<Enlarged> enlarge_first(const std::vector<Fit>& fits,
                                                    const Dataset& sample, double budget) const;
  [[nodiscard]] Enlarged enlarge_sparse(const std::vector<Fit>& fits, const Dataset& sample,
                                        double budget);
  [[nodiscard]] std::vector<Fit> on_all_rows(const std::vector<Fit>& fits, const Dataset& sample);
  void integrate(std::vector<Fit>& fits);
  [[nodiscard]] std::unique_ptr<Model> average(const std::vector<Fit>& fits);

  std::vector<Config> likelihoods_;
  double budget_;
  FitRequest request_;
  const Registry& registry_;
  Context context_;
  Summary summary_;
};

}  // namespace gpclab::automatic
