#include "baseline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpclab/base/parallel.hpp"
#include "gpclab/model/length_scale_scan.hpp"
#include "gpclab/model/preprocessor.hpp"
#include "gpclab/registry/plugin.hpp"

namespace gpclab::baselines {
namespace {

constexpr Index kBatch = 256;

class NoMean final : public Mean {
 public:
  [[nodiscard]] Vector evaluate(Parameters /*parameters*/, const Inputs& inputs) const override {
    return Vector::Zero(inputs.size());
  }
};

class BaselineModel final : public Model {
 public:
  BaselineModel(std::shared_ptr<const Baseline> method, Preprocessor preprocessor, Setting setting,
                NamedArrays learnt, Summary summary)
      : method_(std::move(method)),
        preprocessor_(std::move(preprocessor)),
        setting_(std::move(setting)),
        learnt_(std::move(learnt)),
        summary_(std::move(summary)) {}

  [[nodiscard]] const Summary& summary() const override { return summary_; }

  [[nodiscard]] Prediction predict(const Inputs& raw, const Context& context) const override {
    return in_batches({raw}, context);
  }

  [[nodiscard]] Prediction predict_cases(const PredictionRequest& request,
                                         const Context& context) const override {
    return method_->has_own_distribution(learnt_) ? in_batches(request, context)
                                                  : Model::predict_cases(request, context);
  }

  [[nodiscard]] std::optional<Prediction> leave_one_out(const Context& /*context*/) const override {
    const auto found = method_->leave_one_out(setting_, learnt_);
    return found ? std::optional(preprocessor_.restore(*found)) : std::nullopt;
  }

  [[nodiscard]] SavedFit save() const override { return {summary_, learnt_}; }

 private:
  [[nodiscard]] Prediction in_batches(const PredictionRequest& request,
                                      const Context& context) const {
    const Inputs inputs = preprocessor_(request.inputs, context);
    const Targets targets = request.has_values() ? preprocessor_.scaled(*request.targets)
                                                 : Targets{Matrix(inputs.size(), 0)};
    std::vector<Prediction> parts(block_count(inputs.size(), kBatch));
    parallel_blocks(inputs.size(), kBatch, [&](Index begin, Index count) {
      context.checkpoint();
      const Inputs batch = inputs.slice(begin, count);
      Prediction& part = parts[begin / kBatch] = method_->apply(setting_, learnt_, batch);
      if (request.has_values() || request.interval > 0) {
        const Targets own = targets.slice(begin, count);
        method_->add_distribution(setting_, learnt_, {batch, &own, request.interval}, part);
      }
    });
    return preprocessor_.restore(concatenate(parts));
  }

