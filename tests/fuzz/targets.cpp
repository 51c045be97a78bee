#include "fuzz/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <chrono>
#include <sstream>

#include "study/fit/model_file.hpp"
#include "study/plan/study_plan.hpp"
#include "support/workbook_file.hpp"

namespace gpclab::tests {
namespace {

std::filesystem::path as_file(std::string_view bytes) {
  static TemporaryFolder folder;
  return folder.write("input", bytes);
}

Registry& built_in_plugins() {
  static Registry registry = Registry::with_default_plugins();
  return registry;
}

/// Valid input may ask for any amount of work, so this stops it after a second.
Context impatient() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  return Context{.should_stop = [deadline] { return std::chrono::steady_clock::now() > deadline; }}
      .quiet();
}

void allowing_refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError&) {
  } catch (const Cancelled&) {
  }
}

/// Reads the file in each way, with the options that the bits of `choice` select.
void read_as_data(const std::filesystem::path& file, char choice) {
  const std::bitset<8> choices(choice - '0');
  const auto chosen = [&](int bit, auto value) {
    return choices[bit] ? std::optional(value) : std::nullopt;
  };
  const ReadOptions options{
      .targets = choices[0] ? std::vector<std::string>{"1"} : std::vector<std::string>(),
      .task = choices[1] ? Task::regression : Task::detect,
      .missing = choices[2]   ? Missing::impute
                 : choices[3] ? Missing::drop
                              : Missing::error,
      .form = {chosen(4, ';'), chosen(5, ','), chosen(6, choices[7])}};
  allowing_refusal([&] {
    const Dataset train = read_dataset(file, options);
    if (train.size() == 0 || train.targets.size() != train.size() ||
        !train.targets.values.allFinite()) {
      throw std::logic_error("the reader let invalid data through");
    }
    read_test_set(file, train, options.form);
  });
  allowing_refusal([&] { read_matrix_file(file, options.form); });
}

}  // namespace

void fuzz_data(std::string_view bytes) {
  if (!bytes.empty()) {
    read_as_data(as_file(bytes.substr(1)), bytes[0]);
  }
}

// A zip archive's checksums would stop nearly every mutation, so the parts are packed here.
void fuzz_workbook(std::string_view bytes) {
  if (bytes.empty()) {
    return;
  }
  ZipParts parts = workbook_parts({{}});
  std::istringstream texts{std::string(bytes.substr(1))};
  for (const char* name : {"xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml",
                           "xl/workbook.xml", "xl/_rels/workbook.xml.rels"}) {
    if (std::string text; std::getline(texts, text, '~')) {
      parts[name] = text;
    }
  }
  read_as_data(write_zip(as_file(""), parts), bytes[0]);
}

void fuzz_study(std::string_view bytes) {
  std::string text(bytes);
  std::ranges::replace(text, '/', '_');  // the files that it names stay within its own folder
  const auto file = as_file(text);
  allowing_refusal(
      [&] { plan_study(Config::load(file), file.parent_path(), built_in_plugins(), impatient()); });
}

void fuzz_model(std::string_view bytes) {
  const std::string_view rest = bytes.substr(bytes.find('\n') + 1);
  const auto file = as_file(fmt::format("gpclab model 1 {}\n{}", checksum(rest), rest));
  allowing_refusal([&] { FittedModel::load(file, built_in_plugins(), impatient()); });
}

}  // namespace gpclab::tests
