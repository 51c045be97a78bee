// Data sets: their targets, how they are read from files, and how their features are standardised.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpclab/base/error.hpp"
#include "gpclab/data/inputs.hpp"

namespace gpclab {

enum class TargetKind { classes, ordered_classes, counts, reals };

/// The columns that may come with the targets. An estimator either honours one or refuses it.
enum class TargetColumn { weights, offsets, trials, groups };

/// How a likelihood wants numeric targets to be prepared, when standardising is on.
enum class TargetScaling {
  standardize,  ///< Each gets mean 0 and variance 1, as suits noise around the latent value.
  none,         ///< They stay as they are.
  /// They stay as they are, as counts and proportions must, and the latent function is centred on
  /// the constant that fits them best.
  centre_latent,
  /// Each gets median 0 and a robust standard deviation of 1, which outliers cannot inflate.
  robust,
};

/// What is to be predicted, with a row for each case.
struct Targets {
  /// Numeric targets have a column each. Labels are one column of positions in `classes`.
  Matrix values{};
  /// The labels, or nothing for numeric targets. Unless they have an order of their own they are
  /// sorted, as numbers if all are numbers. The second of two is the positive class.
  std::vector<std::string> classes{};
  /// Set this for ordered classes or counts. The other kinds follow from `classes`.
  std::optional<TargetKind> stated_kind{};

  // Each of these is empty, or has an entry for each row.

  /// The power to which a row's likelihood is raised.
  Vector weights{};
  /// A known term that is added to a row's latent value.
  Vector offsets{};
  /// The number of trials behind a row's count of successes.
  Vector trials{};
  /// Rows with the same entry stay together in every split.
  std::vector<Index> groups{};

  [[nodiscard]] TargetKind kind() const {
    return stated_kind.value_or(classes.empty() ? TargetKind::reals : TargetKind::classes);
  }
  [[nodiscard]] bool has(TargetColumn column) const;
  /// These give 1 and 0 where there is no such column.
  [[nodiscard]] double weight(Index row) const { return weights.size() > 0 ? weights[row] : 1; }
  [[nodiscard]] double offset(Index row) const { return offsets.size() > 0 ? offsets[row] : 0; }
  [[nodiscard]] double total_weight() const;
  [[nodiscard]] Index size() const { return values.rows(); }
  [[nodiscard]] Index class_count() const { return std::ssize(classes); }
  [[nodiscard]] Index label(Index row) const { return static_cast<Index>(values(row, 0)); }
  /// The number of cases in each class.
  [[nodiscard]] Vector counts() const;
  [[nodiscard]] Targets select(std::span<const Index> rows) const;
  [[nodiscard]] Targets slice(Index first, Index count) const;
};

/// What to do about a missing cell.
enum class Missing {
  error,
  /// Leave its row out.
  drop,
  /// Read it as NaN or as empty text, for a Preprocessor to fill in. A row without its target is
  /// still left out.
  impute,
};

/// The columns of a file that come with its targets. They are not features.
struct ColumnRoles {
  std::optional<std::string> weights{};
  std::optional<std::string> offset{};
  /// Its logarithm is added to the offset.
  std::optional<std::string> exposure{};
  std::optional<std::string> trials{};
  /// It may hold text or numbers.
  std::optional<std::string> groups{};
};

/// The file that rows were read from.
struct Origin {
  /// How it is written, such as "semicolon-separated, with decimal commas".
  std::string form{};
  /// These say what the reader left out, filled in or assumed.
  std::vector<std::string> notices{};
  /// The names of all its columns, used or not.
  std::vector<std::string> columns{};
  Index rows = 0;
  /// Whether the file named its columns itself.
  bool has_names = true;
  Missing missing = Missing::error;

  /// From the row with this identity on, each row takes one line, until the next run starts.
  struct LineRun {
    Index id = 0;
    long line = 0;
  };
  /// The file's name and the places of its rows, which Dataset::location looks up.
  std::string file{};
  std::vector<LineRun> lines{};

  /// The names of the columns that had a role.
  ColumnRoles roles{};
  /// The factor by which each class's weights were multiplied, if there was one.
  Vector class_weights{};
  /// What the file calls each of Targets::groups.
  std::vector<std::string> group_names{};
  /// The features that the file has as dates. Their values are days since 1970-01-01.
  std::vector<std::string> dates{};
  /// The value of ReadOptions::max_categories, which a Preprocessor follows.
  Index max_categories = 0;
};

struct Dataset {
  Inputs inputs{};
  Targets targets{};
  /// The columns that the targets came from.
  std::vector<std::string> target_names{};
  /// This is null unless the data were read from a file.
  std::shared_ptr<const Origin> origin{};

