#include "study/plan/data_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "data/kernel_matrix.hpp"
#include "data/target_faults.hpp"

namespace gpclab {
namespace {

void require_distinct(const std::vector<std::string>& names, const char* what) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) {
      throw InputError(fmt::format("the {} '{}' occurs twice", what, name));
    }
  }
}

// `part` is "training", "test" or "new" in these. Rows count from 1, as in all messages.

void require_finite_features(const Inputs& inputs, const char* part) {
  const MatrixView features = inputs.features();
  for (Index j = 0; j < features.cols(); ++j) {
    if (Index row = 0; inputs.size() > 0 && features.col(j).array().isInf().maxCoeff(&row)) {
      throw InputError(fmt::format("the feature '{}' is infinite in {} row {}",
                                   inputs.feature_names()[j], part, row + 1));
    }
  }
}

void require_valid_targets(const Targets& targets, Index rows, const char* part) {
  if (targets.size() != rows || targets.values.cols() == 0) {
    throw InputError(fmt::format("the {} inputs have {}, but their targets are {} x {}", part,
                                 counted(rows, "row"), targets.size(), targets.values.cols()));
  }
  const Index classes = targets.class_count();
  if (classes == 1 || (classes > 0 && targets.values.cols() > 1)) {
    throw InputError(fmt::format("the {} labels need one column, and two or more classes", part));
  }
  require_valid_extras(targets, part);
  for (Index row = 0; row < targets.size(); ++row) {
    if (!targets.values.row(row).allFinite()) {
      throw InputError(fmt::format("the target of {} row {} is not finite", part, row + 1));
    }
    const double label = targets.values(row, 0);
    if (classes > 0 &&
        (label < 0 || label >= static_cast<double>(classes) || label != std::floor(label))) {
      throw InputError(fmt::format(
          "the label of {} row {} is {}, but it must be the position of a class, from 0 to {}",
          part, row + 1, label, classes - 1));
    }
  }
}

void require_same_columns(const Inputs& inputs, const Inputs& train, const char* part) {
  const auto compare = [&](const auto& found, const auto& wanted, const char* kind) {
    if (found != wanted) {
      throw InputError(
          fmt::format("the {} rows have the {} columns [{}], but the training rows [{}]", part,
                      kind, list_names(found), list_names(wanted)));
    }
  };
  compare(inputs.feature_names(), train.feature_names(), "numeric");
  compare(inputs.text_names(), train.text_names(), "text");
}

/// A kernel may index a matrix by identity, so a new case must not pass for a training row.
Inputs with_own_ids(const Inputs& inputs, const Dataset& train) {
  if (inputs.size() == 0 || std::ranges::min(inputs.ids()) > std::ranges::max(train.inputs.ids())) {
    return inputs;
  }
  std::vector<Index> taken(train.inputs.ids().begin(), train.inputs.ids().end());
  std::ranges::sort(taken);
  if (std::ranges::none_of(inputs.ids(),
                           [&](Index id) { return std::ranges::binary_search(taken, id); })) {
    return inputs;
  }
  Inputs::Columns columns{inputs.features(), inputs.feature_names()};
  for (Index column = 0; const std::string& name : inputs.text_names()) {
    const auto values = inputs.text(column++);
    columns.texts.push_back({name, {values.begin(), values.end()}});
  }
  const Index first = std::max(file_rows(train), taken.back() + 1);
  for (const Index id : inputs.ids()) {
    columns.ids.push_back(first + id);
  }
  return Inputs(std::move(columns));
}

/// Trials make numeric targets counts, as they do in a file.
void imply_counts(Targets& targets) {
  if (targets.has(TargetColumn::trials) && targets.classes.empty() && !targets.stated_kind) {
    targets.stated_kind = TargetKind::counts;
  }
}

/// Keeps the lines of rows whose identities have all been raised by `shift`.
std::shared_ptr<const Origin> with_shifted_ids(Origin origin, Index shift) {
  for (Origin::LineRun& run : origin.lines) {
    run.id += shift;
  }
  return std::make_shared<const Origin>(std::move(origin));
}

void check_training_rows(Dataset& train) {
  if (train.size() == 0) {
    throw InputError("there are no training rows");
  }
  require_finite_features(train.inputs, "training");
  imply_counts(train.targets);
  require_valid_targets(train.targets, train.size(), "training");
  require_distinct(train.targets.classes, "class");

  const Index width = train.targets.values.cols();
  if (train.target_names.empty()) {
    for (Index j = 0; j < width; ++j) {
      train.target_names.push_back(width == 1 ? "y" : fmt::format("y{}", j + 1));
    }
  }
  if (std::ssize(train.target_names) != width) {
    throw InputError(fmt::format("the targets have {}, but {}", counted(width, "column"),
                                 counted(std::ssize(train.target_names), "name")));
  }
  std::vector<std::string> names = train.inputs.feature_names();
  std::ranges::copy(train.inputs.text_names(), std::back_inserter(names));
  require_distinct(names, "column");
}

