#include "report/report.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <boost/property_tree/xml_parser.hpp>
#include <numbers>
#include <set>
#include <sstream>

#include "base/process.hpp"
#include "base/text.hpp"
#include "report/figures/contours.hpp"
#include "report/figures/gnuplot.hpp"
#include "report/figures/plan.hpp"
#include "report/page/findings.hpp"
#include "report/statistics/rankings.hpp"
#include "report/statistics/significance.hpp"
#include "report/tables/formats.hpp"
#include "support/study_fixture.hpp"

namespace gpclab::tests {
namespace {

Series with_losses(const char* dataset, const char* method, const std::vector<double>& losses,
                   double overlap) {
  Series series{.setting = {dataset, method}, .cells = {}, .overlap = overlap};
  for (const double loss : losses) {
    series.cells.push_back({.status = Status::converged, .scores = {loss}});
  }
  return series;
}

/// Joins all the text that a parsed XML element shows.
std::string shown_text(const boost::property_tree::ptree& element) {
  std::string text = element.data();
  for (const auto& [name, child] : element) {
    text += name == "<xmlattr>" ? "" : shown_text(child);
  }
  return text;
}

}  // namespace

// The expected values are from scipy 1.10: ttest_1samp, t.sf, friedmanchisquare and rankdata.
TEST_CASE("The paired and Friedman tests match scipy") {
  const std::vector differences{0.021, -0.004, 0.013, 0.030, 0.008,
                                0.017, -0.009, 0.025, 0.011, 0.006};
  CHECK_THAT(paired_p_value(differences, 0).value(), WithinRel(0.01385556381024819, 1e-12));
  CHECK_THAT(paired_p_value(differences, 1.0 / 9).value(), WithinRel(0.06541208699867564, 1e-12));
  CHECK_THAT(paired_p_value({1, 3}, 0).value(), WithinRel(0.2951672353008664, 1e-12));
  CHECK(paired_p_value({0, 0, 0}, 0) == 1);
  CHECK(paired_p_value({2, 2, 2}, 0) == 0);
  CHECK_FALSE(paired_p_value({1}, 0));

  const FriedmanTest test = friedman_test(Matrix{{0.1, 0.2, 0.3, 0.25},
                                                 {0.15, 0.15, 0.4, 0.3},
                                                 {0.3, 0.1, 0.35, 0.35},
                                                 {0.05, 0.2, 0.2, 0.2},
                                                 {0.2, 0.25, 0.22, 0.4}});
  CHECK(distance(test.mean_ranks, Eigen::Vector4d(1.3, 2.1, 3.3, 3.3)) < 1e-14);
  CHECK_THAT(test.statistic, WithinRel(9.818181818181818, 1e-12));
  CHECK_THAT(test.p_value, WithinRel(0.02017659703521297, 1e-12));
  CHECK(friedman_test(Matrix::Ones(3, 2)).p_value == 1);
}

TEST_CASE("Bold marks only what a paired test cannot tell from the best") {
  const auto results = [](double overlap) {
    return Results{.metrics = {{"loss"}},
                   .series = {with_losses("d", "best", {1, 5, 9, 2}, overlap),
                              with_losses("d", "steady", {1.1, 5.11, 9.1, 2.09}, overlap),
                              with_losses("d", "near", {1.3, 5.1, 9.4, 2.2}, overlap),
                              with_losses("e", "best", {3}, 0), with_losses("e", "steady", {4}, 0),
                              with_losses("e", "near", {5}, 0)}};
  };
  const auto bold = [&](const Results& all) {
    std::string marks;
    for (const auto& row : summary_table(all).rows) {
      marks += row[row.size() - 2].bold ? '*' : '-';
    }
    return marks;
  };
  // For "near", t = 3.87 against a critical 3.18; overlapping folds bring it down to 2.53.
  CHECK(bold(results(0)) == "*-----");
  CHECK(bold(results(1.0 / 3)) == "*-*---");
  CHECK_THAT(as_markdown(rank_table(results(0))), contains("| steady | 2.00 |"));
  CHECK_THAT(
      fmt::to_string(fmt::join(findings(results(1.0 / 3), {}), "\n")),
      contains(
          "On d, best has the lowest loss, 4.2 ± 1.8; a paired test cannot tell it from near.") &&
          contains("On e, best has the lowest loss, 3; no paired test"));

  Results overconfident = results(0);
  overconfident.series[0].cells[0].scores = {std::numeric_limits<double>::infinity()};
  CHECK_THAT(as_markdown(rank_table(overconfident)), contains("| best | 2.00 |"));
  CHECK(bold(overconfident).starts_with("-*"));

  Results approximations = results(0);
  approximations.metrics[0].is_evidence = true;
  for (Series& series : approximations.series) {
    series.cells[0].evidence = Evidence();
  }
  CHECK(bold(approximations) == "------");
  CHECK_THAT(as_plain(summary_table(approximations)), contains("approximation"));
  CHECK_THAT(StudyFixture()
                 .plan(std::string(kCrabs) + "methods: {a: gp}")
                 .blank_results()
                 .series[0]
                 .overlap,
             WithinAbs(0.5, 1e-3));
}

TEST_CASE("Contours lie on their level, close around it, and avoid holes") {
  // The bowl is round in x and log y.
  const Vector axis = Vector::LinSpaced(81, -2, 2);
  Surface bowl{axis, axis.array().exp(), Matrix::NullaryExpr(81, 81, [&](Index i, Index j) {
                 return std::hypot(axis[i], axis[j]);
               })};
  const auto traced_length = [&] {
    Figure figure{.subject = "", .caption = "", .x = {"x"}, .y = {"y", true}};
    add_contours(figure, bowl, {1.51, 9}, 0);
    const Matrix& labels = figure.layers.back().data;
    REQUIRE(labels.rows() > 0);
    CHECK_THAT(std::hypot(labels(0, 0), std::log(labels(0, 1))), WithinAbs(1.51, 2e-3));

    const GnuplotFiles files = to_gnuplot(figure, "bowl");
    CHECK(files.omitted == 0);
    Scratch scratch;
    scratch.write("bowl.dat", files.data);
    scratch.write("bowl.gp", files.script + "set print '-'\nprint $contours0\n");
    const ProgramResult run =
        run_program({"gnuplot", "--default-settings", "bowl.gp"}, scratch / "");
    REQUIRE(run.status == 0);
    double length = 0;
    double worst = 0;
    std::optional<Eigen::Vector2d> last;
    std::istringstream lines(run.output);
    for (std::string line; std::getline(lines, line);) {
      if (Eigen::Vector2d point; std::istringstream(line) >> point[0] >> point[1]) {
        worst = std::max(worst, std::abs(point.norm() - 1.51));
        length += (point - last.value_or(point)).norm();
        last = point;
      } else {
        last.reset();
      }
    }
    CHECK(worst < 2e-3);
    return length;
  };
  CHECK_THAT(traced_length(), WithinRel(2 * std::numbers::pi * 1.51, 2e-3));
  bowl.z.topRows(40).setConstant(std::numeric_limits<double>::quiet_NaN());
  CHECK_THAT(traced_length(), WithinRel(std::numbers::pi * 1.51, 2e-3));
}

TEST_CASE("Every kind of figure is drawn and a missing one names the run that supplies it") {
  const std::string study = R"(
datasets:
  plane: {file: ripley-synth-train.csv}
  wave: {type: sinusoid, train: 12, test: 9}
split: {type: holdout, test_fraction: 0.8, repeats: 2}
methods:
  grid: {tune: none, kernel: {variance: {sweep: [1, 10, 100]}, lengthscale: {sweep: [1, 2, 3]}}}
  tuned: {kernel: {ard: true}}
reference: tuned
)";
  std::string figures;
  for (const Schema& kind : figure_option().variants) {
    const std::set<std::string> comparing{"contours",      "maps",    "sweep",
                                          "probabilities", "latents", "hyperparameters"};
    figures +=
        fmt::format("{{type: {}, dataset: {}, method: [tuned{}]}}, ", kind.name,
                    kind.name == "prior_draws" || kind.name == "covariance" ? "wave" : "plane",
                    comparing.contains(kind.name) ? ", grid" : "");
  }
  const std::string report = fmt::format("{{automatic: false, figures: [{}]}}", figures);
  StudyFixture fixture;
  const ResultFolder folder(fixture.scratch / "out");
  fixture.run(study);
  const StoredStudy stored = read_stored_study(folder, {"report=" + report}, registry());
  const std::vector<std::string> missing =
      plan_figures(stored.analysis, score_folder(stored, folder), folder).missing;
  REQUIRE(missing.size() == 7);
  CHECK_THAT(missing[0], contains("'predictive' on plane") && contains("gpclab run s.yaml --out") &&
                             contains("--set 'report="));

