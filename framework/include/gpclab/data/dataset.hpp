#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpclab/data/inputs.hpp"

namespace gpclab {

/// What is to be predicted: class labels, or real values.
struct Targets {
  /// One row for each case. For labels, one column of positions in `classes`.
  Matrix values{};
  /// Sorted, as numbers if all are numbers; the last of two is the positive class. Empty for real
  /// values.
  std::vector<std::string> classes{};

  [[nodiscard]] Index size() const { return values.rows(); }
  [[nodiscard]] Index class_count() const { return std::ssize(classes); }
  [[nodiscard]] Index label(Index row) const { return static_cast<Index>(values(row, 0)); }
  /// The number of cases in each class.
  [[nodiscard]] Vector counts() const;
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

/// The file that rows were read from.
struct Origin {
  /// How it is written, such as "semicolon-separated, with decimal commas".
  std::string form{};
  /// All that was left out, filled in or assumed.
  std::vector<std::string> notices{};
  /// All of them, used or not.
  std::vector<std::string> columns{};
  Index rows = 0;
  /// Whether the file named its columns itself.
  bool has_names = true;
  Missing missing = Missing::error;
};

struct Dataset {
  Inputs inputs{};
  Targets targets{};
  /// The columns that the targets came from.
  std::vector<std::string> target_names{};
  /// Null unless it was read from a file.
  std::shared_ptr<const Origin> origin{};

  [[nodiscard]] Index size() const { return inputs.size(); }
  /// For messages: "'y' holds real values" or "'y' has 2 classes: no, yes".
  [[nodiscard]] std::string target_text() const;
  [[nodiscard]] Dataset select(std::span<const Index> rows) const;
};

enum class Task { detect, classification, regression };

/// How a file is written. What is left empty is found from its content.
struct FileForm {
  /// A space stands for any run of spaces and tabs.
  std::optional<char> delimiter{};
  std::optional<char> decimal{};
  std::optional<bool> header{};
  /// Lines to pass over at the start.
  Index skip = 0;
  /// Of a MATLAB file: the arrays to put side by side.
  std::vector<std::string> variables{};
};

/// A column is given by its name, or its position from 1.
struct ReadOptions {
  /// By default the last column. Only real targets can be several.
  std::vector<std::string> targets{};
  /// The labels, for a file that may lack some. By default those that it has.
  std::vector<std::string> classes{};
  Task task = Task::detect;
  /// Columns to read as text, even if they hold numbers.
  std::vector<std::string> texts{};
  /// The columns to learn from; by default all but the targets, identifiers and `dropped`.
  std::vector<std::string> features{};
  std::vector<std::string> dropped{};
  Missing missing = Missing::error;
  FileForm form{};
};

/// Reads delimited text, ARFF or LIBSVM, gzipped or not, or a MATLAB file. A column is numeric or
/// text throughout. Throws an InputError that names the place of anything malformed or ambiguous.
Dataset read_dataset(const std::filesystem::path& file, const ReadOptions& options = {});

/// Reads test cases for `train`, under its rule for missing cells. Columns are matched by name, or
/// by position if either file has no names. Labels must be among its classes.
Dataset read_test_set(const std::filesystem::path& file, const Dataset& train,
                      const FileForm& form = {});

/// A file of numbers alone, which may be infinite. It may have a header row, and names for its rows
/// as R and pandas write them.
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
  /// With divisor n. Exactly 0 for a constant column.
  Eigen::RowVectorXd sd;
};

ColumnMoments column_moments(const MatrixView& features);

}  // namespace gpclab
