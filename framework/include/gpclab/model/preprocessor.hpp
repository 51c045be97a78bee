// Encoding, imputing and standardising, as learnt from the training rows alone.
#pragma once

#include "gpclab/base/context.hpp"
#include "gpclab/data/dataset.hpp"
#include "gpclab/model/column_needs.hpp"
#include "gpclab/model/prediction.hpp"
#include "gpclab/registry/schema.hpp"

namespace gpclab {

class CategoryEncoding;
class Kernel;

/// A preprocessor turns rows as they were read into what a method sees.
/// A text column becomes indicators named "column=value", or is left out if it only names its rows.
/// One with very many categories keeps the indicators of the commonest, and the rest get codes.
/// A missing value or a new category becomes the training mean. A column that varies only by
/// rounding becomes constant. Each row counts as many times as its weight says.
class Preprocessor {
 public:
  /// `verbatim` names the text columns to keep as they are. Standardising applies to numeric
  /// targets too, as `scaling` says. Throws InputError if memory cannot hold the encoded rows.
  Preprocessor(const Dataset& train, bool standardize,
               const std::vector<std::string>& verbatim = {},
               TargetScaling scaling = TargetScaling::standardize);

  /// Prepares the data as these kernels need them. `standardize` is the value of an option that
  /// `standardize_option` describes. Throws InputError if a value lies outside a kernel's range.
  static Preprocessor for_kernels(const Dataset& train, const Config& standardize,
                                  std::span<const std::shared_ptr<const Kernel>> kernels,
                                  TargetScaling scaling = TargetScaling::standardize);
  static Option standardize_option();

  /// These prepare training data and new inputs. They warn of all that goes beyond standardising.
  [[nodiscard]] Dataset prepare(const Dataset& train, const Context& context) const;
  [[nodiscard]] Inputs operator()(const Inputs& inputs, const Context& context) const;

  /// Puts the values and offsets of new cases in the units of the prepared targets.
  [[nodiscard]] Targets scaled(Targets targets) const;

  /// These convert back to the targets' own units. Latent values have a column for each target,
  /// and any further ones stay as they are.
  [[nodiscard]] Prediction restore(Prediction prediction) const;
  [[nodiscard]] Matrix restore_latent(Matrix values) const;
  /// The size of one unit of each prepared target. It is empty if the targets are not scaled.
  [[nodiscard]] const Eigen::RowVectorXd& target_units() const { return targets_.sd; }

 private:
  enum class Scales { none, separate, shared };

  Preprocessor(const Dataset& train, Scales scales, const std::vector<std::string>& verbatim,
               TargetScaling scaling, ColumnNeeds needs);

  struct Categorical {
    Index column;
    std::shared_ptr<const CategoryEncoding> encoding;
  };

  void classify_texts(const Dataset& train, const std::vector<std::string>& verbatim);
  /// Finds the means that fill in missing cells, and the centres and scales.
  void learn_features(const Dataset& train, Scales scales);
  /// The pairs of features that must be treated alike, by their names after encoding.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> alike_features(
      const Inputs& inputs) const;
  void warn_of_unread_columns(const Inputs& inputs, const Context& context) const;

  /// The number of features after encoding.
  [[nodiscard]] Index width(const Inputs& inputs) const;
  void require_room(const Inputs& inputs) const;
  /// A value that is missing or new becomes NaN.
  [[nodiscard]] Inputs::Columns encode(const Inputs& inputs, const Context& context) const;
  [[nodiscard]] Inputs::Columns encode_training(const Dataset& train, const Context& context) const;
  /// Fills in what is missing, and standardises once the moments are known.
  void complete(Matrix& features) const;

  std::vector<Index> verbatim_;
  std::vector<Categorical> categoricals_;
  std::vector<std::string> identifiers_;
  Eigen::RowVectorXd fill_;
  std::optional<ColumnMoments> features_;
  ColumnMoments targets_;
  ColumnNeeds needs_;
};

}  // namespace gpclab
