// However a table is saved, it is the same data.
#include <fmt/ranges.h>

#include <fmt/format.h>
#include <boost/locale/encoding_utf.hpp>

#include "support/mat_file.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

using Grid = std::vector<std::vector<std::string>>;

/// Random features, some of them zero, and a label.
Dataset random_table(RandomStream& random, std::vector<std::string> classes) {
  const Index rows = 12 + random.below(30);
  Matrix x = (random.normals(rows, 2 + random.below(3)) * 3e4).array().round() / 1e4;
  for (Index k = 0; k < x.size(); ++k) {
    x(k) = k % rows > 0 && std::abs(x(k)) < 1 ? 0 : x(k);
  }
  return {Inputs(x),
          {Vector::NullaryExpr(rows, [](Index i) { return static_cast<double>(i % 2); }),
           std::move(classes)},
          {"y"}};
}

Grid cells_of(const Dataset& data) {
  Grid grid{data.inputs.feature_names()};
  grid[0].emplace_back("y");
  for (Index i = 0; i < data.size(); ++i) {
    std::vector<std::string>& row = grid.emplace_back();
    for (const double value : Vector(data.inputs.features().row(i))) {
      row.push_back(fmt::format("{}", value));
    }
    row.push_back(data.targets.classes[data.targets.label(i)]);
  }
  return grid;
}

std::string encoded(const std::string& text, Index encoding) {
  std::string bytes;
  for (const char16_t unit :
       boost::locale::conv::utf_to_utf<char16_t>((encoding == 1 ? "" : "\xEF\xBB\xBF") + text)) {
    const auto low = static_cast<char>(unit % 256);
    const auto high = static_cast<char>(unit / 256);
    bytes += encoding == 1   ? std::string{low}
             : encoding == 2 ? std::string{low, high}
                             : std::string{high, low};
  }
  return encoding == 0 ? text : encoding == 4 ? "\xEF\xBB\xBF" + text : bytes;
}

/// With a random choice for each habit that people and programs have.
std::string delimited_text(Grid grid, RandomStream& random) {
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[random.below(std::ssize(choices))];
  };
  const auto sometimes = [&] { return random.below(3) == 0; };
  const std::string delimiter = pick({",", ", ", ";", "\t", " ", "   ", "|"});
  const std::string ending =
      (delimiter[0] != ' ' && sometimes() ? delimiter : "") + pick({"\n", "\r\n", "\r"});
  const std::string line_end = ending.substr(ending.find_first_of("\r\n"));
  const bool commas = delimiter[0] != ',' && delimiter[0] != ' ' && sometimes();
  const std::string quote = sometimes() ? "\"" : "";
  const bool header = !sometimes();
  const std::string index =
      header && delimiter[0] != ' ' ? pick({"none", "", "Unnamed: 0", "R"}) : "none";

  std::string text = pick({"", "", "# a comment, or two" + line_end + line_end,
                           header ? "Survey of 2024" + line_end : ""});
  for (std::size_t i = header ? 0 : 1; i < grid.size(); ++i) {
    if (index != "none" && (i > 0 || index != "R")) {
      grid[i].insert(grid[i].begin(), i > 0 ? std::to_string(i * 7 % 101) : index);
    }
    for (std::string& cell : grid[i]) {
      std::ranges::replace(cell, '.', commas ? ',' : '.');
      cell = fmt::format("{0}{1}{0}", quote, cell);
    }
    text += fmt::format("{}{}{}", fmt::join(grid[i], delimiter), index == "R" ? line_end : ending,
                        random.below(20) == 0 ? pick({"", "% a remark"}) + line_end : "");
  }
  return encoded(text, random.below(5));
}

