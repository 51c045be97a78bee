#include <locale>

#include "support/support.hpp"

namespace gpclab::tests {

TEST_CASE("YAML keeps its order and positions and follows anchors and merge keys") {
  const Config config =
      Config::parse("b: &base {x: 1, y: [2, '3']}\r\na:\r\n  <<: *base\r\n  x: 010\r\n", "f.yaml");
  CHECK(config.json() == R"({"b": {"x": 1, "y": [2, "3"]}, "a": {"x": 10, "y": [2, "3"]}})");
  CHECK(config.at("a").at("x").location().text() == "f.yaml:4:6");
  CHECK(Config::parse(config.json()).json() == config.json());
  CHECK(Config::parse("1E3").integer() == 1000);
}

TEST_CASE("Numbers do not depend on the locale") {
  struct DecimalComma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new DecimalComma));
  const std::string text = Config::of(Config::parse("0.001").number()).json();
  std::locale::global(before);
  CHECK(text == "0.001");
}

TEST_CASE("YAML that would be misread is refused at its place") {
  std::string bomb = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int level = 1; level < 9; ++level) {
    bomb +=
        fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
  }
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a: 1\nb: 2\na: 3\n", "f:3:1: the key 'a' appears twice"},
      {"a: 1\n---\nb: 2\n", "f:2:1: unexpected text"},
      {"{a: 1},", "f:1:7: unexpected text"},
      {"  a: 1\nb: 2\n", "f:2:1: unexpected text"},
      {"a: \"open\nb: 2\n", "a quote is never closed"},
      {"a: [1, 2\n", "invalid YAML"},
      {"a: &x [*x]", "f:1:8: this alias refers to a value that contains it"},
      {"a: caf\xe9", "f:1:4: this text is not UTF-8"},
      {std::string(200, '[') + std::string(200, ']'), "100 levels"},
      {bomb, "more than 1000000 values"}};
  for (const auto& entry : cases) {
    CHECK_THROWS_WITH(Config::parse(entry.first, "f"), contains(entry.second));
  }
}

TEST_CASE("A value of the wrong type is an error and never a default") {
  const Config config = Config::parse("a: '5'\nb: 1.5\nc: yes\nd:\n\ne: .inf", "f");
  CHECK_THROWS_WITH(config.at("a").number(),
                    "f:1:4: expected a finite number, found the quoted text '5'");
  CHECK_THROWS_WITH(config.at("b").integer(), contains("f:2:4: expected a whole number"));
  CHECK_THROWS_WITH(config.at("c").flag(), "f:3:4: expected true or false, found 'yes'");
  CHECK_THROWS_WITH(config.at("d").text(), "f:4:1: expected text, found nothing");
  CHECK_THROWS_AS(config.at("e").number(), InputError);
}

}  // namespace gpclab::tests
