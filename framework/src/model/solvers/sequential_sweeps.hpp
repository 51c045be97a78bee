// Sweeps in which each site's update sees the effect of all before it.
#pragma once

#include "gpclab/model/solver.hpp"

namespace gpclab {

/// It updates the sites a block at a time. A subclass holds the Gaussian that they change.
class SequentialSweeps : public SiteSweeps {
 public:
  void sweep(const Rule& rule, const Context& context) final;
  void sweep_in_batches(const BatchRule& rule, const Context& context) final;

 protected:
  using SiteSweeps::SiteSweeps;

  using Diagonal = Eigen::Ref<const Vector, 0, Eigen::InnerStride<>>;
  /// It returns the new site i, given the means and the variances from i to the end of its block.
  using BlockRule =
      std::function<Site(Index i, const VectorView& means, const Diagonal& variances)>;

  /// With S for the covariance of all that is held with a block's latent values, and Q = S L⁻ᵀ, the
  /// block's new sites add Q d to the mean and take Q diag(c) Qᵀ from the covariance.
  struct BlockUpdate {
    Matrix lower;
    Vector c;
    Vector d;
  };

  virtual void sweep_blocks(const BlockRule& rule, const Context& context) = 0;

  /// Replaces the sites from `begin` on, whose latent values have this mean and covariance.
  BlockUpdate update_block(Index begin, Vector mean, Matrix covariance, const BlockRule& rule);

  /// Wider blocks make faster products, until the work within a block begins to count.
  static Index block_size(Index order) { return std::clamp<Index>(order / 128 * 16, 16, 128); }

  static std::vector<Gaussian> gaussians(const Vector& mean, const Vector& variance);
};

/// For K = Φᵀ Φ, it holds the mean and covariance of the weights w in f = m + Φᵀ w.
class RootSweeps final : public SequentialSweeps {
 public:
  /// It refers to the prior mean and to the root Φ.
  RootSweeps(const Vector& mean, const Matrix& root);

  [[nodiscard]] std::vector<Gaussian> marginals() const override;

 private:
  void sweep_blocks(const BlockRule& rule, const Context& context) override;

  const Vector& prior_mean_;
  const Matrix& root_;
  Vector mean_;
  Symmetric covariance_;
};

}  // namespace gpclab
