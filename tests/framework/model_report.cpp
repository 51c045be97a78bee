// The page that explains a model: its statistics, and its text for each kind of fit.
#include "data/dates.hpp"
#include "gpclab/base/parallel.hpp"
#include "gpclab/report/report.hpp"
#include "report/model/calendar.hpp"
#include "report/model/response.hpp"
#include "report/model/sections.hpp"
#include "support/made_targets.hpp"

namespace gpclab::tests {
namespace {

namespace ex = explanation;

FitResult fit_to_explain(const std::string& estimator, const Dataset& train) {
  FitResult fit = fit_model(Config::parse(estimator), {train}, registry(), {}, Context().quiet());
  REQUIRE(fit.error.empty());
  return fit;
}

ex::HeldOut held_out_of(const FitResult& fit) {
  const FittedModel::State& state = fit.model.value().state();
  return ex::hold_out(state, ex::Work::of(state, {}), {});
}

struct ModelPage {
  ModelPage(const std::string& estimator, const Dataset& train) {
    const Scratch scratch;
    write_model_report(
        fit_to_explain(estimator, train), registry(), scratch / "page.html",
        {.on_warning = [&](const std::string& message) { warnings += message + "\n"; }});
    html = read_file(scratch / "page.html");
  }

  [[nodiscard]] long count(const std::string& part) const {
    long found = 0;
    for (std::size_t at = 0; (at = html.find(part, at)) != std::string::npos; ++at) {
      ++found;
    }
    return found;
  }