void check_test_rows(Dataset& test, const Dataset& train) {
  require_same_columns(test.inputs, train.inputs, "test");
  require_finite_features(test.inputs, "test");
  imply_counts(test.targets);
  require_valid_targets(test.targets, test.size(), "test");
  if (test.targets.classes != train.targets.classes ||
      test.targets.kind() != train.targets.kind() ||
      test.targets.values.cols() != train.targets.values.cols()) {
    throw InputError("the test targets must be like the training targets, where " +
                     train.target_text());
  }
  for (const auto column :
       {TargetColumn::weights, TargetColumn::offsets, TargetColumn::trials, TargetColumn::groups}) {
    const bool is_needed = column == TargetColumn::offsets || column == TargetColumn::trials;
    if (test.targets.has(column) != train.targets.has(column) &&
        (is_needed || test.targets.has(column))) {
      throw InputError(
          "the test targets must have offsets or trials if the training targets have them, and "
          "only then; they may have weights or groups only if the training targets do");
    }
  }
  test.target_names = train.target_names;
  // Rows that were selected from one file already have their true identities.
  if (!test.origin || test.origin != train.origin) {
    const Index first = test.inputs.ids()[0];
    test.inputs = with_own_ids(test.inputs, train);
    if (const Index shift = test.inputs.ids()[0] - first; test.origin && shift != 0) {
      test.origin = with_shifted_ids(*test.origin, shift);
    }
  }
}

}  // namespace

void require_valid_extras(const Targets& targets, const char* part) {
  const TargetKind kind = targets.kind();
  if (targets.classes.empty() != (kind == TargetKind::counts || kind == TargetKind::reals)) {
    throw InputError(fmt::format(
        "the {} targets must have classes if their stated kind has them, and only then", part));
  }
  const auto require = [&](const char* name, Index size, const char* entry) {
    if (size > 0 && size != targets.size()) {
      throw InputError(fmt::format("the {} {} need {} for each of the {}", part, name, entry,
                                   counted(targets.size(), "row")));
    }
  };
  require("weights", targets.weights.size(), "a number of at least 0");
  require("trials", targets.trials.size(), "a whole number");
  require("offsets", targets.offsets.size(), "a finite number");
  require("groups", std::ssize(targets.groups), "an entry");
  if (targets.has(TargetColumn::trials) && kind != TargetKind::counts) {
    throw InputError(fmt::format("the {} targets have trials, so they must be counts", part));
  }
  if (targets.values.cols() > 1 &&
      (targets.has(TargetColumn::offsets) || targets.has(TargetColumn::trials))) {
    throw InputError(
        fmt::format("the {} offsets and trials go with one target, not several", part));
  }
  if (const auto fault = first_fault(targets)) {
    throw InputError(fmt::format("in {} row {}, {}", part, fault->row + 1, fault->cause));
  }
  if (targets.has(TargetColumn::weights) && targets.total_weight() == 0) {
    throw InputError(fmt::format("every {} row has the weight 0", part));
  }
}

Sample checked_sample(Sample sample) {
  check_training_rows(sample.train);
  if (sample.test.size() > 0 || sample.test.targets.size() > 0) {
    check_test_rows(sample.test, sample.train);
  }
  return sample;
}

Inputs as_new_cases(const Inputs& inputs, const Dataset& train) {
  require_same_columns(inputs, train.inputs, "new");
  require_finite_features(inputs, "new");
  return with_own_ids(inputs, train);
}

Targets as_new_targets(const PredictionRequest& request, const Targets& train) {
  const Index rows = request.inputs.size();
  Targets targets{request.has_values() ? request.targets->values : Matrix(rows, 0), train.classes,
                  train.stated_kind};
  if (request.targets != nullptr) {
    targets.offsets = request.targets->offsets;
    targets.trials = request.targets->trials;
  }
  for (const auto column : {TargetColumn::offsets, TargetColumn::trials}) {
    if (targets.has(column) && !train.has(column)) {
      throw InputError("the new rows have offsets or trials that the training rows had not");
    }
  }
  if (!request.has_values()) {
    require_valid_extras(targets, "new");
  } else if (targets.values.cols() == train.values.cols()) {
    require_valid_targets(targets, rows, "new");
  } else {
    throw InputError(fmt::format("the new targets have {}, but the training targets {}",
                                 counted(targets.values.cols(), "column"), train.values.cols()));
  }
  return targets;
}

std::vector<std::string> notices_of(const Sample& sample) {
  std::vector<std::string> all;
  Index unannounced = 0;
  for (const Dataset* data : {&sample.train, &sample.test}) {
    const Origin none;
    const Origin& origin = data->origin ? *data->origin : none;
    std::ranges::copy_if(origin.notices, std::back_inserter(all), [&](const std::string& notice) {
      return std::ranges::count(all, notice) == 0;
    });
    if (origin.missing != Missing::impute) {
      unannounced += data->inputs.features().array().isNaN().count();
    }
  }
  // The reader of a test file has said so already.
  if (sample.test.size() > 0 && !sample.test.targets.has(TargetColumn::weights) &&
      sample.train.targets.has(TargetColumn::weights) &&
      !(sample.test.origin && sample.train.origin)) {
    all.emplace_back("the test rows have no weights, so each has the weight 1");
  }
  if (unannounced > 0) {
    all.push_back(fmt::format("NaN counts as missing, and is filled in, in {} of the features",
                              counted(unannounced, "value")));
  }
  return all;
}

}  // namespace gpclab
