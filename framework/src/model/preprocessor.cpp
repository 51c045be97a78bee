#include "gpclab/model/preprocessor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "base/text.hpp"

namespace gpclab {

Preprocessor::Preprocessor(const Dataset& train, bool standardize,
                           const std::vector<std::string>& verbatim) {
  const std::vector<std::string> names = train.inputs.text_names();
  for (Index column = 0; column < std::ssize(names); ++column) {
    if (std::ranges::count(verbatim, names[column]) > 0) {
      verbatim_.push_back(column);
      continue;
    }
    std::set levels(train.inputs.text(column).begin(), train.inputs.text(column).end());
    levels.erase("");
    if (std::ssize(levels) == train.size()
            ? train.size() > 4
            : std::ssize(levels) > std::max<Index>(train.size() / 2, 20)) {
      identifiers_.push_back(names[column]);
    } else {
      categoricals_.push_back({column, {levels.begin(), levels.end()}});
    }
  }

  const Context quiet = Context().quiet();
  const Eigen::ArrayXXd x = encode(train.inputs, quiet).features;
  fill_ =
      x.isNaN().select(0, x).colwise().sum() / (!x.isNaN()).colwise().count().cast<double>().max(1);
  if (standardize) {
    standardizer_.emplace((*this)(train.inputs, quiet));
  }
  if (standardize && train.targets.classes.empty()) {
    targets_ = column_moments(train.targets.values);
    targets_.sd = (targets_.sd.array() > 0).select(targets_.sd, 1);
  }
}

Inputs::Columns Preprocessor::encode(const Inputs& inputs, const Context& context) const {
  const std::vector<std::string> names = inputs.text_names();
  Inputs::Columns columns{
      inputs.features(), inputs.feature_names(), {}, {inputs.ids().begin(), inputs.ids().end()}};
  for (const Index column : verbatim_) {
    columns.texts.push_back(
        {names[column], {inputs.text(column).begin(), inputs.text(column).end()}});
  }
  for (const auto& [column, levels] : categoricals_) {
    const Index skipped = levels.size() == 2 ? 1 : 0;
    const Index width = std::ssize(levels) - skipped;
    Matrix indicators = Matrix::Zero(inputs.size(), std::ssize(levels));
    std::set<std::string> unknown;
    for (Index row = 0; const std::string& value : inputs.text(column)) {
      if (const auto found = std::ranges::lower_bound(levels, value);
          found != levels.end() && *found == value) {
        indicators(row++, found - levels.begin()) = 1;
      } else {
        indicators.row(row++).setConstant(std::numeric_limits<double>::quiet_NaN());
        unknown.insert(value);
      }
    }
    unknown.erase("");
    if (!unknown.empty()) {
      context.warn(
          fmt::format("in the column '{}', values that no training row has count as missing: {}",
                      names[column], list_names({unknown.begin(), unknown.end()}, 8)));
    }
    columns.features.conservativeResize(Eigen::NoChange, columns.features.cols() + width);
    columns.features.rightCols(width) = indicators.rightCols(width);
    for (Index k = skipped; k < std::ssize(levels); ++k) {
      columns.feature_names.push_back(names[column] + "=" + levels[k]);
    }
  }
  return columns;
}

Inputs Preprocessor::operator()(const Inputs& inputs, const Context& context) const {
  Inputs::Columns columns = encode(inputs, context);
  for (Index j = 0; j < fill_.size(); ++j) {
    auto column = columns.features.col(j).array();
    column = column.isNaN().select(fill_[j], column);
  }
  const Inputs complete(std::move(columns));
  return standardizer_ ? (*standardizer_)(complete) : complete;
}

Dataset Preprocessor::prepare(const Dataset& train, const Context& context) const {
  for (const std::string& name : identifiers_) {
    context.warn(fmt::format(
        "the text column '{}' is left out, since nearly every row has its own value; if it holds "
        "strings to learn from, use a kernel such as 'spectrum'",
        name));
  }
  Dataset prepared{(*this)(train.inputs, context), train.targets, train.target_names};
  if (targets_.sd.size() > 0) {
    prepared.targets.values =
        (train.targets.values.rowwise() - targets_.mean).array().rowwise() / targets_.sd.array();
  }
  return prepared;
}

Matrix Preprocessor::restore_latent(Matrix values) const {
  if (targets_.sd.size() > 0 && values.size() > 0) {
    values = (values * targets_.sd.asDiagonal()).rowwise() + targets_.mean;
  }
  return values;
}

Prediction Preprocessor::restore(Prediction prediction) const {
  const auto scale = [&](Matrix& values, int power) {
    if (targets_.sd.size() > 0 && values.size() > 0) {
      values.array().rowwise() *= targets_.sd.array().pow(power);
    }
  };
  prediction.mean = restore_latent(std::move(prediction.mean));
  prediction.latent_mean = restore_latent(std::move(prediction.latent_mean));
  scale(prediction.latent_mean_std_error, 1);
  scale(prediction.variance, 2);
  scale(prediction.latent_variance, 2);
  scale(prediction.latent_variance_std_error, 2);
  return prediction;
}

}  // namespace gpclab