  std::string html;
  std::string warnings;
};

/// y = 2 x1 + x2 + noise of variance 1, and any further features play no part.
Dataset linear_rows(Index rows, Index features, std::uint64_t seed = 1) {
  RandomStream random(seed);
  const Matrix x = random.normals(rows, features);
  return {Inputs(x), {2 * x.col(0) + x.col(1) + random.normals(rows, 1)}, {"y"}};
}

constexpr const char* kLinearModel =
    "{tune: none, standardize: false, kernel: {type: linear, variance: 4}, likelihood: {type: "
    "gaussian, noise_variance: 1}}";

}  // namespace

// Shuffling a standard normal feature with the coefficient β raises the true model's log loss by
// β².
TEST_CASE("An importance lies within 1.645 standard errors of the truth nine times in ten") {
  const double budget = GENERATE(1, 10);
  const Index group_size = GENERATE(1, 3);
  CAPTURE(budget, group_size);
  constexpr Index kRepeats = 300;
  Index covered = 0;
  for (Index seed = 0; seed < kRepeats; ++seed) {
    std::vector<Index> copies;
    for (Index i = 0; i < 150 * group_size; ++i) {
      copies.push_back(i / group_size);
    }
    Dataset rows = linear_rows(150, 4, seed).select(copies);
    rows.targets.groups = group_size > 1 ? copies : std::vector<Index>();
    const auto predict = [](const Inputs& x) {
      return Prediction{.mean = 2 * x.features().col(0) + x.features().col(1),
                        .variance = Vector::Ones(x.size())};
    };
    const auto found = ex::importances_of({ex::features_of(rows)[0]},
                                          {rows, predict(rows.inputs), predict, 1, "", ""}, budget,
                                          {RandomStream(seed).fork("page")});
    const Average& rise = found.columns.at(0).rise;
    covered += std::abs(rise.mean - 4) < 1.645 * rise.std_error.value() ? 1 : 0;
  }
  // The count has a standard deviation of 5.2.
  CHECK(std::abs(covered - 270) <= 16);
}

TEST_CASE("Importance finds the columns of a linear model, and bounds its work on many") {
  const FitResult fit = fit_to_explain(kLinearModel, linear_rows(300, 12));
  const ex::HeldOut held_out = held_out_of(fit);
  std::string warning;
  const auto found =
      ex::importances_of(ex::features_of(fit.train), held_out, 1.8 * held_out.operations,
                         {.on_warning = [&](const std::string& message) { warning = message; }});
  REQUIRE(found.columns.size() == 5);
  CHECK_THAT(warning, contains("5 of 12 columns"));
  for (const auto& [k, name, truth] : {std::tuple(0, "x1", 4.0), std::tuple(1, "x2", 1.0)}) {
    CHECK(found.columns[k].feature.name == name);
    CHECK(std::abs(found.columns[k].rise.mean - truth) <
          3 * found.columns[k].rise.std_error.value());
  }
  CHECK(found.columns[2].rise.mean < 0.1);
}

TEST_CASE("Rows of weight 0 play no part in an importance") {
  Dataset rows = linear_rows(60, 2);
  rows.targets.weights = Vector::Ones(60);
  rows.targets.weights.tail(20).setZero();
  const auto importance = [&] {
    const FitResult fit = fit_to_explain(kLinearModel, rows);
    return ex::importances_of(ex::features_of(rows), held_out_of(fit), 0, {}).columns.at(0).rise;
  };
  const Average before = importance();
  Matrix x = rows.inputs.features();
  x.bottomRows(20).array() += 50;
  rows.inputs = Inputs(x);
  rows.targets.values.bottomRows(20).array() -= 50;
  CHECK(before.count == 40);
  CHECK_THAT(importance().mean, WithinRel(before.mean, 1e-9));
}

TEST_CASE("Groups are held out whole, so copies of a row do not flatter the scores") {
  std::vector<Index> twice(80);
  std::ranges::generate(twice, [i = Index{0}]() mutable { return i++ / 2; });
  RandomStream random(3);
  Dataset noise =
      Dataset{Inputs(random.normals(40, 5)), {random.normals(40, 1)}, {"y"}}.select(twice);
  const auto squared_error = [&] {
    const FitResult fit = fit_to_explain(
        "{tune: none, kernel: {type: matern, lengthscale: 1, variance: 1}, likelihood: {type: "
        "gaussian, noise_variance: 0.01}}",
        noise);
    const ex::HeldOut held_out = held_out_of(fit);
    CHECK(held_out.rows.size() == 80);
    return (held_out.prediction.mean - held_out.rows.targets.values).squaredNorm() / 80;
  };
  CHECK(squared_error() < 0.01);
  noise.targets.groups = twice;
  CHECK(squared_error() > 0.5);
}

TEST_CASE("The band of an effect is the credible interval of the mean at the median row") {
  const FitResult fit = fit_to_explain(kLinearModel, linear_rows(21, 2));
  const ex::TypicalRow typical(fit.model.value().state());
  Inputs::Columns varied = typical.copies(3);
  CHECK((fit.train.inputs.features().col(1).array() < varied.features(0, 1)).count() == 10);
  varied.features.col(0) << -2, 0.5, 3;
  const Prediction exact = fit.model->predict(Inputs(varied));
  const ex::Response response = typical.response(varied, 0.9, {});
  const Array sd = exact.latent_variance.cwiseSqrt();
  // From 2000 draws, such a quantile has an error of 0.047 standard deviations.
  CHECK((((response.upper - exact.mean).array() / sd) - 1.645).abs().maxCoeff() < 0.19);
  CHECK((((exact.mean - response.lower).array() / sd) - 1.645).abs().maxCoeff() < 0.19);
}

TEST_CASE("The transform of counts is uniform when they follow their prediction") {
  // Four rows have the counts of two fair coins, in their exact proportions.
  const Prediction coins{.cdf = Matrix{{0.25}, {0.75}, {0.75}, {1}},
                         .cdf_below = Matrix{{0}, {0.25}, {0.25}, {0.75}}};
  for (const double level : {0.0, 0.05, 0.25, 0.6, 0.95, 1.0}) {
    CHECK_THAT(ex::transform_below(coins, level).mean(), WithinAbs(level, 1e-15));
  }
}

TEST_CASE("Dates are written as they are read, and an axis of any length has a few") {
  for (const char* date : {"1969-12-31 23:59", "1970-01-01", "2024-02-29 13:45", "0987-06-05"}) {
    CHECK(ex::date_text(parse_date(date).value()) == date);
  }
  for (double span = 0.01; span < 2e5; span *= 1.7) {
    const auto ticks = ex::date_ticks(-400.3, span - 400.3);
    CAPTURE(span);
    CHECK((!ticks.empty() && ticks.size() <= 5));
    for (const auto& [days, label] : ticks) {
      CHECK((days >= -400.3 && days <= span - 400.3));
      CHECK_THAT(ex::date_text(days), contains(label));
    }
  }
}

TEST_CASE("A model of each kind of target gets a whole page") {
  const std::string likelihood =
      GENERATE("probit", "softmax", "ordinal", "poisson", "binomial", "student_t");
  CAPTURE(likelihood);
  Dataset train = targets_for(likelihood, 25);
  if (likelihood == "poisson") {
    train.targets.offsets = Vector::LinSpaced(25, -0.5, 0.5);
  }
  const ModelPage page("{tune: none, likelihood: " + likelihood + "}", train);
  CHECK(page.warnings.empty());
  CHECK(page.count("<img") == 2);
  for (const char* part :
       {"(leave-one-out)", "Bands and bars hold 90%", "class=\"bar\"", "class=\"surprises\""}) {
    CHECK(page.count(part) == 1);
  }
}

TEST_CASE("A model without leave-one-out estimates is explained by folds") {
  const std::string estimator =
      GENERATE("{type: svm}", "{type: one_vs_rest, estimator: {type: gp, tune: none}}",
               "{tune: none, inference: {type: variational, inducing: 5}}");
  CAPTURE(estimator);
  const ModelPage page(estimator, two_classes(40, 2));
  CHECK(page.count("cut into 5 folds") == 1);
  CHECK(page.count("class=\"bar\"") == 2);
  CHECK(page.count("<h2>Two columns together") == 1);
}

TEST_CASE("The summary says whether the model beats one that ignores the columns") {
  Dataset train = linear_rows(60, 2);
  CHECK(ModelPage(kLinearModel, train).count("it is clearly the better") == 1);
  train.targets.values = RandomStream(9).normals(60, 1);
  CHECK(ModelPage(kLinearModel, train).count("may be noise") == 1);
}

TEST_CASE("The page keeps a table's columns, lines and text as its user wrote them") {
  Scratch scratch;
  std::string csv = "<script>x</script>,`touch ran`%s,day,label\n";
  RandomStream random(2);
  for (int i = 0; i < 60; ++i) {
    const double x = i == 30 ? 2.5 : random.normal();
    csv += fmt::format("{},<i>{}%n,{},{}\n", i == 7 ? "" : std::to_string(x), i % 3,
                       ex::date_text(19000 + 9 * i), x > 0 && i != 30 ? "<b>&" : "no");
  }
  const Dataset train = read_dataset(scratch.write("table.csv", csv), {.missing = Missing::impute});
  const std::string model = "{tune: none, kernel: {type: linear, variance: 4}}";
  const ModelPage page(model, train);
  CHECK(page.warnings.empty());
  CHECK(page.count("class=\"bar\"") == 3);
  CHECK(page.count("<img") == 6);
  CHECK(page.count("<script") + page.count("<i>") + page.count("<b>&") == 0);
  CHECK_THAT(page.html, contains("<div class=\"bars\">\n<span>&lt;script&gt;x"));
  CHECK_THAT(page.html, contains("main columns</th></tr>\n<tr><td>32</td><td>no</td>"));
  CHECK_THAT(page.html, contains("<td>2022-01-08</td>"));
  with_threads(1, [&] { CHECK(ModelPage(model, train).html == page.html); });

  const std::string path = std::getenv("PATH");
  setenv("PATH", (scratch / "empty").c_str(), 1);
  const ModelPage plain(model, train);
  setenv("PATH", path.c_str(), 1);
  CHECK_THAT(plain.warnings, contains("gnuplot is not installed"));
  CHECK(plain.count("<img") + plain.count("The numbers") == 0);
  CHECK(plain.count("<table") == page.count("<table"));
}

}  // namespace gpclab::tests
