#include "study/fit/model_file.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <list>

#include "base/memory.hpp"
#include "base/text.hpp"
#include "data/moments.hpp"
#include "data/old_models.hpp"
#include "data/roles.hpp"
#include "model/categories.hpp"
#include "model/prediction_fields.hpp"
#include "registry/built_in.hpp"
#include "study/fit/memory_need.hpp"
#include "study/plan/data_checks.hpp"
#include "study/store/provenance.hpp"
#include "study/store/record_json.hpp"

namespace gpclab {
namespace {

static_assert(std::endian::native == std::endian::little,
              "arrays are stored as they lie in memory");

constexpr std::string_view kSignature = "gpclab model ";
constexpr std::array kMissingNames{"error", "drop", "impute"};

/// The predictions of these few training cases show whether a model was restored correctly.
struct CheckCases {
  explicit CheckCases(const Dataset& train)
      : inputs(train.inputs.slice(0, std::min<Index>(train.size(), 8))),
        terms(train.targets.slice(0, inputs.size())) {
    terms.values.resize(inputs.size(), 0);
  }
  [[nodiscard]] PredictionRequest request() const { return {inputs, &terms}; }

  Inputs inputs;
  Targets terms;
};

/// Describes the columns that new files must be read in a special way for. Most files have none.
Json special_columns_json(const Origin& origin) {
  Json json = Json::object();
  for (const RoleField& field : kRoleFields) {
    if (const auto& name = origin.roles.*field.member) {
      json[field.key] = *name;
    }
  }
  if (origin.class_weights.size() > 0) {
    json["class_weights"] = std::vector(origin.class_weights.begin(), origin.class_weights.end());
  }
  if (!origin.dates.empty()) {
    json["dates"] = origin.dates;
  }
  return json;
}

void read_special_columns(const Json& json, Origin& origin) {
  for (const RoleField& field : kRoleFields) {
    if (json.contains(field.key)) {
      origin.roles.*field.member = json.at(field.key).get<std::string>();
    }
  }
  const auto factors = json.value("class_weights", std::vector<double>());
  origin.class_weights = Eigen::Map<const Vector>(factors.data(), std::ssize(factors));
  origin.dates = json.value("dates", std::vector<std::string>());
}

/// A reader of version 1 would pass over these fields, and predict other numbers without a word.
int format_version_for(const Json& data) {
  return data.contains("target_extras") || data.contains("special_columns") ||
                 data.contains("max_categories")
             ? 2
             : 1;
}

/// Turns the parts of a model into JSON, and gathers their arrays for the end of the file. It
/// refers to those arrays, and does not copy them.
class ModelWriter {
 public:
  explicit ModelWriter(const Registry& registry) : registry_(registry) {}

  /// Keeps the files that an estimator reads.
  void add_files(const Config& resolved) {
    for (const auto& [name, path] : registry_.dependencies(Estimator::kKind, resolved).files) {
      if (!files.contains(name)) {
        const std::string& content = contents_.emplace_back(read_file(path));
        files[name] = {{"offset", store(content)}, {"bytes", content.size()}};
      }
    }
  }

  Json estimator(const Config& resolved) {
    add_files(resolved);
    std::ranges::move(replaceable_built_ins(resolved, registry_), std::back_inserter(built_ins));
    return config_json(resolved);
  }

  Json fit(const SavedFit& saved) {
    Json json{{"summary", summary_json(saved.summary)},
              {"arrays", Json::object()},
              {"parts", Json::array()}};
    json["summary"]["form"] = saved.summary.form;
    for (const auto& [name, values] : saved.arrays) {
      json["arrays"][name] = array(values);
    }
    for (const SavedFit& part : saved.parts) {
      json["parts"].push_back(fit(part));
    }
    if (saved.choice) {
      json["choice"] = estimator(resolve_estimator(*saved.choice, registry_));
    }
    return json;
  }

