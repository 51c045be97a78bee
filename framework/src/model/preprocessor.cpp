#include "gpclab/model/preprocessor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "base/memory.hpp"
#include "base/text.hpp"
#include "data/identifiers.hpp"
#include "data/moments.hpp"
#include "data/old_models.hpp"
#include "gpclab/model/kernel.hpp"
#include "model/categories.hpp"

namespace gpclab {
namespace {

/// Gives one value to all of each column that is constant up to rounding. That takes in its missing
/// cells, since a computed mean would be off by rounding too.
void make_constant(Eigen::Ref<Matrix> columns) {
  for (auto column : columns.colwise()) {
    const double low = column.minCoeff<Eigen::PropagateNumbers>();
    if (equal_up_to_rounding(low, column.maxCoeff<Eigen::PropagateNumbers>())) {
      column.setConstant(low);
    }
  }
}

Matrix training_targets(const Dataset& train) {
  Matrix values = train.targets.values;
  if (train.targets.classes.empty() && !is_from_old_model(train)) {
    make_constant(values);
  }
  return values;
}

ColumnMoments moments_of(const MatrixView& columns, const Vector& weights) {
  return weights.size() > 0 ? column_moments(columns, weights) : exact_moments(columns);
}

/// A constant column is only shifted.
ColumnMoments scaling_of(ColumnMoments moments) {
  moments.sd = (moments.sd.array() > 0).select(moments.sd, 1);
  return moments;
}

/// For each name, returns the positions of all that pairs link it with, itself included.
std::vector<std::vector<Index>> families_of(
    const std::vector<std::string>& names,
    const std::vector<std::pair<std::string, std::string>>& pairs) {
  std::vector<std::vector<Index>> families;
  std::map<std::string_view, Index> positions;
  for (const std::string& name : names) {
    positions.emplace(name, std::ssize(families));
    families.push_back({std::ssize(families)});
  }
  for (const auto& [first, second] : pairs) {
    if (positions.contains(first) && positions.contains(second)) {
      std::vector<Index> both;
      std::ranges::set_union(families[positions[first]], families[positions[second]],
                             std::back_inserter(both));
      for (const Index member : both) {
        families[member] = both;
      }
    }
  }
  return families;
}

/// Gives these columns the moments of all their values together.
void pool_moments(ColumnMoments& moments, const std::vector<Index>& columns) {
  const Vector means = moments.mean(columns);
  const double within = Vector(moments.sd(columns)).blueNorm();
  const double between = Vector(means.array() - means.mean()).blueNorm();
  moments.mean(columns).setConstant(means.mean());
  moments.sd(columns).setConstant(std::hypot(within, between) / std::sqrt(means.size()));
}

/// Gives these columns one scale: the root mean square of the deviations of those that vary.
void share_scale(Eigen::Ref<Eigen::RowVectorXd> sd) {
  if (const Index varying = (sd.array() > 0).count(); varying > 0) {
    sd.setConstant(sd.blueNorm() / std::sqrt(varying));
  }
}

void apply_scaling(const ColumnMoments& scaling, Matrix& columns) {
  columns = (columns.rowwise() - scaling.mean).array().rowwise() / scaling.sd.array();
}

}  // namespace

Preprocessor::Preprocessor(const Dataset& train, bool standardize,
                           const std::vector<std::string>& verbatim, TargetScaling scaling)
    : Preprocessor(train, standardize ? Scales::separate : Scales::none, verbatim, scaling, {}) {}

Preprocessor::Preprocessor(const Dataset& train, Scales scales,
                           const std::vector<std::string>& verbatim, TargetScaling scaling,
                           ColumnNeeds needs)
    : needs_(std::move(needs)) {
  if (train.targets.has(TargetColumn::weights) && train.targets.total_weight() == 0) {
    throw InputError({train.origin ? train.origin->file : ""},
                     "every training row has the weight 0");
  }
  needs_.require_in_range(train);
  classify_texts(train, verbatim);
  require_room(train.inputs);
  learn_features(train, scales);
  if (scales != Scales::none && train.targets.classes.empty() &&
      (scaling == TargetScaling::standardize || scaling == TargetScaling::robust)) {
    Matrix values = training_targets(train);
    if (train.targets.has(TargetColumn::offsets)) {
      values.colwise() -= train.targets.offsets;
    }
    targets_ = scaling_of((scaling == TargetScaling::robust ? robust_moments : moments_of)(
        values, train.targets.weights));
  }
}

Preprocessor Preprocessor::for_kernels(const Dataset& train, const Config& standardize,
                                       std::span<const std::shared_ptr<const Kernel>> kernels,
                                       TargetScaling scaling) {
  std::vector<std::string> verbatim;
  ColumnNeeds needs;
  for (const auto& kernel : kernels) {
    std::ranges::move(kernel->text_columns(train.inputs), std::back_inserter(verbatim));
    needs.add(kernel->column_needs(train.inputs));
  }
  const Scales scales = standardize.text() == "shared" ? Scales::shared
                        : standardize.flag()           ? Scales::separate
                                                       : Scales::none;
  return {train, scales, verbatim, scaling, std::move(needs)};
}

Option Preprocessor::standardize_option() {
  Option option =
      Option::flag(
          "standardize",
          "Scale each feature and real target to mean 0 and variance 1 on the training rows. With "
          "'shared', all numeric features get one scale, so that a map keeps its shape.")
          .by_default("true");
  option.choices = {"shared"};
  return option;
}

void Preprocessor::classify_texts(const Dataset& train, const std::vector<std::string>& verbatim) {
  const std::vector<std::string> names = train.inputs.text_names();
  const auto families = families_of(names, needs_.alike);
  for (Index column = 0; column < std::ssize(names); ++column) {
    if (std::ranges::count(verbatim, names[column]) > 0) {
      verbatim_.push_back(column);
      continue;
    }
    std::map<std::string_view, double> weights;
    Index cells = 0;
    for (const Index member : families[column]) {
      for (Index row = 0; const std::string& cell : train.inputs.text(member)) {
        if (const double weight = train.targets.weight(row++); weight > 0) {
          weights[cell] += weight;
          ++cells;
        }
      }
    }
    weights.erase("");
    if (identifies_rows(std::ssize(weights), cells)) {
      identifiers_.push_back(names[column]);
    } else {
      categoricals_.push_back(
          {column, std::make_shared<const CategoryEncoding>(weights, max_categories_of(train))});
    }
  }
}

std::vector<std::pair<std::string, std::string>> Preprocessor::alike_features(
    const Inputs& inputs) const {
  const std::vector<std::string> names = inputs.text_names();
  auto pairs = needs_.alike;
  for (const auto& [first, second] : needs_.alike) {
    for (const auto& [column, encoding] : categoricals_) {
      const std::vector<std::string>& levels = encoding->names();
      for (std::size_t k = 0; names[column] == first && k < levels.size(); ++k) {
        pairs.emplace_back(first + "=" + levels[k], second + "=" + levels[k]);
      }
    }
  }
  return pairs;
}

void Preprocessor::learn_features(const Dataset& train, Scales scales) {
  Inputs::Columns columns = encode_training(train, Context().quiet());
  const std::vector<std::string>& names = columns.feature_names;
  const Vector& weights = train.targets.weights;
  auto families = families_of(names, alike_features(train.inputs));
  std::erase_if(families, [](const std::vector<Index>& family) { return family.size() == 1; });
  std::ranges::sort(families);
  families.erase(std::unique(families.begin(), families.end()), families.end());

  const auto x = columns.features.array();
  const auto totals = [&](const auto& values) {
    return weights.size() > 0
               ? Eigen::RowVectorXd((values.colwise() * weights.array()).colwise().sum())
               : Eigen::RowVectorXd(values.colwise().sum());
  };
  Eigen::RowVectorXd sums = totals(x.isNaN().select(0, x));
  Eigen::RowVectorXd counts = totals((!x.isNaN()).cast<double>());
  for (const std::vector<Index>& family : families) {
    sums(family).setConstant(sums(family).sum());
    counts(family).setConstant(counts(family).sum());
  }
  fill_ = (counts.array() > 0).select(sums.cwiseQuotient(counts), 0);
  if (scales == Scales::none) {
    return;
  }

  complete(columns.features);
  ColumnMoments moments = moments_of(columns.features, weights);
  for (const std::vector<Index>& family : families) {
    pool_moments(moments, family);
  }
  std::vector<Index> unscaled;
  for (Index j = 0; j < train.inputs.dimension(); ++j) {
    if (std::ranges::count(needs_.unscaled, names[j], &ColumnNeeds::Range::column) > 0) {
      unscaled.push_back(j);
    }
  }
  if (scales == Scales::shared) {
    // Indicators have no units, so they keep scales of their own.
    moments.sd(unscaled).setZero();
    share_scale(moments.sd.head(train.inputs.dimension()));
  }
  moments.mean(unscaled).setZero();
  moments.sd(unscaled).setOnes();
  features_ = scaling_of(std::move(moments));
}

/// Only a kernel with needs of its own leaves columns out without being told to.
void Preprocessor::warn_of_unread_columns(const Inputs& inputs, const Context& context) const {
  if (needs_.unscaled.empty() && needs_.alike.empty()) {
    return;
  }
  std::set<std::string_view> accounted(needs_.read.begin(), needs_.read.end());
  accounted.insert(identifiers_.begin(), identifiers_.end());
  std::vector<std::string> unread = inputs.feature_names();
  std::ranges::move(inputs.text_names(), std::back_inserter(unread));
  std::erase_if(unread, [&](const std::string& name) { return accounted.contains(name); });
  if (!unread.empty()) {
    context.warn(
        fmt::format("the kernel does not read these columns: {}; to learn from them, add a kernel "
                    "'columns' in a 'sum'",
                    list_names(unread, 8)));
  }
}

Index Preprocessor::width(const Inputs& inputs) const {
  Index width = inputs.dimension();
  for (const Categorical& each : categoricals_) {
    width += each.encoding->width();
  }
  return width;
}

void Preprocessor::require_room(const Inputs& inputs) const {
  const double bytes = sizeof(double) * static_cast<double>(inputs.size()) *
                       static_cast<double>(inputs.dimension() + width(inputs));
  if (bytes <= memory_limit()) {
    return;
  }
  std::string advice = "use fewer rows or columns";
  if (width(inputs) > 2 * inputs.dimension()) {
    const auto& [column, widest] = *std::ranges::max_element(
        categoricals_, {}, [](const Categorical& each) { return each.encoding->width(); });
    if (!widest->has_codes()) {
      advice = fmt::format(
          "the column '{}' has {} categories, each of which becomes a feature; {}merge the rare "
          "ones, leave it out with the option 'drop', or read it as text with the kernel 'sets'",
          inputs.text_names()[column], widest->categories(),
          widest->width() > CategoryEncoding::kCodedWidth
              ? "encode it in fewer with the option 'max_categories', "
              : "");
    }
  }
  throw InputError(
      fmt::format("encoding {} as {} would need about {} of memory, and there is {}; {}",
                  counted(inputs.size(), "row"), counted(width(inputs), "feature"),
                  bytes_text(bytes), bytes_text(memory_limit()), advice));
}

Inputs::Columns Preprocessor::encode(const Inputs& inputs, const Context& context) const {
  const std::vector<std::string> names = inputs.text_names();
  Inputs::Columns columns{allocate(inputs.size(), width(inputs)),
                          inputs.feature_names(),
                          {},
                          {inputs.ids().begin(), inputs.ids().end()}};
  columns.features.leftCols(inputs.dimension()) = inputs.features();
  for (const Index column : verbatim_) {
    columns.texts.push_back(
        {names[column], {inputs.text(column).begin(), inputs.text(column).end()}});
  }
  for (const auto& [column, encoding] : categoricals_) {
    const std::vector<std::string> unknown = encoding->encode(
        inputs.text(column),
        columns.features.middleCols(std::ssize(columns.feature_names), encoding->width()));
    if (!unknown.empty()) {
      context.warn(
          fmt::format("in the column '{}', values that no training row has count as missing: {}",
                      names[column], list_names(unknown, 8)));
    }
    for (const std::string& name : encoding->names()) {
      columns.feature_names.push_back(names[column] + "=" + name);
    }
  }
  return columns;
}

Inputs::Columns Preprocessor::encode_training(const Dataset& train, const Context& context) const {
  Inputs::Columns columns = encode(train.inputs, context);
  if (!is_from_old_model(train)) {
    make_constant(columns.features.leftCols(train.inputs.dimension()));
  }
  return columns;
}

void Preprocessor::complete(Matrix& features) const {
  for (Index j = 0; j < fill_.size(); ++j) {
    auto column = features.col(j).array();
    column = column.isNaN().select(fill_[j], column);
  }
  if (features_) {
    apply_scaling(*features_, features);
  }
}

Inputs Preprocessor::operator()(const Inputs& inputs, const Context& context) const {
  require_room(inputs);
  // This is no error, since the grid of a figure may reach past the range.
  if (const auto fault = needs_.out_of_range(inputs)) {
    context.warn(fault->second + ", so such a row's prediction means nothing");
  }
  Inputs::Columns columns = encode(inputs, context);
  complete(columns.features);
  return Inputs(std::move(columns));
}

Dataset Preprocessor::prepare(const Dataset& train, const Context& context) const {
  for (const std::string& name : identifiers_) {
    context.warn(fmt::format(
        "the text column '{}' is left out, since nearly every row has its own value; if it holds "
        "strings to learn from, use a kernel such as 'spectrum'",
        name));
  }
  for (const auto& [column, encoding] : categoricals_) {
    if (const auto notice = encoding->notice(train.inputs.text_names()[column], train.size())) {
      context.warn(*notice);
    }
  }
  if (const auto names = columns_of_rounding_noise(train); !names.empty()) {
    context.warn("these columns vary only by rounding, so they count as constant: " +
                 list_names(names, 8));
  }
  for (const std::string& notice : needs_.notices) {
    context.warn(notice);
  }
  warn_of_unread_columns(train.inputs, context);
  Inputs::Columns columns = encode_training(train, context);
  complete(columns.features);
  Targets targets = train.targets;
  targets.values = training_targets(train);
  return {Inputs(std::move(columns)), scaled(std::move(targets)), train.target_names};
}

Targets Preprocessor::scaled(Targets targets) const {
  if (targets_.sd.size() > 0) {
    if (targets.values.cols() > 0) {
      apply_scaling(targets_, targets.values);
    }
    targets.offsets /= targets_.sd[0];  // Offsets come with one target only.
    targets.stated_kind.reset();        // Scaled counts are real values.
  }
  return targets;
}

Matrix Preprocessor::restore_latent(Matrix values) const {
  if (targets_.sd.size() > 0 && values.size() > 0) {
    auto own = values.leftCols(targets_.sd.size());
    own = (own * targets_.sd.asDiagonal()).rowwise() + targets_.mean;
  }
  return values;
}

Prediction Preprocessor::restore(Prediction prediction) const {
  const auto scale = [&](Matrix& values, int power) {
    if (targets_.sd.size() > 0 && values.size() > 0) {
      values.leftCols(targets_.sd.size()).array().rowwise() *= targets_.sd.array().pow(power);
    }
  };
  for (Matrix* values :
       {&prediction.mean, &prediction.latent_mean, &prediction.lower, &prediction.upper}) {
    *values = restore_latent(std::move(*values));
  }
  prediction.log_density.array() -= targets_.sd.array().log().sum();
  scale(prediction.latent_mean_std_error, 1);
  scale(prediction.variance, 2);
  scale(prediction.latent_variance, 2);
  scale(prediction.latent_variance_std_error, 2);
  return prediction;
}

}  // namespace gpclab