std::string arff_text(const Grid& grid, bool sparse) {
  std::string text = "% a comment\n@RELATION 'a table'\n\n";
  for (const std::string& name : std::span(grid[0]).first(grid[0].size() - 1)) {
    text += fmt::format("@attribute '{}'\tREAL\n", name);
  }
  text += fmt::format("@attribute y{{ {}, '{}' }}\n@data\n", grid[1].back(), grid[2].back());
  for (const auto& row : std::span(grid).subspan(1)) {
    std::vector<std::string> pairs;
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (row[j] != "0" && (j + 1 < row.size() || row[j] != grid[1].back())) {
        pairs.push_back(fmt::format("{} {}", j, row[j]));
      }
    }
    text += sparse ? fmt::format("{{{}}}\n", fmt::join(pairs, ", "))
                   : fmt::format("{}\n", fmt::join(row, ","));
  }
  return text;
}

std::string libsvm_text(const Grid& grid, std::size_t first_index) {
  std::string text;
  for (const auto& row : std::span(grid).subspan(1)) {
    text += row.back();
    for (std::size_t j = 0; j + 1 < row.size(); ++j) {
      text += row[j] != "0" ? fmt::format(" {}:{}", j + first_index, row[j]) : "";
    }
    text += " # a remark\n";
  }
  return text;
}

/// As a training file, and as a test file for itself.
void check_same(const std::filesystem::path& file, const Dataset& clean,
                const ReadOptions& options = {}) {
  const Dataset data = read_dataset(file, options);
  CHECK(data.targets.classes == clean.targets.classes);
  CHECK(distance(data.inputs.features(), clean.inputs.features()) == 0);
  CHECK(log_evidence(fit_fixed("inference: laplace", data)) ==
        log_evidence(fit_fixed("inference: laplace", clean)));
  CHECK(distance(read_test_set(file, data, options.form).inputs.features(),
                 clean.inputs.features()) == 0);
}

}  // namespace

TEST_CASE("Delimited text in any ordinary form gives the evidence of the clean table") {
  Scratch scratch;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    RandomStream random(seed);
    const Dataset clean =
        random_table(random, seed % 2 == 0 ? std::vector<std::string>{"größer", "kleiner"}
                                           : std::vector<std::string>{"-1", "1"});
    const std::string text = delimited_text(cells_of(clean), random);
    INFO("seed " << seed << ":\n" << text.substr(0, 300));
    const auto file =
        seed % 5 == 0 ? write_gzip(scratch / "data.gz", text) : scratch.write("data.txt", text);
    CHECK_NOTHROW(check_same(file, clean));
  }
}

TEST_CASE("ARFF and LIBSVM and MATLAB files give the evidence of the clean table") {
  Scratch scratch;
  RandomStream random(GENERATE(1, 2, 3));
  const Dataset clean = random_table(random, {"-1", "1"});
  const Grid grid = cells_of(clean);
  for (const bool other : {false, true}) {
    check_same(scratch.write("data.arff", arff_text(grid, other)), clean);
    check_same(write_gzip(scratch / "data.svm.gz", libsvm_text(grid, other ? 0 : 1)), clean);
  }

  const auto file = scratch / "data.mat";
  const Matrix x = clean.inputs.features();
  const Matrix y = 2 * clean.targets.values.array() - 1;
  write_mat(file, {{"table", (Matrix(x.rows(), x.cols() + 1) << x, y).finished()}});
  check_same(file, clean);
  write_mat(file, {{"answers", y}, {"patterns", x.transpose()}, {"version", Matrix{{2}}}});
  check_same(file, clean);
  for (const mat_ft version : {MAT_FT_MAT4, MAT_FT_MAT5, MAT_FT_MAT73}) {
    {
      MatFile mat(file, version);
      mat.add_sparse("X", x);
      mat.add("y", y.transpose());
      mat.add("other", x);
    }
    check_same(file, clean, {.form = {.variables = {"X", "y"}}});
    CHECK_THROWS_WITH(read_dataset(file), contains("other (") && contains("option 'variables'"));
    const std::string whole = read_file(file);
    CHECK_THROWS_AS(read_dataset(scratch.write("cut.mat", whole.substr(0, whole.size() - 20)),
                                 {.form = {.variables = {"other", "y"}}}),
                    InputError);
  }
}

