// Columns that are empty, nearly constant or of very many categories, and files with a tail.
#include <fstream>

#include "data/cases.hpp"
#include "gpclab/model/preprocessor.hpp"
#include "study/fit/model_file.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

std::filesystem::path nearly_constant(const char* ending) {
  return source_path("tests/reference/hard-inputs/nearly-constant") += ending;
}

}  // namespace

TEST_CASE("A column that varies only by rounding gives the results of a constant one") {
  const Dataset train = read_dataset(nearly_constant(".csv"));
  const Dataset test = read_test_set(nearly_constant("-test.csv"), train);
  Matrix features = train.inputs.features();
  features.col(1).setConstant(0.3);
  const Dataset clean{train.inputs.with_features(features), train.targets};
  for (const char* method :
       {"gp", "{type: gp, kernel: {ard: true}, standardize: false, tune: none}",
        "{type: gp, kernel: basis_functions, standardize: false, tune: none}",
        "{type: gaussian_classifier, standardize: false}", "svm"}) {
    const Record record = fit_method(method, train, &test);
    CHECK(distance(record.trial.prediction.probabilities(),
                   fit_method(method, clean, &test).trial.prediction.probabilities()) < 1e-12);
    CHECK_THAT(all_warnings(record), contains("count as constant: x1"));
  }
  const Matrix p = fit_method("gp", train, &test).trial.prediction.probabilities();
  CHECK_THAT(p(1, 1), WithinAbs(0.987, 0.002));
  CHECK_THAT(p(2, 1), WithinAbs(0.012, 0.002));
}

TEST_CASE("Rounding is no spread in targets and imputed cells, but a small true spread is") {
  constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
  const Matrix x{{0.1, 1e15, 1e-20, 1e9},
                 {0.1, 1e15 + 1, 2e-20, 1e9 + 1e-3},
                 {0.1, 1e15, 1e-20, 1e9},
                 {kMissing, 1e15 + 1, 2e-20, 1e9 + 1e-3}};
  const Dataset data{Inputs(x), {Eigen::Vector4d(0.3, 0.1 + 0.2, 0.3, 0.3)}};
  const Preprocessor preprocessor(data, true);
  const Dataset prepared = preprocessor.prepare(data, Context().quiet());
  CHECK(distance(prepared.inputs.features().row(3), Eigen::RowVector4d(0, 1, 1, 1)) < 1e-3);
  CHECK(prepared.targets.values.isZero(0));
  CHECK(preprocessor.target_units()[0] == 1);
  CHECK(column_moments(data.targets.values).sd[0] == 0);
}

TEST_CASE("A model of 0.1.0 with a nearly constant column keeps its numbers and says so") {
  std::string warnings;
  const Context context{.on_warning = [&](const std::string& message) { warnings += message; }};
  const auto old =
      FittedModel::load(source_path("tests/fixtures/models-0.1.0/nearly-constant-wrapped.model"),
                        registry(), context);
  CHECK_THAT(warnings, contains("fit it again: x1") && !contains("does not predict"));
  const Dataset test = read_test_set(nearly_constant("-test.csv"), old.train());
  CHECK(distance(old.predict(test.inputs, context).probabilities().col(1),
                 Eigen::Vector4d(0.9660874017779376, 0.5091481834664956, 0.5091481834664956,
                                 0.6557094416629972)) < 1e-9);
}

