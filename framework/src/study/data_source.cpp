#include "study/data_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.hpp"

namespace gpclab {
namespace {

std::string hash_of(const Matrix& values) {
  const auto bytes = std::as_bytes(std::span(values.data(), values.size()));
  return fmt::format("{}x{}:{}", values.rows(), values.cols(),
                     content_hash({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

std::string fingerprint(const Dataset& data) {
  std::string text = hash_of(data.inputs.features()) + hash_of(data.targets.values);
  const auto append = [&](std::span<const std::string> words) {
    for (const std::string& word : words) {
      text += fmt::format("{}:{}", word.size(), word);
    }
    text += ';';
  };
  append(data.targets.classes);
  append(data.inputs.feature_names());
  append(data.inputs.text_names());
  for (Index column = 0; column < std::ssize(data.inputs.text_names()); ++column) {
    append(data.inputs.text(column));
  }
  return text;
}

DataSource hashed(Dataset data, std::vector<Sample> samples) {
  std::string text = fingerprint(data);
  for (const Sample& sample : samples) {
    text += fingerprint(sample.train) + fingerprint(sample.test);
  }
  return {std::move(data), std::move(samples), content_hash(text)};
}

}  // namespace

Config resolve_data_source(const Config& written, const Registry& registry) {
  if (written.is_map() && written.find("type") != nullptr) {
    return registry.resolve(Option::component<Generator>("dataset", ""), written);
  }
  static const Schema schema{
      .name = "dataset",
      .description = "Data to train and test on.",
      .options = {
          Option::text("file", "It names a CSV file.").required(),
          Option::text("test", "A file of test rows, which replaces the split."),
          Option::any("target",
                      "A column's name or position, or a list of real ones; by default the last."),
          Option::choice("task", "By default the target's values decide.",
                         {"classification", "regression"}),
          Option::any("text", "Columns to read as text, even if they hold numbers."),
          Option::any("classes", "The labels, for a file that lacks some of them.")}};
  return registry.resolve(
      schema, written.is_scalar() ? Config::map({{"file", written}}, written.location()) : written);
}

DataSource load_data_source(const Config& resolved, const std::filesystem::path& study_folder) {
  const auto words = [&](const char* key) {
    std::vector<std::string> all;
    if (const Config* const value = resolved.find(key)) {
      std::ranges::transform(value->is_list() ? value->items() : std::vector{*value},
                             std::back_inserter(all), &Config::text);
    }
    return all;
  };
  ReadOptions options{
      .targets = words("target"), .classes = words("classes"), .texts = words("text")};
  if (const Config* const task = resolved.find("task")) {
    options.task = task->text() == "regression" ? Task::regression : Task::classification;
  }
  Dataset data = read_dataset(find_data_file(resolved.at("file"), study_folder), options);
  std::vector<Sample> samples;
  if (const Config* const test = resolved.find("test")) {
    samples.push_back({data, read_test_set(find_data_file(*test, study_folder), data)});
  }
  return hashed(std::move(data), std::move(samples));
}

DataSource generate_data_source(const Generator& generator, const Context& context) {
  std::vector<Sample> samples = generator.generate(context);
  Dataset first = samples.at(0).train;
  return hashed(std::move(first), std::move(samples));
}

}  // namespace gpclab
