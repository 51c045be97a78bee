// A figure as plain data, which gnuplot.hpp turns into a script.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "gpclab/base/matrix.hpp"

namespace gpclab {

/// An axis is logarithmic only if its values are positive and span this factor.
inline constexpr double kLogSpan = 8;

inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

struct Axis {
  std::string label;
  bool prefers_log = false;
  /// The two ends of the axis. If they are not given, it reaches a little beyond the data.
  std::vector<double> range{};
  /// These names replace the numbers at the positions 0, 1, and so on.
  std::vector<std::string> ticks{};
  /// These names replace the numbers at any positions, as dates do.
  std::vector<std::pair<double, std::string>> named_values{};
};

struct Layer {
  /// The first two columns of the data are x and y. Some marks take a third.
  enum class Mark {
    line,
    thin_line,
    dashed_line,
    points,
    dots,
    crosses,
    joined_points,  ///< The third column is the error of y.
    lone_points,    ///< The third column is the error of y.
    spans,          ///< The third column is the error of x.
    bars,           ///< Bars run along x from 0. The third column is the error of x.
    steps,
    band,           ///< The band runs from y up to the third column.
    contours,       ///< The third column is the height. The rows form a grid, and x varies fastest.
    labels,         ///< The third column is the number to write.
    shading,        ///< The third column decides the colour. The rows form a grid, as for contours.
    tiles,          ///< As shading, but its values are not to be interpolated.
    blank_tiles,    ///< These cover tiles that have no value.
    shaded_points,  ///< The third column decides the colour.
    x_intervals,    ///< The third and fourth columns are the ends of an interval of x.
    y_intervals,    ///< The third and fourth columns are the ends of an interval of y.
    rug,            ///< Short strokes stand at the bottom of the frame if y is 0, or the top if 1.
  };
  static constexpr int kGrey = -1;
  static constexpr int kBlack = -2;

  Mark mark;
  Matrix data;
  /// This position in the palette also decides the shape of points.
  int colour = 0;
  /// The legend lists the layers that have a title.
  std::string title{};
  /// Contours are drawn at these heights.
  std::vector<double> levels{};
};

struct Figure {
  /// The subject, such as "sonar, ep", is part of the title and of the names of the files.
  std::string subject;
  std::string caption;
  Axis x, y;
  std::vector<Layer> layers{};
  bool has_grid = true;
  /// The scale of the shaded marks, if there are any. It must have a range.
  Axis shade{};
  /// Shades show an amount, or one whose sign decides the hue, or the probability of the second of
  /// two classes, or the position of a class. The last two are tints of the classes' own colours.
  enum class Shades { amount, signed_amount, probability, classes };
  Shades shades = Shades::amount;
  [[nodiscard]] bool has_colour_box() const {
    return !shade.range.empty() && (shades == Shades::amount || shades == Shades::signed_amount);
  }
  /// A small figure is legible at the width of a phone. It is drawn only as SVG.
  bool is_small = false;

  /// A figure may have panels in place of layers and axes. They share its shades, have no legend,
  /// and are headed by their subjects.
  std::vector<Figure> panels{};
  /// Consecutive panels with the same text here make a row under that heading.
  std::string row{};
  /// If this power of ten is set, the panels' shades follow the sign and the logarithm of a value,
  /// and all smaller magnitudes look alike. The range then ends at a power of ten too.
  double least_shade = 0;
  /// If this is set, a unit of y is drawn so many times as long as a unit of x.
  double unit_ratio = 0;

  /// Adds a layer whose data are these columns.
  void add(Layer::Mark mark, const std::vector<Vector>& columns, int colour,
           std::string title = "") {
    Matrix data(columns[0].size(), columns.size());
    for (Index j = 0; j < data.cols(); ++j) {
      data.col(j) = columns[j];
    }
    layers.push_back({mark, std::move(data), colour, std::move(title)});
  }
};

/// A reader can tell this many combinations of colour and shape apart.
inline constexpr std::size_t kMostLines = 12;

inline Vector as_vector(const std::vector<double>& values) {
  return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

/// Keeps at most `most` evenly spread entries, so that a figure stays small.
inline Vector thinned(const Vector& values, Index most) {
  const Index step = std::max<Index>((values.size() + most - 1) / most, 1);
  return values(Eigen::seqN(0, (values.size() + step - 1) / step, step));
}

/// Writes ten to this power for a tick, as in "0.01" or "1e-4".
inline std::string power_of_ten_text(int power) {
  return std::abs(power) > 3 ? "1e" + std::to_string(power)
         : power >= 0        ? "1" + std::string(power, '0')
                             : "0." + std::string(-power - 1, '0') + "1";
}

}  // namespace gpclab
