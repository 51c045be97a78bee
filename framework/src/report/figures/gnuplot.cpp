#include "report/figures/gnuplot.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "report/figures/multiplot.hpp"

namespace gpclab {
namespace {

using Mark = Layer::Mark;

/// Colour-blind readers can tell Okabe and Ito's colours apart. Their faint yellow is left out.
constexpr std::array kPalette{"0072b2", "d55e00", "009e73", "cc79a7", "e69f00", "56b4e9", "000000"};
constexpr std::array kShapes{7, 5, 9, 13, 11, 6, 4, 8, 12, 10, 1, 2};

/// Shortens the text to `most` characters, or to fewer in a small figure, and quotes it.
std::string label_text(const Figure& figure, const std::string& text, std::size_t most) {
  return gnuplot_text(shortened(text, figure.is_small ? most * 2 / 3 : most));
}

/// gnuplot reads a tick's label as a format.
std::string tick_text(const Figure& figure, const std::string& text, double position) {
  std::string format;
  for (const char letter : shortened(text, figure.is_small ? 16 : 38)) {
    format.append(letter == '%' ? 2 : 1, letter);
  }
  return fmt::format("{} {}", gnuplot_text(format), position);
}

/// Returns the least and the greatest value that a layer reaches along an axis.
std::pair<double, double> extent(const Layer& layer, Index axis, bool with_errors) {
  Array low = layer.data.col(axis);
  Array high = low;
  if (layer.mark == Mark::band && axis == 1) {
    const auto other = layer.data.col(2).array();
    low = low.min(other);
    high = high.max(other);
  }
  if (layer.mark == (axis == 0 ? Mark::x_intervals : Mark::y_intervals)) {
    low = low.min(layer.data.col(2).array());
    high = high.max(layer.data.col(3).array());
  }
  if (layer.mark == Mark::rug && axis == 1) {
    return {std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
  }
  const bool has_errors =
      layer.mark == Mark::bars || layer.mark == Mark::spans
          ? axis == 0
          : axis == 1 && (layer.mark == Mark::joined_points || layer.mark == Mark::lone_points);
  if (has_errors && with_errors) {
    low -= layer.data.col(2).array();
    high += layer.data.col(2).array();
  }
  return {layer.mark == Mark::bars && axis == 0 ? 0 : low.minCoeff(), high.maxCoeff()};
}

/// Returns 2, 5 or 10 times a power of ten, and at least `least`.
double round_step(double least) {
  const double decade = std::pow(10, std::floor(std::log10(least)));
  return decade * (least > 5 * decade ? 10 : least > 2 * decade ? 5 : 2);
}

/// A small figure has room for about five round ticks, or fewer if they need many digits to differ.
std::string sparse_ticks(const Figure& figure, char name, const Eigen::Array2d& ends) {
  const double size = ends.abs().maxCoeff();
  const double span = ends[1] - ends[0];
  const bool is_long = name == 'x' && (size >= (figure.has_colour_box() ? 1e3 : 1e5) ||
                                       size > 1e3 * span || span < 1e-2);
  const double step = round_step(span / (is_long ? 3 : 6));
  const double digits = std::clamp(std::ceil(std::log10(size / step)) + 1, 7.0, 16.0);
  return fmt::format(
      "set {0}range [{1:.17e}:{2:.17e}]\nset {0}tics {3:.1e}\nset format {0} '%.{4}g'\n{5}", name,
      ends[0], ends[1], step, digits, is_long && !figure.has_colour_box() ? "set rmargin 5\n" : "");
}

std::string axis_settings(const Figure& figure, Index which) {
  const Axis& axis = which == 0 ? figure.x : figure.y;
  const char name = which == 0 ? 'x' : 'y';
  const auto reach = [&](bool with_errors) {
    Eigen::Array2d ends(std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest());
    for (const Layer& layer : figure.layers) {
      const auto [low, high] = extent(layer, which, with_errors);
      ends << std::min(ends[0], low), std::max(ends[1], high);
    }
    return ends;
  };
  const bool fixed = !axis.range.empty();
  Eigen::Array2d ends = fixed ? Eigen::Array2d(axis.range[0], axis.range[1]) : reach(false);
  const bool logarithmic = axis.prefers_log && ends[0] > 0 && ends[1] >= kLogSpan * ends[0];
  const Eigen::Array2d outwards(-1, 1);
  if (!axis.ticks.empty()) {
    ends << -0.6, static_cast<double>(axis.ticks.size()) - 0.4;
  } else if (fixed) {  // A mark on the very edge would be cut off, but tiles fill the frame.
    const double margin = figure.layers[0].mark == Mark::tiles ? 0 : 0.01;
    ends = logarithmic
               ? Eigen::Array2d(ends * (outwards * std::log(ends[1] / ends[0]) * margin).exp())
               : ends + outwards * (ends[1] - ends[0]) * margin;
  } else if (logarithmic) {
    ends << std::max(reach(true)[0], ends[0] / 2), reach(true)[1];
    ends *= (outwards * std::log(ends[1] / ends[0]) / 25).exp();
  } else {
    ends = reach(true);
    const double size = ends.abs().maxCoeff();
    const double margin = ends[1] - ends[0] > 1e-9 * size ? (ends[1] - ends[0]) / 25
                          : size > 0                      ? size / 10
                                                          : 1;
    ends << (ends[0] == 0 && which == (figure.layers[0].mark == Mark::bars ? 0 : 1)
                 ? 0
                 : ends[0] - margin),
        ends[1] + margin;
  }
  std::string text = fmt::format("set {0}label {1} offset {4}\nset {0}range [{2:.9e}:{3:.9e}]\n",
                                 name, label_text(figure, axis.label, which == 0 ? 70 : 45),
                                 ends[0], ends[1], which == 0 ? "0, 0.6" : "0.5, 0");
  if (logarithmic) {
    text += fmt::format("set logscale {}\n", name);
  }
  std::vector<std::string> ticks;
  // Two or three powers of ten are too few to read an axis by.
  for (int power = logarithmic ? static_cast<int>(std::floor(std::log10(ends[0]))) : 0;
       logarithmic && axis.named_values.empty() && ends[1] < 300 * ends[0] &&
       std::pow(10, power) < ends[1];
       ++power) {
    ticks.push_back(fmt::format("1e{0}, 2e{0}, 5e{0}", power));
  }
  for (const std::string& tick : axis.ticks) {
    ticks.push_back(tick_text(figure, tick, static_cast<double>(ticks.size())));
  }
  for (const auto& [value, tick] : axis.named_values) {
    ticks.push_back(tick_text(figure, tick, value));
  }
  if (!ticks.empty()) {
    text += fmt::format("set {}tics ({})\n", name, fmt::join(ticks, ", "));
  } else if (figure.is_small && !logarithmic) {
    text += sparse_ticks(figure, name, ends);
  }
  return text;
}

/// An amount runs from light to dark in one hue. Black lines show on all these colours.
std::string shade_colours(const Figure& figure) {
  if (figure.shades == Figure::Shades::amount) {
    return "0 '#fffbe6', 1 '#fdd08a', 2 '#f58f3b', 3 '#c8480b'";
  }
  if (figure.shades == Figure::Shades::signed_amount) {
    return "-2 '#1f6fae', -1 '#8fc3e0', 0 '#ffffff', 1 '#f9b06a', 2 '#c8480b'";
  }
  if (figure.shades == Figure::Shades::probability) {
    return "0 '#9ecae3', 1 '#ffffff', 2 '#f0bd96'";
  }
  constexpr std::array kTints{"cce3f0", "f7dfcc", "ccece3", "f5e4ed", "faeccc", "e3f3fc", "dddddd"};
  std::vector<std::string> colours;
  for (long c = 0; c <= std::lround(figure.shade.range[1]); ++c) {
    colours.push_back(fmt::format("{} '#{}'", c, kTints.at(c % kTints.size())));
  }
  return fmt::format("{}", fmt::join(colours, ", "));
}

/// gnuplot's own margin cuts off the colour box's label if the ticks are long. A map of fixed shape
/// may have a low box, which has room for only a few ticks.
std::string colour_box_settings(const Figure& figure) {
  if (!figure.has_colour_box()) {
    return "unset colorbox\n";
  }
  const std::vector<double>& range = figure.shade.range;
  return (figure.shade.label.empty()
              ? ""
              : fmt::format("set rmargin at screen {}\n", figure.is_small ? 0.7 : 0.78)) +
         (figure.unit_ratio > 0 && !figure.shade.prefers_log
              ? fmt::format("set cbtics {:.1e}\n", round_step((range[1] - range[0]) / 5))
              : "");
}

std::string shade_settings(const Figure& figure) {
  const Axis& shade = figure.shade;
  if (shade.range.empty()) {
    return "";
  }
  return fmt::format("set palette defined ({})\nset cblabel {}\nset cbrange [{:.9e}:{:.9e}]\n{}{}",
                     shade_colours(figure), label_text(figure, shade.label, 45), shade.range[0],
                     shade.range[1], shade.prefers_log ? "set logscale cb\n" : "",
                     colour_box_settings(figure));
}

/// Defines the function `shade`, which takes a value to the scale that the panels share. A
/// logarithmic scale counts the decades above the least shade, and has two colours for each.
/// Smaller values keep only their sign.
std::string panel_shade_settings(const Figure& figure) {
  if (figure.shade.range.empty()) {
    return "";
  }
  const std::string palette = fmt::format(
      "set palette defined ({}{})\nset cbrange [shade({:.9e}):shade({:.9e})]\n",
      shade_colours(figure), figure.shades == Figure::Shades::amount ? ", 4 '#8c2d1a'" : "",
      figure.shade.range[0], figure.shade.range[1]);
  if (figure.least_shade == 0) {
    return "shade(z) = z\n" + palette;
  }
  return fmt::format(
      "shade(z) = abs(z) < {0:e} ? sgn(z) * 1e-3 : sgn(z) * log10(abs(z) / {0:e})\n{1}"
      "set palette maxcolors {2}\n",
      figure.least_shade, palette,
      std::lround(std::log10(figure.shade.range[1] / figure.least_shade)) *
          (figure.shade.range[0] < 0 ? 4 : 2));
}

/// Plots the panels' scale as an image. gnuplot's own colour box would double the size of the SVG.
std::string colour_bar(const Figure& figure) {
  const Axis& shade = figure.shade;
  if (shade.range.empty()) {
    return "";
  }
  std::vector<std::string> ticks;
  if (figure.least_shade > 0) {
    const bool is_signed = shade.range[0] < 0;
    const auto least = static_cast<int>(std::lround(std::log10(figure.least_shade)));
    ticks.push_back(tick_text(figure, (is_signed ? "±" : "") + power_of_ten_text(least), 0));
    for (int k = 1; least + k <= std::lround(std::log10(shade.range[1])); ++k) {
      ticks.push_back(tick_text(figure, power_of_ten_text(least + k), k));
      if (is_signed) {
        ticks.push_back(tick_text(figure, "-" + power_of_ten_text(least + k), -k));
      }
    }
  }
  return fmt::format(
      "unset xtics\nunset ytics\nunset xlabel\nunset ylabel\nset y2tics out {}\nset y2label {}\n"
      "low = shade({:.9e})\nhigh = shade({:.9e})\nhalf = (high - low) / 480\n"
      "set xrange [0:2]\nset yrange [low:high]\nset y2range [low:high]\n"
      "set urange [0.5:1.5]\nset vrange [low + half:high - half]\nset samples 2\n"
      "set isosamples 240\nplot '++' using 1:2:2 with image\nunset y2tics\nunset y2label\n",
      ticks.empty() ? "autofreq" : fmt::format("({})", fmt::join(ticks, ", ")),
      label_text(figure, shade.label, 32), shade.range[0], shade.range[1]);
}

/// Names a column for `using`, and applies the function to it if the axis may be logarithmic.
std::string using_column(const Axis& axis, int number, std::string_view function) {
  return axis.prefers_log ? fmt::format("({}(${}))", function, number) : std::to_string(number);
}

/// Has gnuplot trace the contours of a layer into a data block. On a logarithmic axis they are
/// interpolated in the logarithms.
std::string trace_contours(const Figure& figure, const Layer& layer, std::size_t index,
                           const std::string& name) {
  return fmt::format(
      "set contour\nunset surface\nset format '%.15g'\nset cntrparam levels discrete {1:#}\n"
      "set table $contours{0}\nsplot '{2}.dat' index {0} using {3}:{4}:3 with lines\nunset table\n",
      index, fmt::join(layer.levels, ", "), name, using_column(figure.x, 1, "log"),
      using_column(figure.y, 2, "log"));
}

bool is_grid(const Layer& layer) {
  return layer.mark == Mark::contours || layer.mark == Mark::shading || layer.mark == Mark::tiles;
}

bool is_blank(const Layer& layer) {
  return layer.data.size() == 0 ||
         (layer.mark == Mark::contours &&
          (layer.levels.empty() || layer.data.col(2).array().isNaN().all()));
}

std::string data_block(const Layer& layer, std::size_t index, const std::string& panel) {
  std::string text = fmt::format("# {}: {}\n", index, printable(panel + layer.title));
  for (Index i = 0; i < layer.data.rows(); ++i) {
    // A blank line ends each row of a grid.
    if (is_grid(layer) && i > 0 && layer.data(i, 0) == layer.data(0, 0)) {
      text += '\n';
    }
    const auto row = layer.data.row(i);
    text += fmt::format("{}\n", fmt::join(row.begin(), row.end(), " "));
  }
  return text + "\n\n";
}

std::string plot_clause(const Figure& figure, const Layer& layer, std::size_t index,
                        const std::string& name) {
  const std::size_t style = std::max(layer.colour, 0);
  const char* const colour = layer.colour == Layer::kGrey    ? "999999"
                             : layer.colour == Layer::kBlack ? "000000"
                                                             : kPalette.at(style % kPalette.size());
  const std::string pen = fmt::format("linecolor rgb '#{}'", colour);
  const std::string shape = fmt::format("pointtype {}", kShapes.at(style % kShapes.size()));
  const std::string line =
      fmt::format("{} linewidth 1.8 dashtype {}", pen, style < kPalette.size() ? 1 : 3);
  const std::string source = fmt::format("'{}.dat' index {} using", name, index);
  const auto clause = [&](std::string_view how) {
    return fmt::format("{} {} title {}", source, how, label_text(figure, layer.title, 60));
  };
  const auto under = [&](std::string_view how) {
    return fmt::format("{} {} notitle, \\\n     ", source, how);
  };
  switch (layer.mark) {
    case Mark::line:
      return clause(fmt::format("1:2 with lines {}", line));
    case Mark::thin_line:
      return clause(fmt::format("1:2 with lines {} linewidth 0.9", pen));
    case Mark::dashed_line:
      return clause(fmt::format("1:2 with lines {} linewidth 1.2 dashtype 2", pen));
    case Mark::points:
      return clause(fmt::format("1:2 with points {} {} pointsize 0.5", pen, shape));
    case Mark::dots:
      return clause(fmt::format("1:2 with points {} {} pointsize 0.32", pen, shape));
    case Mark::crosses:
      return clause(fmt::format("1:2 with points {} pointtype 2 pointsize 0.7", pen));
    case Mark::joined_points:
      return under(fmt::format("1:2:3 with yerrorbars {} pointtype -1", pen)) +
             clause(fmt::format("1:2 with linespoints {} {} pointsize 0.55", line, shape));
    case Mark::lone_points:
      return under(fmt::format("1:2:3 with yerrorbars {} pointtype -1", pen)) +
             clause(fmt::format("1:2 with points {} {} pointsize 0.7", pen, shape));
    case Mark::spans:
      return clause(fmt::format("1:2:3 with xerrorbars {} {} pointsize 0.7", pen, shape));
    case Mark::bars:
      return under(fmt::format(
                 "($1/2):2:($1/2):(0.35) with boxxyerror {} fillstyle solid 0.55 noborder", pen)) +
             clause("1:2:3 with xerrorbars linecolor rgb '#000000' pointtype -1");
    case Mark::steps:
      return clause(fmt::format("1:2 with histeps {}", line));
    case Mark::band:
      return clause(
          fmt::format("1:2:3 with filledcurves {} fillstyle transparent solid 0.2 noborder", pen));
    case Mark::contours:
      return fmt::format("$contours{} using {}:{} with lines {} linewidth 1.2 title {}", index,
                         using_column(figure.x, 1, "exp"), using_column(figure.y, 2, "exp"), pen,
                         label_text(figure, layer.title, 60));
    case Mark::labels:
      return clause("1:2:(stringcolumn(3)) with labels boxed font ',9'");
    case Mark::shading:
      return clause("1:2:3 with image");
    case Mark::tiles:
      return clause("1:2:(shade($3)) with image");
    case Mark::blank_tiles:
      return clause(
          fmt::format("1:2:(0.5):(0.5) with boxxyerror {} fillstyle solid 0.6 noborder", pen));
    case Mark::shaded_points:
      return under("1:2:3 with points pointtype 7 pointsize 0.75 linecolor palette") +
             clause(
                 fmt::format("1:2 with points {} pointtype 6 pointsize 0.75 linewidth 0.5", pen));
    case Mark::x_intervals:
    case Mark::y_intervals:
      return under(fmt::format("1:2:3:4 with {}errorbars {} linewidth 1.5 pointtype -1",
                               layer.mark == Mark::x_intervals ? 'x' : 'y', pen)) +
             clause(fmt::format("1:2 with points {} {} pointsize 0.7", pen, shape));
    case Mark::rug:
      return clause(fmt::format(
          "1:($2*0.96):(0):(0.04) axes x1y2 with vectors nohead linecolor rgb '#70{}'", colour));
  }
  return "";
}

/// Opens a loop that draws as SVG and then as PDF. The size is in pixels.
std::string both_terminals(const std::string& name, double width, double height) {
  return fmt::format(
      "do for [pass = 1:2] {{\n"
      "  if (pass == 1) {{\n"
      "    set terminal svg size {1:.0f}, {2:.0f} noenhanced font 'Helvetica,12' background "
      "'#ffffff'\n"
      "    set output '{0}.svg'\n"
      "  }} else {{\n"
      "    set terminal pdfcairo size {3:.2f}, {4:.2f} noenhanced font 'Helvetica,12' pointscale "
      "0.9\n"
      "    set output '{0}.pdf'\n"
      "  }}\n",
      name, width, height, width / 100, height / 100);
}

/// Sets the terminal of a small figure, or opens the loop over the two of any other. Their height
/// grows with the legend, so that the plot keeps its room.
std::string terminal_settings(const Figure& figure, const std::string& name) {
  Index entries = 0;
  Index longest = 0;
  for (const Layer& layer : figure.layers) {
    entries += layer.title.empty() ? 0 : 1;
    longest = std::max(longest, characters(shortened(layer.title, 60)));
  }
  const Index columns = std::clamp<Index>((figure.is_small ? 38 : 62) / (longest + 7), 1, 5);
  const Index key_rows = (entries + columns - 1) / columns;
  if (figure.is_small) {
    const Index height =
        std::max<Index>(figure.has_grid ? 280 : 350, 70 + 24 * std::ssize(figure.y.ticks));
    return fmt::format(
        "set key below center horizontal Left reverse samplen 1.5 height 1 maxcols {}\n"
        "set y2range [0:1]\nset terminal svg size 390, {} noenhanced font 'Helvetica,13' "
        "background '#ffffff'\n"
        "set output '{}.svg'\n",
        columns, height + 24 * key_rows, name);
  }
  const double height = std::max(3.6, 1 + 0.2 * static_cast<double>(figure.y.ticks.size())) +
                        0.2 * static_cast<double>(key_rows);
  return fmt::format(
      "set key below center horizontal Left reverse samplen 2 width 1 height 0.8 maxcols {}\n{}",
      columns, both_terminals(name, 540, 100 * height));
}

/// Collects the data of a figure or of its panels, and writes the script that plots them.
class ScriptWriter {
 public:
  explicit ScriptWriter(std::string name) : name_(std::move(name)) {}

  GnuplotFiles write(Figure figure) && {
    const std::string body = figure.panels.empty() ? single(figure) : with_panels(figure);
    if (!body.empty()) {
      files_.script = fmt::format(
          "# Run in this folder: gnuplot {}.gp\n{}"
          "set encoding utf8\nset border 3\nset tics out nomirror scale 0.6, 0.3\nset format '%g'\n"
          "set errorbars 0.5\nset style textbox opaque noborder margins 0.3, 0.1\n{}",
          name_, tracing_, body);
    }
    return std::move(files_);
  }

 private:
  /// Drops what cannot be drawn, and returns the command that plots the rest, if there is any.
  std::string plot(Figure& figure, const std::string& panel) {
    for (Layer& layer : figure.layers) {
      std::vector<Index> finite;
      for (Index i = 0; i < layer.data.rows(); ++i) {
        if (is_grid(layer) || layer.data.row(i).allFinite()) {
          finite.push_back(i);
        }
      }
      files_.omitted += layer.data.rows() - std::ssize(finite);
      layer.data = layer.data(finite, Eigen::seqN(0, layer.data.cols())).eval();
    }
    std::erase_if(figure.layers, is_blank);
    std::vector<std::string> clauses;
    for (const Layer& layer : figure.layers) {
      files_.data += data_block(layer, blocks_, panel);
      tracing_ += layer.mark == Mark::contours ? trace_contours(figure, layer, blocks_, name_) : "";
      clauses.push_back(plot_clause(figure, layer, blocks_++, name_));
    }
    return clauses.empty() ? "" : fmt::format("  plot {}\n", fmt::join(clauses, ", \\\n     "));
  }

  std::string single(Figure& figure) {
    const std::string command = plot(figure, "");
    if (command.empty()) {
      return "";
    }
    return fmt::format(
        "{}{}{}{}{}{}{}{}",
        figure.unit_ratio > 0 ? fmt::format("set size ratio {:.6f}\n", -figure.unit_ratio) : "",
        figure.has_grid ? "set grid linecolor rgb '#e4e4e4' dashtype 1 linetype 1\n" : "",
        axis_settings(figure, 0), axis_settings(figure, 1), shade_settings(figure),
        terminal_settings(figure, name_), command, figure.is_small ? "" : "}\n");
  }

  std::string with_panels(Figure& figure) {
    std::vector<PanelCommands> panels;
    for (Figure& panel : figure.panels) {
      panel.is_small = true;
      const std::string label = panel.row + (panel.row.empty() ? "" : ", ") + panel.subject;
      if (std::string command = plot(panel, label); !command.empty()) {
        panels.push_back({panel.row, panel.subject, axis_settings(panel, 0),
                          axis_settings(panel, 1), std::move(command)});
      }
    }
    if (panels.empty()) {
      return "";
    }
    const Multiplot canvas = arrange_panels(panels, colour_bar(figure));
    return fmt::format("{}{}{}}}\n", panel_shade_settings(figure),
                       both_terminals(name_, canvas.width, canvas.height), canvas.commands);
  }

  std::string name_;
  GnuplotFiles files_;
  std::string tracing_;
  std::size_t blocks_ = 0;
};

}  // namespace

std::string shortened(const std::string& text, std::size_t most) {
  using boost::locale::conv::utf_to_utf;
  std::u32string letters = utf_to_utf<char32_t>(printable(text));
  return utf_to_utf<char>(letters.size() <= most
                              ? letters
                              : letters.replace(most / 3, letters.size() - most + 3, U"..."));
}

// Between double quotes, backquotes run a command and @ starts a macro, but only as written.
std::string gnuplot_text(std::string_view text) {
  std::string quoted = "\"";
  bool escaped = false;
  for (const char letter : printable(text)) {
    // Versions differ in how many digits an escape takes, so no digit may follow one.
    escaped = std::string_view("\\\"`@{}#;'").find(letter) != std::string_view::npos ||
              (escaped && letter >= '0' && letter <= '9');
    quoted += escaped ? fmt::format("\\{:03o}", static_cast<unsigned char>(letter))
                      : std::string(1, letter);
  }
  return quoted + '"';
}

GnuplotFiles to_gnuplot(Figure figure, const std::string& name) {
  return ScriptWriter(name).write(std::move(figure));
}

}  // namespace gpclab
