#include "options/model_flags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpclab/study/fit.hpp"

namespace gpclab::cli {

ModelFlags::ModelFlags(CommandLine& line) {
  line.flag("auto", is_auto_,
            "try several models and average the best, for the best probabilities with no settings");
  line.option("config", "MODEL.yaml", config_file_,
              "a YAML file that describes the estimator (default: gp, with its defaults)");
  for (const char* key : {"likelihood", "kernel", "inference", "solver", "tune"}) {
    line.option(key, "NAME", keys_[key],
                fmt::format("the model's {}, as a name or as '{{type: NAME, ...}}'",
                            key == std::string("tune") ? "tuner" : key)
                    .c_str());
  }
  line.option("standardize", "HOW", keys_["standardize"],
              "true scales each feature by itself, shared gives all one scale, as a map needs, and "
              "false keeps their units");
  line.option("from", "MODEL", start_file_,
              "start from the hyperparameters of this saved model, and fit the same kind of model "
              "unless --auto or --config names another");
}

ModelFlags::Choice ModelFlags::choice(const Registry& registry) const {
  Config written = config_file_.empty() ? Config::map({}) : Config::load(config_file_);
  std::optional<Summary> start;
  if (!start_file_.empty()) {
    const auto earlier = FittedModel::load(start_file_, registry, Context().quiet());
    start = earlier.summary();
    if (config_file_.empty() && !is_auto_) {
      written = earlier.estimator();
    }
  }
  if (is_auto_) {
    const Config* const type = written.is_map() ? written.find("type") : &written;
    if (type != nullptr && type->json() != R"("auto")") {
      throw InputError(type->location(), "--auto chooses the model, so it cannot also have a type");
    }
    written = written.with_path("type", Config::plain("auto", {"--auto"}));
  }
  for (const auto& [key, value] : keys_) {
    if (value && is_auto_ && key != "likelihood") {
      throw InputError(
          fmt::format("--auto chooses the model, so it takes no --{}; to change what it chose, "
                      "edit the file that --write-config writes",
                      key));
    }
    if (value) {
      written = written.with_path(key, Config::parse(*value, "--" + key));
    }
  }
  const Config estimator = resolve_estimator(written, registry);
  return {estimator, start, estimator.at("type").text() == "auto"};
}

bool ModelFlags::are_absent() const {
  return !is_auto_ && config_file_.empty() && start_file_.empty() &&
         std::ranges::none_of(keys_, [](const auto& entry) { return entry.second.has_value(); });
}

}  // namespace gpclab::cli