  Json data(const Dataset& train) {
    const Inputs& inputs = train.inputs;
    Json json = large_object();
    json["feature_names"] = inputs.feature_names();
    json["features"] = array(inputs.features());
    json["texts"] = large_object(inputs.text_names().size());
    for (Index column = 0; const std::string& name : inputs.text_names()) {
      const auto values = inputs.text(column++);
      json["texts"][name] = Json::array_t(values.begin(), values.end());
    }
    json["ids"] = Json::array_t(inputs.ids().begin(), inputs.ids().end());
    json["target_names"] = train.target_names;
    json["classes"] = train.targets.classes;
    json["targets"] = array(train.targets.values);
    if (!inputs.text_names().empty() && max_categories_of(train) < train.size()) {
      json["max_categories"] = train.origin ? train.origin->max_categories : 0;
    }
    if (Json extras = target_extras_json(train.targets); !extras.empty()) {
      json["target_extras"] = std::move(extras);
    }
    if (!is_from_old_model(train)) {
      json["revision"] = 1;
    }
    if (const auto& origin = train.origin) {
      json["file"] = {{"columns", origin->columns},
                      {"rows", origin->rows},
                      {"has_names", origin->has_names},
                      {"missing", kMissingNames.at(static_cast<std::size_t>(origin->missing))}};
      if (Json special = special_columns_json(*origin); !special.empty()) {
        json["special_columns"] = std::move(special);
      }
    }
    return json;
  }

  Json files = Json::object();
  std::vector<std::string> built_ins;
  std::vector<std::string_view> payload;

 private:
  std::size_t store(std::string_view bytes) {
    payload.push_back(bytes);
    return std::exchange(stored_, stored_ + bytes.size());
  }

  Json array(const MatrixView& values) {
    const std::size_t offset = stored_;
    for (Index j = 0; j < values.cols() && values.rows() > 0; ++j) {
      store({reinterpret_cast<const char*>(values.col(j).data()), sizeof(double) * values.rows()});
    }
    return {{"rows", values.rows()}, {"columns", values.cols()}, {"offset", offset}};
  }

  std::size_t stored_ = 0;
  std::list<std::string> contents_;
  const Registry& registry_;
};

/// A stored configuration lists every option. Where one is missing, the model is older than the
/// option, which then gets the value that keeps the model's numbers.
void fill_later_options(Json& config) {
  if (config.is_object() && config.value("type", Json()) == "multinomial_probit") {
    config.emplace("max_classes_by_margins", 1'000'000);
  }
  for (Json& part : config) {
    if (part.is_structured()) {
      fill_later_options(part);
    }
  }
}

Config read_estimator(Json config, const Location& where) {
  fill_later_options(config);
  return read_config(config, where);
}

/// Reads what ModelWriter wrote. It trusts nothing, and throws at the first thing that is wrong.
class ModelReader {
 public:
  ModelReader(std::string_view payload, const Location& where) : payload_(payload), where_(where) {}

  [[nodiscard]] std::string_view bytes(const Json& place, std::size_t count) const {
    const std::string_view found = payload_.substr(read_integer(place.at("offset")), count);
    require(found.size() == count, "an array reaches beyond the end");
    return found;
  }

  [[nodiscard]] SavedFit fit(const Json& json) const {
    SavedFit saved{read_summary(json.at("summary"))};
    for (const auto& item : json.at("arrays").items()) {
      saved.arrays[item.key()] = array(item.value());
    }
    for (const Json& part : json.at("parts")) {
      saved.parts.push_back(fit(part));
    }
    if (json.contains("choice")) {
      saved.choice = read_estimator(json.at("choice"), where_);
    }
    return saved;
  }

