// What the files of the kernels plugin share, and the function with which each registers its
// kernels.
#pragma once

#include "gpclab/model/kernel.hpp"
#include "gpclab/numerics/special.hpp"

namespace gpclab::kernels {

using Grid = Eigen::ArrayXXd;

inline Grid fast_exp(Grid x) {
  vectorized::exp(entries(x));
  return x;
}

/// Such a kernel does not fall with the distance between its inputs.
class WithoutDistance : public Kernel {
 public:
  using Kernel::Kernel;

  [[nodiscard]] Matrix neighbour_coordinates(Parameters /*parameters*/,
                                             const Inputs& inputs) const final {
    return Matrix::Zero(inputs.size(), 0);
  }
};

/// The features in units of one length scale, or of one for each.
inline Matrix in_length_scales(const Inputs& inputs, const Vector& lengthscale) {
  const Index copies = lengthscale.size() == 1 ? inputs.dimension() : 1;
  return inputs.features() * Vector(lengthscale.cwiseInverse().replicate(copies, 1)).asDiagonal();
}

/// The only hyperparameter of such a kernel is a factor v. So its derivative in log v is the kernel
/// itself.
class Proportional : public WithoutDistance {
 public:
  explicit Proportional(const Options& options) : WithoutDistance(options.hyperparameters()) {}

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const final {
    gradients[0][0] += evaluate(block).cwiseProduct(adjoint).sum();
  }

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    return {signal_variance(train)};
  }
};

void add_by_row(Registry& registry);
void add_columns(Registry& registry);
void add_composite(Registry& registry);
void add_dot_product(Registry& registry);
void add_manhattan(Registry& registry);
void add_mapped(Registry& registry);
void add_periodic(Registry& registry);
void add_preference(Registry& registry);
void add_sphere(Registry& registry);
void add_stationary(Registry& registry);
void add_transformed(Registry& registry);

}  // namespace gpclab::kernels
