// MATLAB files that hold objects or function handles beside their plain arrays.
#include "support/mat_file.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

std::string mat_words(const std::vector<std::uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
}

/// An element of version 5 is its type, its length, and its bytes padded to a multiple of 8.
std::string mat_element(std::uint32_t type, const std::string& bytes) {
  return mat_words({type, static_cast<std::uint32_t>(bytes.size())}) + bytes +
         std::string((8 - bytes.size() % 8) % 8, '\0');
}

/// MATLAB writes a table or a string as an opaque object, and its contents in bytes without a name.
std::string mat_object_and_contents() {
  const auto flags = [](std::uint32_t kind) {
    return mat_element(MAT_T_UINT32, mat_words({kind, 0}));
  };
  const std::string contents =
      mat_element(MAT_T_MATRIX, flags(MAT_C_UINT8) + mat_element(MAT_T_INT32, mat_words({1, 64})) +
                                    mat_element(MAT_T_INT8, "") +
                                    mat_element(MAT_T_UINT8, std::string(64, '\1')));
  return mat_element(MAT_T_MATRIX, flags(MAT_C_OPAQUE) + mat_element(MAT_T_INT8, "patients") +
                                       mat_element(MAT_T_INT8, "MCOS") +
                                       mat_element(MAT_T_INT8, "table") + contents) +
         contents;
}

const Matrix kMatFeatures{{1, 2}, {3, 4}, {5, 7}};
const Matrix kMatLabels{{0}, {1}, {1}};

}  // namespace

TEST_CASE("The unnamed contents of MATLAB's objects are never taken for data") {
  Scratch scratch;
  write_mat(scratch / "plain.mat", {{"X", kMatFeatures}, {"y", kMatLabels}});
  const std::string plain = read_file(scratch / "plain.mat");
  constexpr std::size_t kHeader = 128;
  CHECK_THROWS_WITH(read_dataset(scratch.write(
                        "table.mat", plain.substr(0, kHeader) + mat_object_and_contents())),
                    contains("no real matrix") && contains("objects such as tables"));

  const auto file = scratch.write("both.mat", plain + mat_object_and_contents());
  const Dataset guessed = read_dataset(file);
  CHECK(guessed.inputs.features() == kMatFeatures);
  CHECK(guessed.targets.values == kMatLabels);
  CHECK_THAT(guessed.origin->notices.at(0), contains("objects such as tables"));
  CHECK(read_dataset(file, {.form = {.variables = {"X", "y"}}}).origin->notices.empty());
}

TEST_CASE("Named arrays are read from a MATLAB file that cannot be listed to its end") {
  Scratch scratch;
  {
    MatFile mat(scratch / "whole.mat", MAT_FT_MAT73);
    mat.add("X", kMatFeatures);
    mat.add_structure("f");
    mat.add("y", kMatLabels);
    mat.add_strings("z", {"a", "b", "b"});
  }
  // In version 7.3 a function handle is a group like a structure, of a class that stops matio.
  std::string bytes = read_file(scratch / "whole.mat");
  const auto file = scratch.write("handle.mat", bytes.replace(bytes.find("struct"), 6, "handle"));
  const Dataset data = read_dataset(file, {.form = {.variables = {"X", "y"}}});
  CHECK(data.inputs.features() == kMatFeatures);
  CHECK(data.targets.values == kMatLabels);
  CHECK(read_dataset(file, {.form = {.variables = {"X", "z"}}}).targets.classes ==
        std::vector<std::string>{"a", "b"});
  CHECK_THROWS_WITH(read_dataset(file, {.form = {.variables = {"X", "f"}}}),
                    contains("no array 'f'"));
  CHECK_THROWS_WITH(read_dataset(file), contains("cannot be listed") && contains("'variables'"));
}

}  // namespace gpclab::tests
