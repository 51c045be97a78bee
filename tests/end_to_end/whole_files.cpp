// What only the whole of a file can tell.
#include "end_to_end/program.hpp"

namespace gpclab::tests {

TEST_CASE("predict waits for the row that settles the decimal mark") {
  Scratch scratch;
  const std::string model = scratch / "model";
  REQUIRE(
      gpclab({"fit", scratch.write("d.csv", "a;b;y\n0,5;1;p\n1,5;2;q\n0,7;2;p\n"), "--save", model})
          .status == 0);
  std::string text = "a;b\n";
  for (int row = 0; row < 5000; ++row) {
    text += "1,234;1\n";
  }
  const Outcome doubtful = gpclab({"predict", model, scratch.write("t.csv", text)});
  CHECK_THAT(doubtful.err, contains("t.csv:2: '1,234' may have a decimal mark"));
  CHECK(doubtful.out.empty());
  const std::string settled = scratch.write("t.csv", text + "0,5;1\n");
  const Outcome found = gpclab({"predict", model, settled});
  CHECK(std::ranges::count(found.out, '\n') == 5002);
  CHECK(found.out == gpclab({"predict", model, settled, "--decimal", "comma"}).out);
}

TEST_CASE("Labels like formulas or numbers pass through convert, fit and predict") {
  Scratch scratch;
  const auto data = scratch.write("d.csv", "a,y\n1,+ve\n2,+ve\n5,-ve\n6,-ve\n");
  REQUIRE(gpclab({"convert", data, "--out", scratch / "c.csv"}).status == 0);
  CHECK_THAT(read_file(scratch / "c.csv"), contains("1,'+ve\n"));
  CHECK(
      Json::parse(gpclab({"fit", scratch / "c.csv", "--test", data, "--json"}).out).at("classes") ==
      Json::array({"+ve", "-ve"}));

  const auto codes = scratch.write("d.csv", "a,y\n1,007\n2,007\n5,7\n6,7\n");
  REQUIRE(gpclab({"fit", codes, "--text", "y", "--save", scratch / "model"}).status == 0);
  CHECK_THAT(gpclab({"predict", scratch / "model", codes}).out, contains("label,p_007,p_7\n007,"));
}

TEST_CASE("A precomputed matrix with spare rows draws a warning") {
  Scratch scratch;
  scratch.write("k.csv",
                "2,1,0,0,0,1\n1,2,0,0,0,0\n0,0,2,1,0,0\n0,0,1,2,1,0\n0,0,0,1,2,0\n1,0,0,0,0,2\n");
  const std::string method =
      "{kernel: {type: sum, terms: [{type: precomputed, file: k.csv}, constant]}, tune: none}";
  const std::string config = scratch.write("m.yaml", method);
  const std::string train = scratch.write("train.csv", "a,y\n1,p\n3,p\n2,q\n7,q\n");
  const std::string one = scratch.write("one.csv", "a,y\n5,q\n");
  const std::string two = scratch.write("two.csv", "a,y\n5,q\n4,p\n");
  const std::string model = scratch / "model";
  const auto warning = contains("'k.csv' has 6 rows, but the training and test rows number 5");

  CHECK_THAT(gpclab({"fit", train, "--config", config, "--test", one, "--json"}).out, warning);
  CHECK(gpclab({"fit", train, "--config", config, "--test", two, "--save", model}).err.empty());
  CHECK_THAT(gpclab({"predict", model, one}).err, warning);
  CHECK(gpclab({"predict", model, two}).err.empty());
  const auto study = scratch.write(
      "s.yaml", "datasets: {d: {file: train.csv, test: one.csv}}\nmethods: {m: " + method + "}");
  CHECK_THAT(gpclab({"run", study, "--dry-run"}).err, warning);
}

}  // namespace gpclab::tests
