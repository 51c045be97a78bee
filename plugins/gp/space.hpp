#pragma once

#include "process.hpp"

namespace gpclab::gp {

/// Some of a Process's hyperparameters, by their positions among all of them.
using Positions = std::vector<std::size_t>;

/// A Process's hyperparameters on one training set: the user's settings, completed from the data.
/// A point of the space holds the coordinates of those that are not fixed.
class Space {
 public:
  /// Throws InputError if a list has the wrong length for the data.
  Space(const Process& process, const Dataset& train);

  [[nodiscard]] Index dimension() const { return std::ssize(axes_); }
  [[nodiscard]] Vector start() const { return gather(&Axis::start); }
  /// What the data suggest, within the bounds. It is the start, unless the user gave one.
  [[nodiscard]] Vector typical() const { return gather(&Axis::typical); }
  [[nodiscard]] Vector lower() const { return gather(&Axis::lower); }
  [[nodiscard]] Vector upper() const { return gather(&Axis::upper); }
  /// Some way from the start, within the bounds.
  [[nodiscard]] Vector random_start(RandomStream random) const;
  /// The point with some hyperparameters taken from `source` and halved that many times, within the
  /// bounds.
  [[nodiscard]] Vector halved(Vector point, const Positions& positions, const Vector& source,
                              double times) const;

  /// All the values, fixed ones too.
  [[nodiscard]] Values values(const Vector& point) const;
  /// Another fit's values in place of all that are not fixed. Throws InputError if one is missing.
  [[nodiscard]] Values inherit(const std::vector<NamedValue>& fitted) const;
  /// The entries of a gradient that belong to the free coordinates.
  [[nodiscard]] Vector free_part(const Values& gradient) const;
  /// Adds its own derivatives to `gradient`, unless that is null.
  [[nodiscard]] double log_prior(const Vector& point, Vector* gradient) const;

  [[nodiscard]] std::vector<NamedValue> named(const Values& values) const;
  /// For each list of length scales, every feature's standard deviation over its own, largest
  /// first.
  [[nodiscard]] std::vector<Table> relevances(const Values& values, const Inputs& train) const;
  /// Such as "kernel.variance (upper, 1e+05)", for each coordinate at a bound.
  [[nodiscard]] std::vector<std::string> at_bounds(const Vector& point) const;

 private:
  struct Axis {
    std::size_t hyperparameter;
    Index entry;
    double start, typical, lower, upper;
  };

  [[nodiscard]] Vector gather(double Axis::*field) const;

  std::vector<Hyperparameter> hyperparameters_;  // each with its full starting value
  std::vector<TypicalValue> typical_;
  std::vector<Axis> axes_;
};

}  // namespace gpclab::gp
