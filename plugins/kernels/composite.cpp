// Sums and products of kernels (Bishop 2006, equations 6.17 and 6.18). Their hyperparameters are
// those of their terms, in order.
#include <algorithm>

#include "kernels.hpp"

namespace gpclab::kernels {
namespace {

using Terms = std::vector<std::shared_ptr<const Kernel>>;

class Composite : public Kernel {
 public:
  explicit Composite(const Options& options) : Composite(options.components<Kernel>("terms")) {}

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const final {
    std::vector<TypicalValue> all;
    for (const auto& term : terms_) {
      const auto own =
          term->typical_values(all.empty() || each_has_the_scale()
                                   ? train
                                   : Dataset{train.inputs, {.weights = train.targets.weights}});
      all.insert(all.end(), own.begin(), own.end());
    }
    return all;
  }

  [[nodiscard]] std::optional<std::string> why_unsupported(const Dataset& train) const final {
    for (const auto& term : terms_) {
      if (auto reason = term->why_unsupported(train)) {
        return reason;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> text_columns(const Inputs& inputs) const final {
    std::vector<std::string> all;
    for (const auto& term : terms_) {
      std::ranges::move(term->text_columns(inputs), std::back_inserter(all));
    }
    return all;
  }

  [[nodiscard]] ColumnNeeds column_needs(const Inputs& inputs) const final {
    ColumnNeeds all;
    for (const auto& term : terms_) {
      all.add(term->column_needs(inputs));
    }
    return all;
  }

  [[nodiscard]] Matrix neighbour_coordinates(Parameters parameters,
                                             const Inputs& inputs) const final {
    Matrix all(inputs.size(), 0);
    for (std::size_t k = 0; k < size(); ++k) {
      const Matrix own = terms_[k]->neighbour_coordinates(share(k, parameters), inputs);
      all.conservativeResize(Eigen::NoChange, all.cols() + own.cols());
      all.rightCols(own.cols()) = own;
    }
    return all;
  }

  [[nodiscard]] bool semidefinite() const final {
    return std::ranges::all_of(terms_, &Kernel::semidefinite);
  }

  [[nodiscard]] std::shared_ptr<const Kernel> adapted(const Inputs& train,
                                                      const Context& context) const final {
    const std::shared_ptr<Composite> copy = clone();
    for (auto& term : copy->terms_) {
      term = adapt(term, train, context);
    }
    return copy;
  }

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const final {
    for_each_adjoint(block, adjoint, [&](std::size_t k, const MatrixView& own) {
      terms_[k]->backpropagate(block_of(k, block), own, share(k, gradients));
    });
  }

  [[nodiscard]] std::optional<Matrix> backpropagate_to_rows(const KernelBlock& block,
                                                            const MatrixView& adjoint,
                                                            Gradients gradients) const final {
    std::optional<Matrix> slopes = Matrix::Zero(block.rows.size(), block.rows.dimension());
    for_each_adjoint(block, adjoint, [&](std::size_t k, const MatrixView& own) {
      const auto part =
          terms_[k]->backpropagate_to_rows(block_of(k, block), own, share(k, gradients));
      if (part && slopes) {
        *slopes += *part;
      } else {
        slopes.reset();
      }
    });
    return slopes;
  }

 protected:
  using TermJob = std::function<void(std::size_t term, const MatrixView& adjoint)>;

  /// Calls `job` with the adjoint of each term's block.
  virtual void for_each_adjoint(const KernelBlock& block, const MatrixView& adjoint,
                                const TermJob& job) const = 0;
  [[nodiscard]] virtual std::shared_ptr<Composite> clone() const = 0;
  /// Returns whether every term starts at the targets' variance. Otherwise only the first does.
  [[nodiscard]] virtual bool each_has_the_scale() const = 0;

  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] std::size_t size() const { return terms_.size(); }

  [[nodiscard]] Matrix evaluate_term(std::size_t k, const KernelBlock& block) const {
    return terms_[k]->evaluate(block_of(k, block));
  }

 private:
  explicit Composite(Terms terms) : Kernel(joined(terms)), terms_(std::move(terms)) {
    for (const auto& term : terms_) {
      starts_.push_back(starts_.back() + term->hyperparameters().size());
    }
  }

  static std::vector<Hyperparameter> joined(const Terms& terms) {
    std::vector<Hyperparameter> all;
    for (std::size_t k = 0; k < terms.size(); ++k) {
      append_hyperparameters(all, "terms[" + std::to_string(k) + "]", *terms[k]);
    }
    return all;
  }

  template <class Span>
  [[nodiscard]] Span share(std::size_t k, Span all) const {
    return all.subspan(starts_[k], starts_[k + 1] - starts_[k]);
  }

  [[nodiscard]] KernelBlock block_of(std::size_t k, const KernelBlock& block) const {
    return {share(k, block.parameters), block.rows, block.columns};
  }

  Terms terms_;
  std::vector<std::size_t> starts_{0};
};

class Sum final : public Composite {
 public:
  using Composite::Composite;

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    Matrix sum = evaluate_term(0, block);
    for (std::size_t k = 1; k < size(); ++k) {
      sum += evaluate_term(k, block);
    }
    return sum;
  }

  [[nodiscard]] Terms summands() const override { return terms(); }

 private:
  void for_each_adjoint(const KernelBlock& /*block*/, const MatrixView& adjoint,
                        const TermJob& job) const override {
    for (std::size_t k = 0; k < size(); ++k) {
      job(k, adjoint);
    }
  }

  [[nodiscard]] std::shared_ptr<Composite> clone() const override {
    return std::make_shared<Sum>(*this);
  }
  [[nodiscard]] bool each_has_the_scale() const override { return true; }
};

class Product final : public Composite {
 public:
  using Composite::Composite;

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    Matrix product = evaluate_term(0, block);
    for (std::size_t k = 1; k < size(); ++k) {
      product.array() *= evaluate_term(k, block).array();
    }
    return product;
  }

 private:
  /// A factor's adjoint is the product's adjoint times the other factors. Dividing the factor out
  /// of the product would fail at zeros.
  void for_each_adjoint(const KernelBlock& block, const MatrixView& adjoint,
                        const TermJob& job) const override {
    std::vector<Matrix> factors;
    for (std::size_t k = 0; k < size(); ++k) {
      factors.push_back(evaluate_term(k, block));
    }
    for (std::size_t k = 0; k < size(); ++k) {
      Matrix own = adjoint;
      for (std::size_t other = 0; other < size(); ++other) {
        if (other != k) {
          own.array() *= factors[other].array();
        }
      }
      job(k, own);
    }
  }

  [[nodiscard]] std::shared_ptr<Composite> clone() const override {
    return std::make_shared<Product>(*this);
  }
  [[nodiscard]] bool each_has_the_scale() const override { return false; }
};

}  // namespace

void add_composite(Registry& registry) {
  const Option terms = Option::components<Kernel>("terms", "The kernels to combine.").required();
  registry.add<Sum>({.name = "sum", .description = "The sum of kernels.", .options = {terms}});
  registry.add<Product>(
      {.name = "product", .description = "The product of kernels.", .options = {terms}});
}

}  // namespace gpclab::kernels