  [[nodiscard]] Dataset data(const Json& json) const {
    Inputs::Columns columns{array(json.at("features")), json.at("feature_names")};
    std::ranges::transform(json.at("ids"), std::back_inserter(columns.ids), read_integer<Index>);
    require(std::ssize(columns.feature_names) == columns.features.cols() &&
                std::ssize(columns.ids) == columns.features.rows(),
            "the features lack names or identities");
    for (const auto& item : json.at("texts").items()) {
      columns.texts.push_back({item.key(), item.value()});
    }
    Dataset train{Inputs(std::move(columns)),
                  {array(json.at("targets")), json.at("classes")},
                  json.at("target_names")};
    const Eigen::ArrayXXd y = train.targets.values;
    const auto classes = static_cast<double>(train.targets.class_count());
    require(y.size() > 0 && y.rows() == train.size() &&
                y.cols() == std::ssize(train.target_names) && y.allFinite() &&
                (classes == 0 || (classes > 1 && y.cols() == 1 &&
                                  (y >= 0 && y < classes && y == y.floor()).all())) &&
                !train.inputs.features().array().isInf().any(),
            "the training rows are not valid");
    read_target_extras(json.value("target_extras", Json::object()), train.targets);
    require_valid_extras(train.targets, "training");
    if (const auto file = json.find("file"); file != json.end()) {
      const auto missing =
          std::ranges::find(kMissingNames, file->at("missing").get<std::string>()) -
          kMissingNames.begin();
      Origin origin{.form = std::string(json.contains("revision") ? "" : kOldModelForm),
                    .columns = file->at("columns"),
                    .rows = read_integer<int>(file->at("rows")),
                    .has_names = file->at("has_names"),
                    .missing = static_cast<Missing>(missing)};
      require(!origin.columns.empty() && missing < std::ssize(kMissingNames),
              "the training file is not described");
      // A model without this key gives every category an indicator.
      origin.max_categories = read_integer(json.value("max_categories", Json(train.size())));
      read_special_columns(json.value("special_columns", Json::object()), origin);
      const Vector& factors = origin.class_weights;
      require((factors.size() == 0 || factors.size() == train.targets.class_count()) &&
                  (factors.array() >= 0).all() &&
                  (train.targets.has(TargetColumn::offsets) ||
                   !(origin.roles.offset || origin.roles.exposure)) &&
                  (train.targets.has(TargetColumn::trials) || !origin.roles.trials),
              "the roles of the columns do not suit the targets");
      train.origin = std::make_shared<const Origin>(origin);
    }
    return train;
  }

 private:
  static void require(bool holds, const char* otherwise) {
    if (!holds) {
      throw std::invalid_argument(otherwise);
    }
  }

  [[nodiscard]] Matrix array(const Json& place) const {
    const auto rows = read_integer<std::size_t>(place.at("rows"));
    const auto columns = read_integer<std::size_t>(place.at("columns"));
    require(std::max(rows, columns) < std::size_t{1} << 30U, "an array is too large");
    const std::string_view stored = bytes(place, sizeof(double) * rows * columns);
    Matrix values(rows, columns);
    stored.copy(reinterpret_cast<char*>(values.data()), stored.size());
    return values;
  }

