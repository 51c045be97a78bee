#include <zlib.h>

#include <fstream>
#include <sstream>

#include "base/files.hpp"
#include "data/csv.hpp"
#include "gpclab/model/preprocessor.hpp"
#include "support/support.hpp"

namespace gpclab::tests {

TEST_CASE("Ordinary forms of a CSV file read alike") {
  const std::string form = GENERATE("a,b,y\n1.5,-2,10\n3,4e1,9\n", "a,b,y\r\n1.5,-2,10\r\n3,4e1,9",
                                    "\xEF\xBB\xBF\"a\",\"b\",\"y\"\r1.5,-2,10\r3,40,9\r",
                                    "\na, b ,y\n\n +1.5 ,\"-2\",10.0\n,,\n3,40,+9\n\n");
  Scratch scratch;
  const Dataset data = read_dataset(scratch.write("data.csv", form));
  CHECK(distance(data.inputs.features(), Matrix{{1.5, -2}, {3, 40}}) == 0);
  CHECK(data.inputs.feature_names() == std::vector<std::string>{"a", "b"});
  CHECK(data.targets.classes == std::vector<std::string>{"9", "10"});
  CHECK(distance(data.targets.values, Eigen::Vector2d(1, 0)) == 0);
}

TEST_CASE("A gzip file is read unless it is cut short") {
  Scratch scratch;
  const auto plain = source_path("experiments/data/crabs.csv");
  gzFile file = gzopen((scratch / "crabs.csv.gz").c_str(), "wb");
  gzputs(file, read_file(plain).c_str());
  gzclose(file);
  CHECK(distance(read_dataset(scratch / "crabs.csv.gz").inputs.features(),
                 read_dataset(plain).inputs.features()) == 0);
  const std::string bytes = [&] {
    std::ifstream stream(scratch / "crabs.csv.gz", std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(stream), {});
  }();
  CHECK_THROWS_WITH(read_dataset(scratch.write("cut.csv.gz", bytes.substr(0, bytes.size() - 4))),
                    contains("damaged or cut short"));
}

TEST_CASE("A file that could be misread is refused with its line and the cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "data.csv: the file has no rows"},
      {"a,y\n", "data.csv: the file has no rows"},
      {"a,y\n1,p\n\n2\n", "data.csv:4: this row has 1 cells, but the first has 2"},
      {"a,y\n1,p\n2x,q\n", "data.csv:3: column 'a': '2x' is not a finite number"},
      {"a,y\n1,p\n1e999,q\n", "data.csv:3: column 'a': '1e999' is not a finite number"},
      {"a,y\n1,p\n2,NA\n", "data.csv:3: column 'y': the value is missing"},
      {"a,y\n1,yes\n2,Yes\n",
       "data.csv:3: column 'y': the labels 'yes' and 'Yes' differ only in case"},
      {"a,y\n1,\"p\n2,q\n", "data.csv:2: a quote opens here"},
      {"1,2,p\n3,4,q\n5,6,p\n", "data.csv:1: this row holds numbers"},
      {",a,y\n0,1,p\n1,2,q\n", "data.csv:1: column 1 has no name"},
      {"a,a,y\n0,1,p\n1,2,q\n", "data.csv:1: two columns are named 'a'"},
      {"a;y\n1;p\n2;q\n", "data.csv:1: the header has only one column"},
      {std::string("a\0,\0y\0", 6), "UTF-16"}};
  Scratch scratch;
  for (const auto& entry : cases) {
    CHECK_THROWS_WITH(read_dataset(scratch.write("data.csv", entry.first)), contains(entry.second));
  }
  CHECK_THROWS_WITH(read_dataset(scratch / ""), contains("Is a directory"));
}

