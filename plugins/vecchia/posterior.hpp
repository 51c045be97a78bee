// Predictions. A new input is conditioned on its neighbours among the training inputs.
#pragma once

#include "approximation.hpp"

namespace gpclab::vecchia {

class VecchiaPosterior final : public Posterior {
 public:
  static constexpr const char* kType = "vecchia_sites";

  /// The weights a and the means K₀ a are in the order of the training rows.
  VecchiaPosterior(std::shared_ptr<const Approximation> prior, FactoredSystem system,
                   Vector weights, const Vector& local_means);

  [[nodiscard]] LatentMarginals marginals(const Inputs& inputs) const override;
  [[nodiscard]] std::optional<Matrix> joint_covariance(const Inputs& inputs) const override;
  /// It saves "site_precision", "weights", "local_means" and "nugget". K₀ a would magnify any
  /// change in the neighbours, such as another build's way with ties, so the means are not left to
  /// it.
  [[nodiscard]] NamedArrays save() const override;
  [[nodiscard]] std::optional<LatentMarginals> leave_one_out() const override;
  [[nodiscard]] std::optional<Sites> sites() const override;

 private:
  /// New inputs, given their neighbours.
  struct Conditioned {
    /// These list positions.
    Lists neighbours;
    /// All the neighbours come first here, and then the new inputs.
    Inputs inputs;
    /// These list the same neighbours in `inputs`.
    Lists members;
    Conditionals conditionals;
  };
  [[nodiscard]] Conditioned condition(const Inputs& inputs) const;
  /// Returns b·x_N for each new input, and each column x.
  [[nodiscard]] static Matrix interpolate(const Conditioned& given, const MatrixView& columns);
  /// The covariance of the parts that the neighbours do not explain.
  [[nodiscard]] Matrix residual_covariance(const Conditioned& given) const;

  std::shared_ptr<const Approximation> prior_;
  FactoredSystem system_;
  Vector weights_;
  Vector local_means_;  // They are in the pattern's order.
  Vector root_weights_;
};

}  // namespace gpclab::vecchia