  const Results results = fixture.run(study + "report: " + report);
  CHECK(std::ranges::count(reuse_pattern(results), '-') == 2);
  fixture.scratch.write("out/figures/mine.svg", "a user's own");
  CHECK(write_report(fixture.plan(study + "report: " + report), results, folder).empty());
  const std::string html = read_file(fixture.scratch / "out/report.html");
  for (const Schema& kind : figure_option().variants) {
    std::string name = kind.name;
    std::ranges::replace(name, '_', '-');
    CHECK_THAT(html, contains("href=\"figures/" + name));
  }
  CHECK(read_file(fixture.scratch / "out/figures/tuning-plane.pdf").starts_with("%PDF"));

  write_report(fixture.plan(study + "report: {automatic: false}"), results, folder);
  CHECK(std::distance(std::filesystem::directory_iterator(fixture.scratch / "out/figures"), {}) ==
        2);
  CHECK(exists(fixture.scratch / "out/figures/mine.svg"));
}

TEST_CASE("Names stay text in every part of a report") {
  const std::vector<std::string> names{"<b>&",
                                       "a_b%",
                                       "=1+1",
                                       "run #17;2",
                                       "`touch ran`",
                                       "it's \"x\"\n@y",
                                       "\\input{x}$#^~|",
                                       "'; system('touch ran') #"};
  std::string methods;
  for (const std::string& name : names) {
    methods += fmt::format("{}: gaussian_classifier, ", json_string(name));
  }
  const std::string study = fmt::format(
      "description: <script>\ndatasets: {{\"</title>`touch ran`\": crabs.csv}}\nsplit: {{folds: "
      "2}}\nmethods: {{{}}}\nmetrics: [log_loss]\n"
      "report: {{automatic: false, figures: [sweep, {{type: rejection, title: '\"><i>'}}]}}",
      methods);
  StudyFixture fixture;
  const ResultFolder folder(fixture.scratch / "out");
  const Results results = fixture.run(study);
  CHECK(write_report(fixture.plan(study), results, folder).empty());
  CHECK_FALSE(exists(fixture.scratch / "out/figures/ran"));

  CHECK_THAT(read_file(fixture.scratch / "out/report.html"),
             contains("&lt;b&gt;&amp;") && !contains("<b>&<") && !contains("<script") &&
                 !contains("<i>") && !contains("</title>`"));
  CHECK_THAT(read_file(fixture.scratch / "out/tables/results.tex"),
             contains(R"(\textless{}b\textgreater{}\&)") && contains(R"(a\_b\%)") &&
                 contains(R"(\textbackslash{}input\{x\}\$\#)"));
  CHECK_THAT(read_file(fixture.scratch / "out/tables/results.md"),
             contains(R"(\<b\>\&)") && contains(R"(\`touch ran\`)") && contains(R"(\~\|)"));
  CHECK_THAT(read_file(fixture.scratch / "out/tables/results.csv"),
             contains(",'=1+1,") && contains("\"it's \"\"x\"\"\n@y\""));
  for (const char* figure :
       {"sweep-log-loss-title-touch-ran.svg", "rejection-title-touch-ran.svg"}) {
    std::istringstream svg(read_file(fixture.scratch / "out/figures" / figure));
    boost::property_tree::ptree tree;
    read_xml(svg, tree);
    for (const std::string& name : names) {
      CHECK_THAT(shown_text(tree), contains(printable(name)));
    }
  }
  for (const std::string& name : names) {
    CHECK(run_program({"sh", "-c", "printf %s " + shell_word(name)}, fixture.scratch / "").output ==
          name);
  }
}

}  // namespace gpclab::tests
