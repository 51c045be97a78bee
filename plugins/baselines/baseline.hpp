#pragma once

#include "gpclab/model/estimator.hpp"
#include "gpclab/model/posterior.hpp"
#include "gpclab/model/prior.hpp"

namespace gpclab::baselines {

/// What a baseline works with, after preprocessing.
struct Setting {
  Dataset train;
  /// The values of its own hyperparameters.
  std::vector<Vector> values{};
  /// A zero mean and its kernel, if it has one.
  std::optional<Prior> prior{};

  [[nodiscard]] double value(std::size_t k = 0) const { return values[k][0]; }
};

/// An estimator that learns a few arrays, and predicts from them. This class sees to its features,
/// kernel, hyperparameters and batches.
class Baseline : public Estimator, public std::enable_shared_from_this<Baseline> {
 public:
  Baseline(const Options& options, Task task);

  /// Adds `standardize` to a schema, and `kernel` if there is a default for it.
  static Schema schema(Schema own, const char* kernel = nullptr);

  void check(const Dataset& data) const final;
  [[nodiscard]] Config usual_grid(const Dataset& train) const override;
  [[nodiscard]] MemoryNeed memory(const FitRequest& request) const final;
  [[nodiscard]] std::unique_ptr<Model> fit(const FitRequest& request,
                                           const Context& context) const final;

  [[nodiscard]] std::unique_ptr<Model> restore(const Dataset& train, const SavedFit& saved,
                                               const Context& context) const final;

  /// The summary arrives with the hyperparameters.
  [[nodiscard]] virtual NamedArrays learn(const Setting& setting, Summary& summary,
                                          const Context& context) const = 0;
  /// For a batch of preprocessed inputs.
  [[nodiscard]] virtual Prediction apply(const Setting& setting, const NamedArrays& learnt,
                                         const Inputs& inputs) const = 0;
  [[nodiscard]] virtual std::optional<Prediction> leave_one_out(
      const Setting& /*setting*/, const NamedArrays& /*learnt*/) const {
    return std::nullopt;
  }

 protected:
  struct Shape {
    const char* name;
    Index rows, columns;
  };
  /// Of the arrays that `apply` reads. Saved ones are checked against them.
  [[nodiscard]] virtual std::vector<Shape> shapes(const Dataset& train,
                                                  const NamedArrays& saved) const = 0;
  /// The default of each of its own hyperparameters.
  [[nodiscard]] virtual double typical_value(const Dataset& /*train*/) const { return 1; }
  /// The most numbers that it holds at once, with this many features after their encoding.
  [[nodiscard]] virtual double numbers_held(double rows, double /*features*/,
                                            double /*outputs*/) const {
    return rows * rows;
  }
  /// Those of a method that holds two matrices of a batch by the training rows on each thread.
  [[nodiscard]] static double numbers_in_batches(double rows);
  /// Throws InputError for preprocessed data that it cannot take.
  virtual void check_prepared(const Dataset& /*train*/) const {}

  [[nodiscard]] const std::vector<Hyperparameter>& hyperparameters() const { return own_; }

 private:
  struct Prepared;
  /// The hyperparameters take their starting values, or those of `fitted`.
  [[nodiscard]] Prepared prepare(const Dataset& data, bool adapting, const Context& context,
                                 const Summary* fitted = nullptr) const;

  Config options_;
  Task task_;
  std::vector<Hyperparameter> own_;
  std::shared_ptr<const Kernel> kernel_;
};

/// What to use in place of a kernel method that would not fit in memory.
std::string sparse_alternative(const Targets& targets);

/// +1 for a row's class and -1 for the others. Two classes need only the second one's column.
Matrix signs_of(const Targets& targets);
inline Index sign_columns(const Targets& targets) {
  return targets.class_count() == 2 ? 1 : targets.class_count();
}
/// The class with the largest score, in columns like those, and its lead as the confidence.
Prediction decide_by(const Matrix& scores);

void add_bayesian_linear(Registry& registry);
void add_classifiers(Registry& registry);
void add_least_squares(Registry& registry);
void add_regressors(Registry& registry);
void add_svm(Registry& registry);

}  // namespace gpclab::baselines
