#include "gpclab/model/kernel.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "gpclab/base/unicode.hpp"
#include "model/former_names.hpp"

namespace gpclab {
namespace {

std::optional<std::string> lacks_features(const Kernel& kernel, const Inputs& train) {
  if (train.dimension() > 0 || !kernel.text_columns(train).empty()) {
    return std::nullopt;
  }
  return "it needs numeric or categorical features, and there are none; for strings, use a kernel "
         "such as 'spectrum'";
}

std::optional<std::string> lacks_one_text(const std::vector<std::string>& found,
                                          const std::string& wanted) {
  if (found.size() > 1) {
    return "it reads one text column, so name one of these as its 'column': " + list_names(found);
  }
  if (found.empty()) {
    return wanted.empty() ? "it needs a text column" : "there is no text column '" + wanted + "'";
  }
  return std::nullopt;
}

}  // namespace

void Kernel::backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                           Gradients gradients) const {
  const auto objective = [&](Parameters parameters) {
    return evaluate({parameters, block.rows, block.columns}).cwiseProduct(adjoint).sum();
  };
  add_numerical_gradient(objective, block.parameters, gradients);
}

std::optional<Matrix> Kernel::backpropagate_to_rows(const KernelBlock& block,
                                                    const MatrixView& adjoint,
                                                    Gradients gradients) const {
  backpropagate(block, adjoint, gradients);
  return std::nullopt;
}

std::optional<std::string> Kernel::why_unsupported(const Dataset& train) const {
  return under_either_name<Dataset>(
      *this, 1, [&] { return objection(train); },
      [&] { return lacks_features(*this, train.inputs); });
}

std::optional<std::string> Kernel::objection(const Dataset& train) const {
  return under_either_name<Dataset>(
      *this, 1, [&] { return why_unsupported(train); },
      [&] { return lacks_features(*this, train.inputs); });
}

ColumnNeeds Kernel::column_needs(const Inputs& inputs) const {
  ColumnNeeds needs{inputs.feature_names()};
  std::ranges::move(inputs.text_names(), std::back_inserter(needs.read));
  return needs;
}

std::shared_ptr<const Kernel> adapt(std::shared_ptr<const Kernel> kernel, const Inputs& train,
                                    const Context& context) {
  auto copy = kernel->adapted(train, context);
  return copy ? std::move(copy) : std::move(kernel);
}

TextKernel::TextKernel(const Options& options)
    : Kernel(options.hyperparameters()),
      column_(options.has("column") ? nfc(options["column"].text()) : "") {}

Option TextKernel::column_option() {
  return Option::text("column", "The text column to read, if there are several.");
}

std::vector<std::string> TextKernel::text_columns(const Inputs& inputs) const {
  std::vector<std::string> names = inputs.text_names();
  std::erase_if(names,
                [&](const std::string& name) { return !column_.empty() && nfc(name) != column_; });
  return names;
}

std::optional<std::string> TextKernel::why_unsupported(const Dataset& train) const {
  return under_either_name<Dataset>(
      *this, 2, [&] { return objection(train); },
      [&] { return lacks_one_text(text_columns(train.inputs), column_); });
}

std::optional<std::string> TextKernel::objection(const Dataset& train) const {
  return under_either_name<Dataset>(
      *this, 2, [&] { return why_unsupported(train); },
      [&] { return lacks_one_text(text_columns(train.inputs), column_); });
}

std::span<const std::string> TextKernel::strings(const Inputs& inputs) const {
  const std::vector<std::string> names = inputs.text_names();
  return inputs.text(column_.empty() ? 0 : std::ranges::find(names, column_, nfc) - names.begin());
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