  std::shared_ptr<const Baseline> method_;
  Preprocessor preprocessor_;
  Setting setting_;
  NamedArrays learnt_;
  Summary summary_;
};

}  // namespace

struct Baseline::Prepared {
  Preprocessor preprocessor;
  Setting setting;
  /// The method's own hyperparameters come first, then the kernel's.
  std::vector<Hyperparameter> hyperparameters{};
  std::vector<Vector> values{};
};

Baseline::Baseline(const Options& options, Task task)
    : options_(options.resolved()),
      task_(task),
      own_(options.hyperparameters()),
      kernel_(options.has("kernel") ? options.component<Kernel>("kernel") : nullptr) {}

Schema Baseline::schema(Schema own, const char* kernel) {
  if (kernel != nullptr) {
    own.options.insert(
        own.options.begin(),
        Option::component<Kernel>("kernel",
                                  "The kernel. It is used at its given or default hyperparameters.")
            .by_default(kernel));
  }
  own.options.push_back(Preprocessor::standardize_option());
  return own;
}

Baseline::Prepared Baseline::prepare(const Dataset& data, bool adapting, const Context& context,
                                     const Summary* fitted) const {
  require_honoured(data.targets);
  const std::string& name = options_.at("type").text();
  if (data.targets.classes.empty() != (task_ == Task::regression)) {
    throw InputError(options_.location(),
                     fmt::format("{} needs {}, but {}; if that is misread, set the task", name,
                                 task_ == Task::regression ? "real targets" : "class labels",
                                 data.target_text()));
  }
  const auto preprocessor =
      Preprocessor::for_kernels(data, options_.at("standardize"), {&kernel_, kernel_ ? 1U : 0U});
  Prepared all{preprocessor, {.train = preprocessor.prepare(data, context), .raw = data}, own_};
  // To a baseline, counts are real values and ordered classes are classes.
  all.setting.train.targets.stated_kind.reset();
  const Dataset& train = all.setting.train;
  if (kernel_) {
    require_suited(*kernel_, Kernel::kKind, options_.at("kernel"), train);
  } else if (train.inputs.dimension() == 0) {
    throw InputError(options_.location(),
                     name + " needs numeric or categorical features, and there are none");
  }
  check_prepared(all.setting);
  for (const Hyperparameter& given : own_) {
    all.values.push_back(starting_value(given, TypicalValue::scalar(typical_value(train))));
  }
  const auto kernel = kernel_ && adapting ? adapt(kernel_, train.inputs, context) : kernel_;
  if (kernel) {
    append_hyperparameters(all.hyperparameters, "kernel", *kernel);
    std::ranges::move(kernel->starting_values(train), std::back_inserter(all.values));
  }
  for (std::size_t k = 0; fitted != nullptr && k < all.values.size(); ++k) {
    const auto found =
        std::ranges::find(fitted->hyperparameters, all.hyperparameters[k].path, &NamedValue::path);
    if (found == fitted->hyperparameters.end() || found->value.size() != all.values[k].size()) {
      throw InputError("the model has no value for " + all.hyperparameters[k].path);
    }
    all.values[k] = found->value;
  }
  all.setting.values.assign(all.values.begin(), all.values.begin() + std::ssize(own_));
  if (kernel) {
    all.setting.prior.emplace(std::make_shared<NoMean>(), kernel,
                              Parameters(all.values).subspan(own_.size()));
  }
  return all;
}

void Baseline::check(const Dataset& data) const {
  std::ignore = prepare(data, false, Context().quiet());
}

Config Baseline::usual_grid(const Dataset& train) const {
  Prepared all = prepare(train, true, Context().quiet());
  for (Hyperparameter& each : all.hyperparameters) {
    // The kernel's variance only rescales a cost or a ridge, so it is not searched.
    each.fixed = each.fixed || each.path == "kernel.variance";
  }
  if (!kernel_) {
    return grid_about(all.hyperparameters, all.values);
  }
  const auto kernel = adapt(kernel_, all.setting.train.inputs, Context().quiet());
  const auto priors = [&](Parameters values) {
    return std::vector{Prior(std::make_shared<NoMean>(), kernel, values.subspan(own_.size()))};
  };
  return grid_about(all.hyperparameters, all.values, priors, all.setting.train);
}

MemoryNeed Baseline::memory(const FitRequest& request) const {
  const Dataset train = prepare(request.train, false, Context().quiet()).setting.train;
  const Index outputs = std::max(train.targets.class_count() - 1, train.targets.values.cols());
  return {sizeof(double) * numbers_held(static_cast<double>(train.size()),
                                        static_cast<double>(train.inputs.dimension()),
                                        static_cast<double>(outputs)),
          kernel_ ? sparse_alternative(train.targets) : "use fewer rows, features or categories"};
}

double Baseline::operations(const FitRequest& request) const {
  const Dataset train = prepare(request.train, false, Context().quiet()).setting.train;
  return learning_operations(
      {.rows = static_cast<double>(train.size()),
       .latents = static_cast<double>(std::max<Index>(sign_columns(train.targets), 1)),
       .priors = 1,
       .wants_gradient = false,
       .features = static_cast<double>(train.inputs.dimension())});
}

double Baseline::numbers_in_batches(double rows) {
  return 2 * rows * std::min(rows, static_cast<double>(kBatch * thread_count()));
}

std::unique_ptr<Model> Baseline::fit(const FitRequest& request, const Context& context) const {
  Prepared all = prepare(request.train, true, context);
  Summary summary{.form = options_.at("type").text()};
  for (std::size_t k = 0; k < all.values.size(); ++k) {
    summary.hyperparameters.push_back(
        {all.hyperparameters[k].path, all.values[k], all.values[k].size() != 1});
  }
  NamedArrays learnt = learn(all.setting, summary, context);
  return std::make_unique<BaselineModel>(shared_from_this(), std::move(all.preprocessor),
                                         std::move(all.setting), std::move(learnt),
                                         std::move(summary));
}

std::unique_ptr<Model> Baseline::restore(const Dataset& train, const SavedFit& saved,
                                         const Context& context) const {
  Prepared all = prepare(train, true, context, &saved.summary);
  for (const auto& [name, rows, columns] : shapes(all.setting.train, saved.arrays)) {
    saved_array(saved.arrays, name, rows, columns);
  }
  return std::make_unique<BaselineModel>(shared_from_this(), std::move(all.preprocessor),
                                         std::move(all.setting), saved.arrays, saved.summary);
}

std::string sparse_alternative(const Targets& targets) {
  return fmt::format(
      "use fewer rows, or a sparse model, such as {{type: gp, inference: {{type: {}, inducing: "
      "{}}}}}",
      targets.class_count() > 2 ? "variational_logit" : "variational",
      targets.size() > 5000 ? "500, batch: 1024" : "200");
}

double feature_scale(const Dataset& train) {
  const double scale = std::sqrt(
      column_moments(train.inputs.features(), train.targets.weights).sd.cwiseAbs2().mean());
  return scale > 0 ? scale : 1;
}

Matrix signs_of(const Targets& targets) {
  const Index skipped = targets.class_count() - sign_columns(targets);
  return Matrix::NullaryExpr(targets.size(), sign_columns(targets), [&](Index i, Index c) {
    return targets.label(i) == c + skipped ? 1.0 : -1.0;
  });
}

Prediction decide_by(const Matrix& scores) {
  Prediction prediction{.labels = (scores.col(0).array() > 0).cast<double>(),
                        .confidence = scores.col(0).cwiseAbs(),
                        .latent_mean = scores};
  for (Index i = 0; i < scores.rows() && scores.cols() > 1; ++i) {
    Vector own = scores.row(i);
    Index best = 0;
    const double top = own.maxCoeff(&best);
    own[best] = own.minCoeff();
    prediction.labels(i) = static_cast<double>(best);
    prediction.confidence(i) = top - own.maxCoeff();
  }
  return prediction;
}

GPCLAB_PLUGIN(registry) {
  add_bayesian_linear(registry);
  add_classifiers(registry);
  add_least_squares(registry);
  add_nadaraya_watson(registry);
  add_regressors(registry);
  add_svm(registry);
}

}  // namespace gpclab::baselines
