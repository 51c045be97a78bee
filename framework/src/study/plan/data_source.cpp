#include "study/plan/data_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.hpp"
#include "data/kernel_matrix.hpp"
#include "study/store/record_json.hpp"

namespace gpclab {
namespace {

std::string hash_of(const MatrixView& values) {
  if (values.outerStride() != values.rows() && values.cols() > 1) {
    return hash_of(Matrix(values));
  }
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
  const auto ids = std::as_bytes(data.inputs.ids());  // Dropped rows leave gaps in them.
  if (data.origin && data.origin->rows != data.size()) {
    text += content_hash({reinterpret_cast<const char*>(ids.data()), ids.size()});
  }
  if (const Json extras = target_extras_json(data.targets); !extras.empty()) {
    text += json_text(extras);
  }
  if (data.origin && data.origin->max_categories > 0) {
    text += fmt::format("max_categories {};", data.origin->max_categories);
  }
  append(data.targets.classes);
  append(data.inputs.feature_names());
  append(data.inputs.text_names());
  for (Index column = 0; column < std::ssize(data.inputs.text_names()); ++column) {
    append(data.inputs.text(column));
  }
  return text;
}

/// A program may give rows any identities, and a kernel may use them. This is empty if they are
/// those that a file would give, so that the same data have the same hash in memory and in a file.
std::string unusual_ids(const Dataset& data, Index first) {
  const bool in_fingerprint = data.origin && data.origin->rows != data.size();
  const bool consecutive =
      std::ranges::all_of(data.inputs.ids(), [&](Index id) { return id == first++; });
  return in_fingerprint || consecutive ? "" : fmt::format("{};", fmt::join(data.inputs.ids(), ","));
}

/// The hash also covers `text`.
DataSource hashed(Dataset data, std::vector<Sample> samples, std::string text = "") {
  text += fingerprint(data);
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
  return resolve_data_file(written);
}

DataSource make_data_source(Sample sample) {
  std::string ids = unusual_ids(sample.train, 0);
  if (sample.test.size() == 0) {
    return hashed(std::move(sample.train), {}, ids);
  }
  ids += unusual_ids(sample.test, file_rows(sample.train));
  return hashed(sample.train, {sample}, ids);
}

DataSource generate_data_source(const Generator& generator, const Context& context) {
  std::vector<Sample> samples = generator.generate(context);
  Dataset first = samples.at(0).train;
  return hashed(std::move(first), std::move(samples));
}

}  // namespace gpclab
