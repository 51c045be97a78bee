#include "gpclab/model/kernel.hpp"

#include "base/text.hpp"

namespace gpclab {

void Kernel::backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                           Gradients gradients) const {
  const auto objective = [&](Parameters parameters) {
    return evaluate({parameters, block.rows, block.columns}).cwiseProduct(adjoint).sum();
  };
  add_numerical_gradient(objective, block.parameters, gradients);
}

std::optional<std::string> Kernel::objection(const Dataset& train) const {
  const auto texts = train.inputs.text_names();
  if (texts.empty()) {
    return std::nullopt;
  }
  return "it needs numeric features, but these columns hold text: " + list_names(texts);
}

Matrix PairwiseKernel::evaluate(const KernelBlock& block) const {
  return Matrix::NullaryExpr(block.rows.size(), block.columns.size(), [&](Index i, Index j) {
    return covariance({block.rows, i}, {block.columns, j}, block.parameters);
  });
}

void Mean::backpropagate(Parameters parameters, const Inputs& inputs, const VectorView& adjoint,
                         Gradients gradients) const {
  add_numerical_gradient([&](Parameters moved) { return evaluate(moved, inputs).dot(adjoint); },
                         parameters, gradients);
}

}  // namespace gpclab
