#pragma once

#include <filesystem>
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

struct Dataset {
  Inputs inputs{};
  Targets targets{};
  /// The columns that the targets came from.
  std::vector<std::string> target_names{};

  [[nodiscard]] Index size() const { return inputs.size(); }
  /// For messages: "'y' holds real values" or "'y' has 2 classes: no, yes".
  [[nodiscard]] std::string target_text() const;
  [[nodiscard]] Dataset select(std::span<const Index> rows) const;
};

enum class Task { detect, classification, regression };

struct ReadOptions {
  /// Columns' names, or positions from 1. By default the last. Only real targets can be several.
  std::vector<std::string> targets{};
  /// The labels, for a file that may lack some. By default those that it has.
  std::vector<std::string> classes{};
  Task task = Task::detect;
  /// Columns to read as text, even if they hold numbers.
  std::vector<std::string> texts{};
};

/// Reads a CSV file with a header row, gzipped or not. A column is numeric or text throughout.
/// Throws an InputError that names the place of anything missing, malformed or ambiguous.
Dataset read_dataset(const std::filesystem::path& file, const ReadOptions& options = {});

/// Reads test cases for `train`: columns are matched by name, and labels must be among its classes.
Dataset read_test_set(const std::filesystem::path& file, const Dataset& train);

/// A file of numbers alone, which may be infinite. It may have a header row, and names for its rows
/// under an empty first heading, as R and pandas write them.
Matrix read_matrix_file(const std::filesystem::path& file);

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