TEST_CASE("A MATLAB file that is cut within a named array is refused, compressed or not") {
  const mat_ft version = GENERATE(MAT_FT_MAT4, MAT_FT_MAT5, MAT_FT_MAT73);
  const matio_compression compression = GENERATE(MAT_COMPRESSION_NONE, MAT_COMPRESSION_ZLIB);
  Scratch scratch;
  {
    MatFile mat(scratch / "whole.mat", version, compression);
    mat.add("X", RandomStream(1).normals(200, 2));
    mat.add("y", RandomStream(2).normals(200, 1));
  }
  const std::string whole = read_file(scratch / "whole.mat");
  for (const std::size_t lost : {16, 800}) {
    CAPTURE(version, compression, lost);
    CHECK_THROWS_AS(read_dataset(scratch.write("cut.mat", whole.substr(0, whole.size() - lost)),
                                 {.form = {.variables = {"X", "y"}}}),
                    InputError);
  }
}

TEST_CASE("Labels may be strings in a MATLAB file and categories are declared in ARFF") {
  Scratch scratch;
  {
    MatFile mat(scratch / "data.mat");
    mat.add("meas", Matrix{{1, 2}, {3, 4}, {5, 6}});
    mat.add_strings("species", {"a \"b\"", "c,d", "c,d"});
  }
  CHECK(read_dataset(scratch / "data.mat").targets.classes ==
        std::vector<std::string>{"a \"b\"", "c,d"});
  const Dataset data = read_dataset(scratch.write("d.arff",
                                                  "@relation r\n@attribute doors {2,4}\n@attribute "
                                                  "y {0.5,1.5,2.5}\n@data\n2,0.5\n4,1.5\n4,2.5\n"));
  CHECK(data.inputs.text(0)[1] == "4");
  CHECK(data.targets.class_count() == 3);
}

TEST_CASE("Headers and matrices are read as R and pandas and NumPy write them") {
  Scratch scratch;
  const Matrix expected{{1.5, 0.25}, {0.25, 2}};
  for (const char* text : {"1.5 0.25\n0.25 2\n", ",0,1\n0,1.5,0.25\n1,0.25,2\n",
                           "\"a\" \"b\"\n\"a\" 1.5 0.25\n\"b\" 0.25 2\n",
                           "# a b\n1.5e0 2.5e-1\n0.25 2\n", "a;b\n1,5;0,25\n0,25;2\n"}) {
    INFO(text);
    CHECK(distance(read_matrix_file(scratch.write("m.csv", text)), expected) == 0);
  }
  for (const char* text : {"# a b y\n1.5 0.25 1\n0.25 2 0\n", "0,1,y\n1.5,0.25,1\n0.25,2,0\n",
                           "Title,,\nBy:,someone,\n,,\na,b,y\n1.5,0.25,1\n0.25,2,0\n",
                           "sep=;\na;b;y\n1.5;0.25;1\n0.25;2;0\n"}) {
    INFO(text);
    const Dataset data = read_dataset(scratch.write("d.csv", text), {.targets = {"y"}});
    CHECK(distance(data.inputs.features(), expected) == 0);
  }
}

TEST_CASE("A study file may have a byte-order mark and any line ends") {
  Scratch scratch;
  const std::string yaml = "# é\ndatasets:\n  größe: a.csv\ndescription: |\n  two\n  lines\n";
  std::string windows;
  for (const char letter : yaml) {
    windows.append(letter == '\n' ? "\r" : "") += letter;
  }
  for (Index encoding = 0; encoding < 5; ++encoding) {
    CHECK(Config::load(scratch.write("s.yaml", encoded(windows, encoding))).json() ==
          Config::parse(yaml).json());
  }
}

}  // namespace gpclab::tests