  [[nodiscard]] Index size() const { return inputs.size(); }
  /// Describes the targets for a message, as in "'y' holds real values" or "'y' has 2 classes: no,
  /// yes".
  [[nodiscard]] std::string target_text() const;
  [[nodiscard]] Dataset select(std::span<const Index> rows) const;
  /// The file and line that a row was read from. It is empty if they are unknown.
  [[nodiscard]] Location location(Index row) const;
};

enum class Task { detect, classification, regression, counts, ordinal };

/// How a file is written. What is left empty is found from its content.
struct FileForm {
  /// A space stands for any run of spaces and tabs.
  std::optional<char> delimiter{};
  std::optional<char> decimal{};
  std::optional<bool> header{};
  /// The number of lines to pass over at the start.
  Index skip = 0;
  /// The arrays of a MATLAB file to put side by side.
  std::vector<std::string> variables{};
  /// The sheet of a workbook, by name or by position from 1. By default it is the first that holds
  /// a table.
  std::string sheet{};
};

/// Factors for the weights of the rows of each class.
struct ClassWeights {
  /// A class that is not listed has the factor 1.
  std::vector<std::pair<std::string, double>> by_label{};
  /// If true, the factors give all classes the same total weight, and keep the sum of the weights.
  bool balanced = false;
};

/// What to read from a file. A column is given by its name, or by its position from 1.
struct ReadOptions {
  /// By default the target is the last column without a role. Only real targets can be several.
  std::vector<std::string> targets{};
  /// All the labels, for a file that may lack some. By default they are those that it has. With
  /// Task::ordinal this is their order, which only numbers can do without.
  std::vector<std::string> classes{};
  Task task = Task::detect;
  /// Columns to read as text, even if they hold numbers.
  std::vector<std::string> texts{};
  /// The columns to learn from; by default all but the targets, identifiers and `dropped`.
  std::vector<std::string> features{};
  std::vector<std::string> dropped{};
  Missing missing = Missing::error;
  FileForm form{};
  /// Trials or an exposure make the task that of counts, unless it is stated.
  ColumnRoles roles{};
  ClassWeights class_weights{};
  /// Columns of ISO 8601 dates to read as times, even if their values recur as categories do.
  std::vector<std::string> dates{};
  /// A column with more categories than this is encoded in 32 features. If this is 0, that happens
  /// only where the indicators would be over a billion numbers.
  Index max_categories = 0;
};

/// Reads delimited text, ARFF or LIBSVM, gzipped or not, or a workbook or a MATLAB file. A column
/// is numeric or text throughout. Throws an InputError that names the place of anything malformed
/// or ambiguous.
Dataset read_dataset(const std::filesystem::path& file, const ReadOptions& options = {});

/// Reads test cases for `train`, under its rule for missing cells. Columns are matched by name, or
/// by position if either file has no names. Labels must be among its classes. The file needs the
/// columns that had a role, but may lack those of weights and groups.
Dataset read_test_set(const std::filesystem::path& file, const Dataset& train,
                      const FileForm& form = {});

/// Reads a file of numbers alone, which may be infinite. It may have a header row, and names for
/// its rows as R and pandas write them.
Matrix read_matrix_file(const std::filesystem::path& file, const FileForm& form = {});

/// Shifts and scales each feature to mean 0 and variance 1 on the inputs that it was made from.
class Standardizer {
 public:
  explicit Standardizer(const Inputs& train);
  [[nodiscard]] Inputs operator()(const Inputs& inputs) const;

 private:
  Eigen::RowVectorXd mean_;
  Eigen::RowVectorXd scale_;
};

struct ColumnMoments {
  Eigen::RowVectorXd mean;
  /// The standard deviations, with divisor n. That of a constant column is exactly 0.
  Eigen::RowVectorXd sd;
};

ColumnMoments column_moments(const MatrixView& features);

// In these, a row counts as many times as its weight says. Empty weights count each row once.

ColumnMoments column_moments(const MatrixView& features, const Vector& weights);

/// The medians, and 1.48 times the median distances from them, which is the standard deviation of
/// Gaussian values. Where that is 0, the plain standard deviation stands in.
ColumnMoments robust_moments(const MatrixView& columns, const Vector& weights);

template <class Values>
double weighted_mean(const Eigen::DenseBase<Values>& values, const Vector& weights) {
  return weights.size() > 0 ? values.derived().matrix().dot(weights) / weights.sum()
                            : values.mean();
}

}  // namespace gpclab