TEST_CASE("An empty column is left out, and one with a late value is not") {
  Scratch scratch;
  const auto file = scratch.write("d", "a,gap,y,Unnamed: 3\n1,,p,\n2,,q,\n");
  const Dataset data = read_dataset(file);
  CHECK(data.inputs.feature_names() == std::vector<std::string>{"a"});
  CHECK(data.target_names == std::vector<std::string>{"y"});
  CHECK_THAT(data.origin->notices.at(1), contains("'Unnamed: 3', which is empty"));
  CHECK(read_test_set(scratch.write("t", "5,,q,\n6,,p,\n"), data).targets.label(0) == 1);
  CHECK(read_dataset(file, {.missing = Missing::impute}).inputs.dimension() == 2);
  CHECK_THROWS_WITH(read_dataset(file, {.targets = {"4"}}), contains("the value is missing"));

  CHECK_THROWS_WITH(read_dataset(scratch.write("d", "a,b,y\n1,p,\n2,q,\n")),
                    contains("the value is missing"));

  std::string text = "a,b,y\n";
  for (int row = 0; row < 1500; ++row) {
    text += "1,2,\n";
  }
  const Dataset late =
      read_dataset(scratch.write("d", text + "1,2,p\n3,4,q\n"), {.missing = Missing::drop});
  CHECK(late.targets.classes == std::vector<std::string>{"p", "q"});
}

TEST_CASE("What follows the data of a gzip file is read if it is gzip, and else refused") {
  Scratch scratch;
  const auto with_tail = [&](const std::string& tail) {
    const auto file = write_gzip(scratch / "d.gz", "1.5,p\n2.5,q\n", 2);
    std::ofstream(file, std::ios::app) << tail;
    return read_dataset(file);
  };
  CHECK(with_tail("").size() == 4);
  CHECK(with_tail(std::string(100'000, '\0') + "\n").size() == 4);
  for (const std::string& tail : {std::string("3.5,p\n"), std::string(100'000, '\0') + "3"}) {
    CHECK_THROWS_WITH(with_tail(tail), contains("d.gz: bytes that are not compressed follow"));
  }
}

TEST_CASE("Indicators that memory cannot hold are refused before they are made") {
  const auto cities = [](Index rows) {
    Inputs::TextColumn column{"city", {}};
    for (Index row = 0; row < rows; ++row) {
      column.values.push_back(fmt::format("c{}", row % 100));
    }
    return Dataset{Inputs({Matrix(rows, 0), {}, {column}}), {Matrix::Zero(rows, 1), {"p", "q"}}};
  };
  const MemoryLimit limit(1e6);
  // 2000 x 100 numbers take 1.6 MB.
  const auto refusal =
      contains("1.6 MB of memory, and there is 1 MB; the column 'city' has 100 categories");
  CHECK_THROWS_WITH(make<Estimator>("gp")->check(cities(2000)), refusal);
  CHECK_THROWS_WITH(make<Estimator>("perceptron")->check(cities(2000)), refusal);
  CHECK_NOTHROW(make<Estimator>("{type: gp, kernel: sets}")->check(cities(2000)));
  const Preprocessor preprocessor(cities(200), true);
  CHECK(preprocessor(cities(1000).inputs, {}).dimension() == 100);
  CHECK_THROWS_WITH(preprocessor(cities(2000).inputs, {}), refusal);

  // The indicators of these test rows would take 8 MB together.
  Dataset train = cities(200);
  train.targets.values.topRows(130).setOnes();
  const Dataset test = cities(10'000);
  const auto predicted = [&](double bytes) {
    const MemoryLimit own(bytes);
    return fit_method("{type: bayesian_linear, tune: none}", train, &test)
        .trial.prediction.log_probabilities;
  };
  CHECK(distance(predicted(4e6), predicted(1e9)) == 0);
}

TEST_CASE("Text and matrices count towards the memory of reading") {
  Scratch scratch;
  const std::string row = std::string(600, 'a') + ",p\n";
  const auto text = scratch.write("text", "word,y\n" + row + row + row);
  const auto matrix = scratch.write("matrix", "1,0,0\n0,1,0\n0,0,1\n");
  {
    const MemoryLimit limit(1000);
    CHECK_THROWS_WITH(read_dataset(text), contains("text:3: the rows up to here fill all"));
  }
  const MemoryLimit limit(90);
  CHECK_THROWS_WITH(read_matrix_file(matrix), contains("matrix:2: the rows up to here fill all"));
}

}  // namespace gpclab::tests
