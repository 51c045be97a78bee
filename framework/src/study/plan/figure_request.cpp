#include "study/plan/figure_request.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "study/plan/selection.hpp"

namespace gpclab {
namespace {

Schema figure(const char* name, const char* description, std::vector<Option> options = {}) {
  options.insert(
      options.end(),
      {Option::any("dataset", "The data sets to show. By default they are all shown."),
       Option::any("method", "The methods to show. By default they are all shown."),
       Option::any("at", "Swept values, by path, that choose points of a sweep."),
       Option::text("title", "A title, which replaces the start of the figure's caption.")});
  return {name, description, "", std::move(options)};
}

/// Throws InputError unless `x` and `y` name different sweeps of numbers among the figure's
/// settings.
void check_swept_axes(const FigureRequest& request, const std::vector<Setting>& settings) {
  std::set<std::string> paths;
  for (const std::size_t k : request.series) {
    for (const Config::Entry& entry : settings[k].point) {
      if (entry.value.is_number()) {
        paths.insert(entry.key);
      }
    }
  }
  for (const char* axis : {"x", "y"}) {
    if (const Config* const path = request.options.find(axis);
        path != nullptr && paths.erase(path->text()) == 0) {
      throw InputError(path->location(), request.text("x") == request.text("y") && *axis == 'y'
                                             ? "'x' and 'y' must name different sweeps"
                                             : unknown_name("sweep of numbers", path->text(),
                                                            {paths.begin(), paths.end()}));
    }
  }
}

/// Reads a list of inputs, each of which is a list of features or a single one.
Matrix read_inputs(const Config& written, GridRequest::View view) {
  constexpr Index kMostCurves = 50;
  std::vector<Config> rows;
  for (const Config& input : written.as_list()) {
    rows.push_back(Config::list(input.as_list(), input.location()));
  }
  Matrix inputs = read_rows(Config::list(std::move(rows), written.location()));
  if (view == GridRequest::View::density && inputs.rows() != 1) {
    written.reject("one input, as in [[0.5, 2]]");
  }
  if (view == GridRequest::View::joint && inputs.rows() != 2) {
    written.reject("two inputs, as in [[1, 0], [0, 1]]");
  }
  if (view == GridRequest::View::covariance &&
      (inputs.cols() != 1 || inputs.rows() > kMostCurves)) {
    written.reject("a list of up to 50 numbers");
  }
  return inputs;
}

}  // namespace

const Option& figure_option() {
  static const Option option = [] {
    const Option metric =
        Option::text("metric", "The metric to plot. By default it is the first of the results.");
    const Option absolute =
        Option::flag("absolute", "Plot each cell's absolute value of the metric.");
    const Option x = Option::text(
        "x", "The swept path along the x axis. By default it is a long sweep of numbers.");
    const Option y =
        Option::text("y", "The swept path along the y axis. By default it is another long sweep.");
    const Option range = Option::any("range", "The ends of each axis, as in [[-1, 1], [0, 5]].");
    const auto draws = [](const char* count) {
      return Option::integer("draws", "The number of latent functions to draw.")
          .at_least(0)
          .at_most(100)
          .by_default(count);
    };
    return Option::variant(
        "figure", "A figure of the report.",
        {figure("sweep", "A metric against one sweep, with error bars.", {metric, absolute, x}),
         figure("contours", "A metric over a two-way sweep.",
                {metric, absolute, x, y,
                 Option::any(
                     "levels",
                     "The values at which to draw contours. By default they are round numbers.")}),
         figure("maps", "A metric over a two-way sweep, in colour, with a panel for each method.",
                {metric, absolute, x, y,
                 Option::choice("scale",
                                "The scale of the colours. By default it is logarithmic for errors "
                                "that span decades.",
                                {"linear", "log"}),
                 Option::any("limits", "The ends of the scale of colours, as in [0.001, 10]."),
                 Option::flag("together", "Put all the data sets in one figure.")}),
         figure("probabilities", "Each method's test probabilities against the reference's.",
                {Option::flag("errors", "Mark the rows that the method misclassifies.")}),
         figure("latents", "Each method's latent moments at the test rows against the reference's.",
                {Option::choice("moment", "The mean or the standard deviation.", {"mean", "sd"})
                     .by_default("mean")}),
         figure("error_time", "A metric against the time of a cell, without its tuning.",
                {metric, absolute}),
         figure("reliability", "How often a class occurs, against its predicted probability."),
         figure("rejection", "A score against the share of test rows that are rejected as unsure.",
                {Option::choice("metric", "The score to plot.", {"error_rate", "information_bits"})
                     .by_default("error_rate")}),
         figure("latent_histogram", "The latent means of the test or training rows, by class.",
                {Option::choice("rows", "The rows to count. By default they are the test rows.",
                                {"test", "train"})}),
         figure("probability_histogram", "The test probabilities of each method.",
                {Option::any("limits", "The ends of the axis of counts, as in [0, 30].")}),
         figure("predictive", "Predictions over one or two features, with the training rows.",
                {draws("0"), range}),
         figure("map", "Predictions over two coordinates in colour, and their uncertainty.",
                {Option::any("columns",
                             "The two features that hold the coordinates. By default they are "
                             "those of the kernel 'sphere', or the only two."),
                 range}),
         figure(
             "prior_draws", "Functions drawn from the prior, over one or two features.",
             {draws("5"), range,
              Option::flag("response",
                           "Also show the probability or the mean that each function gives."),
              Option::integer("targets", "The number of targets to draw, given the first function.")
                  .at_least(0)
                  .at_most(100)}),
         figure("likelihood",
                "The log likelihood and its derivatives, or the regions of three classes.",
                {range}),
         figure(
             "density", "The prior and posterior densities of one latent value.",
             {Option::any("inputs",
                          "One input, as in [[0.5, 2]]. By default it is the first training row."),
              range}),
         figure("joint", "The joint prior and posterior of two latent values.",
                {Option::any("inputs",
                             "Two inputs, as in [[1, 0], [0, 1]]. By default they are the first "
                             "training rows."),
                 range}),
         figure(
             "covariance", "The posterior covariance of the latent function along one feature.",
             {Option::any("inputs",
                          "The inputs to take the covariance with. By default there is one, in the "
                          "middle."),
              Option::flag("normalize", "Divide each curve by the sum over the inputs."), range}),
         figure(
             "hyperparameters", "The fitted hyperparameters against one sweep.",
             {x, Option::text("path", "Show only the hyperparameters whose paths start so."),
              Option::number(
                  "power", "Raise them to this power. With -2, length scales become precisions.")}),
         figure("relevance", "Each feature's spread over its own length scale."),
         figure("tuning", "The objective at each point that tuning tried.")});
  }();
  return option;
}

const Schema& report_schema() {
  static const Schema schema{
      .name = "report",
      .description = "The figures of the report.",
      .options = {Option::flag("automatic", "Whether to add the figures that suit the study.")
                      .by_default("true"),
                  Option::any("figures", "The figures to draw, besides any automatic ones.")
                      .by_default("[]")}};
  return schema;
}

std::string FigureRequest::text(std::string_view option) const {
  const Config* const value = options.find(option);
  return value != nullptr ? value->text() : "";
}

bool FigureRequest::flag(std::string_view option) const {
  const Config* const value = options.find(option);
  return value != nullptr && value->flag();
}

std::vector<double> FigureRequest::limits() const {
  std::vector<double> ends;
  if (const Config* const given = options.find("limits")) {
    std::ranges::transform(given->items(), std::back_inserter(ends), &Config::number);
    if (ends.size() != 2 || ends[0] >= ends[1]) {
      given->reject("a lower and a higher end");
    }
  }
  return ends;
}

std::optional<GridRequest> FigureRequest::grid_prediction() const {
  using enum GridRequest::View;
  static const std::map<std::string, GridRequest::View> views{{"predictive", prediction},
                                                              {"prior_draws", prediction},
                                                              {"latent_histogram", training_rows},
                                                              {"covariance", covariance},
                                                              {"likelihood", likelihood},
                                                              {"density", density},
                                                              {"joint", joint},
                                                              {"map", map}};
  const auto view = views.find(type());
  if (view == views.end() || (view->second == training_rows && text("rows") != "train")) {
    return std::nullopt;
  }
  const auto count = [&](const char* option) -> Index {
    return options.find(option) != nullptr ? options.at(option).integer() : 0;
  };
  GridRequest request{.responses = flag("response") || count("targets") > 0,
                      .targets = count("targets"),
                      .view = view->second};
  (type() == "prior_draws" ? request.prior_draws : request.draws) = count("draws");
  if (const Config* const inputs = options.find("inputs")) {
    request.inputs = read_inputs(*inputs, request.view);
  }
  if (const Config* const columns = options.find("columns")) {
    std::ranges::transform(columns->as_list(), std::back_inserter(request.columns), &Config::text);
    if (request.columns.size() != 2 || request.columns[0] == request.columns[1]) {
      columns->reject("two columns, as in [lon, lat]");
    }
  }
  if (const Config* const range = options.find("range")) {
    const bool one_axis = !range->items().empty() && range->items()[0].is_number();
    request.range = read_rows(one_axis ? Config::list({*range}) : *range);
    if (request.range.cols() != 2 ||
        (request.range.col(1) - request.range.col(0)).minCoeff() <= 0) {
      range->reject("a lower and a higher end for each axis");
    }
  }
  return request;
}

FigureRequest read_figure_request(const Config& written, const std::vector<Setting>& settings,
                                  const std::vector<MetricColumn>& metrics) {
  FigureRequest request{Registry().resolve(figure_option(), written)};
  request.series = choose_settings(request.options, settings);
  if (const Config* const metric = request.options.find("metric");
      metric != nullptr && request.type() != "rejection") {
    request.metric = choose_metric(*metric, metrics);
  }
  // Mistakes in the rest should not wait for the end of the run.
  std::ignore = request.grid_prediction();
  std::ignore = request.limits();
  check_swept_axes(request, settings);
  if (const Config* const levels = request.options.find("levels")) {
    read_rows(Config::list({*levels}, levels->location()));
  }
  return request;
}

ReportRequest read_report_request(const Config& written, const std::vector<Setting>& settings,
                                  const std::vector<MetricColumn>& metrics) {
  const Config resolved = Registry().resolve(report_schema(), written);
  ReportRequest request{resolved.at("automatic").flag()};
  for (const Config& entry : resolved.at("figures").as_list()) {
    request.figures.push_back(read_figure_request(entry, settings, metrics));
  }
  return request;
}

}  // namespace gpclab