  std::string_view payload_;
  const Location& where_;
};

bool alike(const Prediction& now, const Prediction& then) {
  return std::ranges::all_of(kPredictionFields, [&](const PredictionField& field) {
    const auto a = (now.*field.member).array();
    const auto b = (then.*field.member).array();
    return b.size() == 0 || (a.rows() == b.rows() && a.cols() == b.cols() &&
                             (a == b || (a - b).abs() <= 1e-6 * (1 + b.abs())).all());
  });
}

std::string first_line(int format, std::span<const std::string_view> rest) {
  return fmt::format("{}{} {}\n", kSignature, format, checksum(rest));
}

/// Checks the estimator, and all that the fit chose.
void check_origins(const Config& estimator, const SavedFit& saved,
                   const std::vector<std::string>& built_ins, const Registry& registry) {
  require_same_origins(estimator, built_ins, registry);
  for (const SavedFit& part : saved.parts) {
    check_origins(saved.choice.value_or(estimator), part, built_ins, registry);
  }
}

/// The file's first line has been checked. The file is freed before the model is made.
FittedModel::State restore_model(std::string file, const Location& where, const Registry& registry,
                                 Context context) {
  const std::string_view bytes = std::string_view(file).substr(file.find('\n') + 1);
  const auto components = std::make_shared<Registry>(registry);
  const auto unpacked = std::make_shared<TemporaryFolder>();
  const std::size_t line_end = bytes.find('\n');
  Json header = parse_json(bytes.substr(0, line_end));
  const ModelReader reader(bytes.substr(line_end + 1), where);
  for (Index k = 0; const auto& item : header.at("files").items()) {
    // Only the ending is kept, since it can tell the kind of file. The rest cannot be trusted.
    const auto name = fmt::format("{}{}", k++, item.key().ends_with(".mat") ? ".mat" : "");
    const auto content = reader.bytes(item.value(), read_integer(item.value().at("bytes")));
    components->redirect_file(item.key(), unpacked->write(name, content));
  }
  const Dataset train = reader.data(header.at("data"));
  const auto seed = read_integer<std::uint64_t>(header.at("seed"));
  context.random = RandomStream(seed);

  if (const auto noisy = columns_of_rounding_noise(train);
      is_from_old_model(train) && !noisy.empty()) {
    context.warn(
        "this model was fitted with rounding errors taken for the spread of these columns, so fit "
        "it again: " +
        list_names(noisy, 8));
  }

  const Config config = read_estimator(header.at("estimator"), where);
  const SavedFit saved = reader.fit(header.at("fit"));
  const auto file_bytes = static_cast<double>(bytes.size());
  std::string().swap(file);
  header.at("data").clear();
  release_freed_memory();
  check_origins(config, saved, header.value("built_in", std::vector<std::string>()), *components);
  const auto estimator = components->make<Estimator>(config);
  estimator->check(train);
  require_memory(loading_memory(file_bytes, train.size(), saved));
  const std::shared_ptr<const Model> model = estimator->restore(train, saved, context.quiet());
  FittedModel::State state{components, {config, train, seed}, unpacked, model};
  if (!alike(state.predict(CheckCases(train).request(), context.quiet()),
             read_prediction(header.at("check")))) {
    context.warn(
        fmt::format("the model does not predict its first training rows as it did when {} saved "
                    "it; the program or a plugin has changed",
                    header.at("written_by").get<std::string>()));
  }
  return state;
}

}  // namespace

void save_model(const std::filesystem::path& path, const Model& model, const FitSetup& setup,
                const Registry& registry) {
  ModelWriter writer(registry);
  Json header = large_object();
  header["written_by"] = "gpclab " + version();
  header["seed"] = setup.seed;
  header["estimator"] = writer.estimator(setup.estimator);
  // Loading checks every candidate, and not only the one that was chosen.
  for (const Config& candidate :
       registry.make<Estimator>(setup.estimator)->candidates(setup.train)) {
    writer.add_files(candidate);
  }
  header["data"] = writer.data(setup.train);
  const SavedFit saved = model.save();
  header["fit"] = writer.fit(saved);
  header["files"] = writer.files;
  header["built_in"] = writer.built_ins;
  header["check"] = prediction_json(
      model.predict_cases(CheckCases(setup.train).request(),
                          for_predicting(Context{RandomStream(setup.seed)}.quiet())));
  const std::string text = json_text(header);
  writer.payload.insert(writer.payload.begin(), {text, "\n"});
  AtomicFile file(path);
  file.write(first_line(format_version_for(header.at("data")), writer.payload));
  for (const std::string_view piece : writer.payload) {
    file.write(piece);
  }
  file.flush();
  file.commit();
}

FittedModel FittedModel::load(const std::filesystem::path& file, const Registry& registry,
                              const Context& context) {
  const Location where{file.string()};
  std::error_code unknown;  // A pipe has no size.
  if (const auto size = static_cast<double>(file_size(file, unknown)); !unknown) {
    if (const auto reason = loading_memory(size).refusal()) {
      throw InputError(where, "cannot load the model: " + *reason);
    }
  }
  std::string bytes = read_file(file);
  if (!bytes.starts_with(kSignature)) {
    throw InputError(where, "this is not a gpclab model; 'gpclab fit --save FILE' writes one");
  }
  const auto format = parse_number(
      bytes.substr(kSignature.size(), bytes.find(' ', kSignature.size()) - kSignature.size()));
  if (format > kModelFormatVersion) {
    throw InputError(where, "a later version of gpclab wrote this model");
  }
  const std::string_view rest = std::string_view(bytes).substr(bytes.find('\n') + 1);
  if (format.value_or(0) < 1 ||
      !bytes.starts_with(first_line(static_cast<int>(*format), {&rest, 1}))) {
    throw InputError(where, "the model is damaged or cut short");
  }
  try {
    return FittedModel(
        std::make_shared<const State>(restore_model(std::move(bytes), where, registry, context)));
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(
        where, fmt::format(
                   "cannot load the model: {}",
                   cause.substr(cause.starts_with(where.file + ": ") ? where.file.size() + 2 : 0)));
  }
}

}  // namespace gpclab
