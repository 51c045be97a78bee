// What changes when a table is long or has very many categories: encoding, storing and maps.
#include "gpclab/model/preprocessor.hpp"
#include "gpclab/report/report.hpp"
#include "gpclab/study/data_files.hpp"
#include "model/categories.hpp"
#include "report/figures/plan.hpp"
#include "report/model/held_out.hpp"
#include "study/store/json_parser.hpp"
#include "support/study_fixture.hpp"

namespace gpclab::tests {
namespace {

/// Of 100 shops, the first 16 have ten rows and the others three. Odd shops have the label yes.
std::string shop_table() {
  std::string text = "shop,y\n";
  for (int shop = 0; shop < 100; ++shop) {
    for (int copy = 0; copy < (shop < 16 ? 10 : 3); ++copy) {
      text += fmt::format("s{},{}\n", shop, shop % 2 == 1 ? "yes" : "no");
    }
  }
  return text;
}

/// Rows lie on a grid over longitudes 0 to 9 and latitudes 55 to 65, with none between longitudes 3
/// and 7. The label is yes in the north. The latitude comes before the longitude.
std::string place_table() {
  std::string text = "height,lat,soil,lon,y\n";
  for (int k = 0; const int lon : {0, 1, 2, 3, 7, 8, 9}) {
    for (int lat = 55; lat <= 65; lat += 2, ++k) {
      text += fmt::format("{},{},{},{},{}\n", k % 5, lat, k % 3 == 0 ? "sand" : "clay", lon,
                          lat > 60 ? "yes" : "no");
    }
  }
  return text;
}

constexpr const char* kSphereModel =
    "{tune: none, kernel: {type: sphere, kernel: {type: matern, variance: 4, lengthscale: 150}}}";

}  // namespace

TEST_CASE("Indicators give way to codes only beyond a billion numbers or at the user's limit") {
  Dataset data{Inputs(Matrix(1'000'000, 0))};
  CHECK(max_categories_of(data) == 1000);
  data.origin = std::make_shared<const Origin>(Origin{.max_categories = 5000});
  CHECK(max_categories_of(data) == 5000);

  Scratch scratch;
  const auto file = scratch.write("shops.csv", shop_table());
  for (const Index limit : {0, 100}) {
    const Dataset train = read_dataset(file, {.max_categories = limit});
    CHECK(Preprocessor(train, false).prepare(train, {}).inputs.dimension() == 100);
  }
}

TEST_CASE("The commonest categories keep indicators and the rest get codes that tell them apart") {
  Scratch scratch;
  const Dataset train =
      read_dataset(scratch.write("shops.csv", shop_table()), {.max_categories = 99});
  std::string warnings;
  const Context context{.on_warning = [&](const std::string& message) { warnings += message; }};
  const Preprocessor preprocessor(train, false);
  const Inputs encoded = preprocessor.prepare(train, context).inputs;
  CHECK_THAT(warnings, contains("'shop' has 100 categories") && contains("'max_categories'"));
  REQUIRE(encoded.dimension() == 32);
  CHECK(encoded.feature_names()[2] == "shop=s10");
  CHECK(encoded.feature_names()[31] == "shop=(code 16)");
  const MatrixView x = encoded.features();
  CHECK(distance(x.leftCols(16).colwise().sum(), Matrix::Constant(1, 16, 10)) == 0);
  CHECK(x.topRightCorner(160, 16).isZero(0));

  // Indicators of two categories lie at the square distance 2.
  double total = 0;
  for (Index row = 160; row < train.size(); row += 3) {
    CHECK(x.row(row) == x.row(row + 2));
    total += (x.bottomRows(252).rowwise() - x.row(row)).squaredNorm();
  }
  CHECK_THAT(total / (84 * 249), WithinAbs(2, 0.2));

  const Inputs others({Matrix(2, 0), {}, {{"shop", {"s99", "new"}}}});
  const Matrix found = preprocessor(others, context).features();
  CHECK(found.row(0) == x.bottomRows(1));
  CHECK(distance(found.row(1), x.colwise().mean()) < 1e-15);
  CHECK_THAT(warnings, contains("count as missing: new"));
}

TEST_CASE("A model learns coded categories, is saved with its limit, and a study hashes it") {
  StudyFixture fixture;
  const auto file = fixture.scratch.write("shops.csv", shop_table());
  const Sample sample =
      read_data_files(Config::parse("{file: shops.csv, max_categories: 32}"), file.parent_path());
  const Context quiet = Context().quiet();
  const FitResult fit =
      fit_model(Config::parse("nearest_neighbour"), sample, registry(), {}, quiet);
  const Prediction before = fit.model.value().predict(sample.train.inputs, quiet);
  CHECK(before.labels == sample.train.targets.values);

  fit.model->save(fixture.scratch / "model");
  // A reader of the first format would give every category an indicator.
  CHECK(read_file(fixture.scratch / "model").starts_with("gpclab model 2 "));
  const FittedModel loaded = FittedModel::load(fixture.scratch / "model", registry(), quiet);
  const Inputs unknown({Matrix(1, 0), {}, {{"shop", {"new"}}}});
  CHECK(loaded.predict(unknown, quiet).confidence == fit.model->predict(unknown, quiet).confidence);

  const auto key = [&](const char* more) {
    return fixture
        .plan(fmt::format("{{datasets: {{d: {{file: shops.csv{}}}}}, methods: {{m: svm}}}}", more))
        .jobs[0]
        .keys[0];
  };
  CHECK(key("") != key(", max_categories: 32"));
}

TEST_CASE("The parser of records packs their matrices and agrees with the library's on the rest") {
  const std::string text = R"({"a":[[1,2],{"b":null,"c":-3}],"d":{"prediction":{"e":[[0.1]]}},)"
                           R"("test_targets":[[1,2.5,-3],["-inf",5,1e-300]],"train_targets":[]})";
  CHECK(parse_json(text) == Json::parse(text));
  const Json record = parse_record_json(text);
  CHECK(record.at("d") == Json::parse(text).at("d"));
  CHECK(unpack_matrix(record.at("test_targets")) == Matrix{{1, 2.5, -3}, {-HUGE_VAL, 5, 1e-300}});
  CHECK(unpack_matrix(record.at("train_targets")).size() == 0);
  for (const char* matrix : {"[[1],[2,3]]", "[[1,2],[3]]", "[1]", "[[[1]]]", "[[null]]", "[[{}]]",
                             "[[\"x\"]]", "[[1]"}) {
    CAPTURE(matrix);
    CHECK_THROWS(parse_record_json(fmt::format(R"({{"test_targets":{}}})", matrix)));
  }
  CHECK_THROWS_WITH(parse_json(std::string(300, '[')), contains("nested too deeply"));
}

TEST_CASE("A study maps a model on the sphere, which is least sure where it has no rows") {
  StudyFixture fixture;
  fixture.scratch.write("places.csv", place_table());
  const std::string study =
      fmt::format("datasets: {{d: {{file: places.csv, test: places.csv}}}}\nmethods: {{m: {}}}\n",
                  kSphereModel);
  const Results results = fixture.run(study);
  const FigurePlan plan =
      plan_figures(fixture.plan(study), results, ResultFolder(fixture.scratch / "out"));
  const auto figure = [&](const char* title) -> const Figure& {
    const auto found = std::ranges::find(plan.figures, title, &PlannedFigure::name);
    REQUIRE(found != plan.figures.end());
    return found->figure;
  };
  const Figure& map = figure("map-d-m");
  CHECK(map.x.label == "lon");
  CHECK_THAT(map.unit_ratio, WithinAbs(2, 1e-12));  // The middle latitude is 60 degrees.
  CHECK_THAT(map.caption, contains("probability of yes") && contains("held at its median"));

  // The same model, fitted by itself, predicts the same at every point.
  const Matrix& shades = map.layers.at(0).data;
  const Matrix& deviations = figure("map-d-m-uncertainty").layers.at(0).data;
  Matrix points = Matrix::Zero(shades.rows(), 3);
  points.rightCols(2) << shades.col(1), shades.col(0);
  const Context quiet = Context().quiet();
  const Prediction direct =
      fit_model(Config::parse(kSphereModel), {read_dataset(fixture.scratch / "places.csv")},
                registry(), {}, quiet)
          .model.value()
          .predict(Inputs({points,
                           {"height", "lat", "lon"},
                           {{"soil", std::vector<std::string>(points.rows(), "clay")}}}),
                   quiet);
  CHECK(distance(shades.col(2), direct.probabilities().col(1)) < 1e-6);
  CHECK(distance(deviations.col(2), direct.latent_variance.cwiseSqrt()) < 1e-6);
  Index least_sure = 0;
  deviations.col(2).maxCoeff(&least_sure);
  CHECK_THAT(deviations(least_sure, 0), WithinAbs(5, 0.5));
}

TEST_CASE("A map whose columns are unknown is refused before any work") {
  StudyFixture fixture;
  fixture.scratch.write("places.csv", place_table());
  const auto plan = [&](const char* figure) {
    return fixture.plan(fmt::format(
        "datasets: {{d: places.csv}}\nmethods: {{m: gp}}\nreport: {{figures: [{}]}}", figure));
  };
  CHECK(plan("{type: map, columns: [lon, lat]}").jobs[0].grids.size() == 1);
  CHECK_THROWS_WITH(plan("map"), contains("s.yaml:3") && contains("needs the 'columns'"));
  CHECK_THROWS_WITH(plan("{type: map, columns: [lon, soil]}"), contains("numeric feature 'soil'"));
  CHECK_THROWS_WITH(plan("{type: map, columns: lon}"), contains("two columns"));
}

TEST_CASE("The page of a model on the sphere has its map and the map's uncertainty") {
  Scratch scratch;
  const Context quiet = Context().quiet();
  const Dataset train = read_dataset(scratch.write("places.csv", place_table()));
  write_model_report(fit_model(Config::parse(kSphereModel), {train}, registry(), {}, quiet),
                     registry(), scratch / "page.html", quiet);
  CHECK_THAT(read_file(scratch / "page.html"), contains("<h2>The map</h2>") &&
                                                   contains("<h3>lon and lat</h3>") &&
                                                   contains("<h3>lon and lat, uncertainty</h3>"));
}

TEST_CASE(
    "A cell stores a sample of very many training rows, and figures give each its own label") {
  StudyFixture fixture;
  std::string text = "a,b,y\n";
  for (RandomStream random(1); text.size() < 400'000;) {
    const double a = random.uniform();
    text += fmt::format("{:.4f},{:.4f},{}\n", a, random.uniform(), a < 0.5 ? 0 : 1);
  }
  fixture.scratch.write("train.csv", text);
  fixture.scratch.write("test.csv", "a,b,y\n0.1,0.1,0\n0.9,0.9,1\n");
  const std::string study =
      "datasets: {d: {file: train.csv, test: test.csv}}\nmethods: {m: gaussian_classifier}\n"
      "report: {automatic: false, figures: [predictive]}";
  const Results results = fixture.run(study);
  const ResultFolder folder(fixture.scratch / "out");
  const Record record = folder.load(results.series[0].keys[0]).value();
  CHECK(record.trial.train.size() == 25'000);
  CHECK(record.grids.begin()->second.train.rows() == 20'000);
  const Figure figure = plan_figures(fixture.plan(study), results, folder).figures.at(0).figure;
  CHECK(figure.layers.at(0).data.col(0).maxCoeff() <= 0.5);
  CHECK(figure.layers.at(1).data.col(0).minCoeff() >= 0.5);
}

TEST_CASE("The page of very many rows tests a sample of them, and says so") {
  const Matrix x = RandomStream(1).normals(60'000, 2);
  const Dataset train{Inputs(x), {(x.col(0).array() > 0).cast<double>(), {"no", "yes"}}};
  const FitResult fit = fit_model(Config::parse("gaussian_classifier"), {train}, registry());
  std::string warnings;
  const Context context{.on_warning = [&](const std::string& message) { warnings += message; }};
  const FittedModel::State& state = fit.model.value().state();
  const auto held_out = explanation::hold_out(state, explanation::Work::of(state, {}), context);
  CHECK(warnings == "the scores rest on 1 of 5 folds, with 10000 rows");
  CHECK(held_out.rows.inputs.ids().back() > 59'000);
  CHECK(explanation::Losses(held_out.rows.targets, held_out.prediction).values.mean() < 0.2);
}

TEST_CASE("Many copies of some rows give the Gaussian classifier of those rows") {
  const Dataset few = two_classes(50, 3);
  std::vector<Index> copies(70'000);
  std::ranges::generate(copies, [row = 0]() mutable { return row++ % 50; });
  const auto predicted = [&](const Dataset& train) {
    return fit_method("gaussian_classifier", train, &few).trial.prediction.log_probabilities;
  };
  CHECK(distance(predicted(few.select(copies)), predicted(few)) < 1e-9);
}

}  // namespace gpclab::tests