TEST_CASE("The target can be chosen and test columns are matched by name") {
  Scratch scratch;
  const auto file = scratch.write("train.csv", "y,a,word,b\np,1,cat,2\nq,3,dog,4\n");
  const Dataset train = read_dataset(file, {.targets = {GENERATE("y", "1")}});
  const Dataset test =
      read_test_set(scratch.write("test.csv", "b,word,y,a\n6,\"e,\"\"l\",q,5\n"), train);
  CHECK(distance(test.inputs.features(), Matrix{{5, 6}}) == 0);
  CHECK(test.inputs.text(0)[0] == "e,\"l");
  CHECK(test.inputs.ids()[0] == 2);
  CHECK(test.targets.label(0) == 1);

  const Inputs second = train.select(std::vector<Index>{1, 0}).inputs.slice(1, 1);
  CHECK(second.text(0)[0] == "cat");
  CHECK(second.ids()[0] == 0);

  CHECK_THROWS_WITH(read_dataset(file, {.targets = {"Y"}}), contains("the nearest is 'y'"));
  CHECK_THROWS_WITH(read_dataset(file, {.targets = {"5"}}), contains("positions run from 1 to 4"));
  CHECK_THROWS_WITH(read_test_set(scratch.write("test.csv", "y,a,word\np,1,x\n"), train),
                    contains("column 'b'"));
}

TEST_CASE("Text written to CSV stays text") {
  CHECK(csv_field("plain") == "plain");
  CHECK(csv_field("-1.5") == "-1.5");
  CHECK(csv_field("=1+1") == "'=1+1");
  CHECK(csv_field("@a,\"b\"\n") == "\"'@a,\"\"b\"\"\n\"");
}

TEST_CASE("Real targets are told from labels and a misspelt one is an error") {
  Scratch scratch;
  const auto read = [&](const std::string& targets, const ReadOptions& options = {}) {
    std::string text = "x,y\n";
    std::istringstream cells(targets);
    for (std::string cell; cells >> cell;) {
      text += "1," + cell + "\n";
    }
    return read_dataset(scratch.write("d.csv", text), options).targets;
  };
  CHECK(read("0.5 -1 2.25").values == Eigen::Vector3d(0.5, -1, 2.25));
  CHECK(read("1 2 3 4 5 6 7 8 9 10 11").classes.empty());
  CHECK(read("1 2 3 1 2 3").class_count() == 3);
  CHECK(read("0.5 1.5 0.5").class_count() == 2);
  CHECK(read("1-2 3-5 6+").class_count() == 3);
  CHECK(read("1 2 3", {.task = Task::regression}).classes.empty());
  CHECK(read("0.5 -1 2.25", {.task = Task::classification}).class_count() == 3);
  CHECK_THROWS_WITH(read("0.5 (1.5) (2.25) (3)"), contains("d.csv:3") && contains("'(1.5)'"));
  CHECK_THROWS_WITH(read("0.5 1.5 2.5 oops"), contains("d.csv:5"));
}

TEST_CASE("Categories are encoded from the training rows and identifiers are left out") {
  Scratch scratch;
  const Dataset train = read_dataset(scratch.write(
      "a.csv", "id,size,wet,y\na,s,no,0\nb,m,yes,1\nc,l,no,0\nd,s,no,1\ne,s,yes,0\n"));
  const Dataset test =
      read_test_set(scratch.write("b.csv", "id,size,wet,y\nf,m,yes,0\ng,xl,no,1\n"), train);
  std::string warnings;
  const Context context{.on_warning = [&](const std::string& message) { warnings += message; }};
  const Preprocessor preprocessor(train, false);
  CHECK(preprocessor.prepare(train, context).inputs.feature_names() ==
        std::vector<std::string>{"size=l", "size=m", "size=s", "wet=yes"});
  CHECK(distance(preprocessor(test.inputs, context).features(),
                 Matrix{{0, 1, 0, 1}, {0.2, 0.2, 0.6, 0}}) < 1e-15);
  CHECK_THAT(warnings, contains("'id' is left out") && contains("count as missing: xl"));
}

}  // namespace gpclab::tests
