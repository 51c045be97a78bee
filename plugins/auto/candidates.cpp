#include "candidates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "gpclab/model/preprocessor.hpp"

namespace gpclab::automatic {
namespace {

// With more features than this, a length scale for each takes long to tune and gains little.
constexpr Index kMostFeaturesForArd = 300;

/// Noise that can shrink to nothing at equal targets gives an evidence without a maximum.
bool has_many_ties(const Targets& targets) {
  std::map<double, Index> counts;
  Index most = 0;
  for (const double value : targets.values.reshaped()) {
    most = std::max(most, ++counts[value]);
  }
  return most > std::max<Index>(targets.size() / 5, 5);
}

/// Two or three features of unequal extent may be the coordinates of a long map.
bool may_be_a_long_map(const Inputs& inputs) {
  if (inputs.dimension() < 2 || inputs.dimension() > 3 || !inputs.features().allFinite()) {
    return false;
  }
  const Eigen::RowVectorXd sd = column_moments(inputs.features()).sd;
  return sd.maxCoeff() > 2 * sd.minCoeff();
}

/// Beyond the training rows, a linear kernel would then predict means that grow exponentially.
bool has_log_link(const Config& likelihood) {
  const Config* const type = likelihood.is_map() ? likelihood.find("type") : &likelihood;
  return type->is_scalar() &&
         std::set<std::string>{"gamma", "heteroscedastic", "negative_binomial", "poisson"}.contains(
             type->text());
}

/// Where groups are alike, or the method has no cavities, leaving out a row cannot calibrate.
bool can_calibrate(const Targets& targets, const Config& likelihood) {
  return likelihood.is_null() && targets.kind() == TargetKind::classes &&
         !targets.has(TargetColumn::groups) &&
         (targets.class_count() == 2 || !targets.has(TargetColumn::weights));
}

}  // namespace

Config Candidate::estimator() const {
  Config whole = gp;
  for (const Config& wrapper : wrappers) {
    whole = wrapper.with("estimator", whole);
  }
  return whole;
}

Candidate Candidate::with(const std::string& path, const Config& value) const {
  return {name, description, gp.with_path(path, value), wrappers};
}

Candidate Candidate::uncalibrated() const {
  return gp.find("calibrate") != nullptr ? with("calibrate", Config::plain("false")) : *this;
}

std::vector<Config> likelihoods_for(const Targets& targets) {
  std::vector<std::string> names;
  if (targets.kind() == TargetKind::classes) {
    return {Config()};
  }
  if (targets.kind() == TargetKind::ordered_classes) {
    names = {"ordinal"};
  } else if (targets.has(TargetColumn::trials)) {
    names = {"binomial"};
  } else if (targets.kind() == TargetKind::counts) {
    names = {"poisson", "negative_binomial"};
  } else if (targets.values.cols() > 1 || has_many_ties(targets)) {
    names = {"gaussian"};
  } else {
    names = {"gaussian"};
    if (targets.values.minCoeff() > 0 && !targets.has(TargetColumn::offsets)) {
      names.emplace_back("gamma");
    }
    names.emplace_back("student_t");
    // A row of large weight lets varying noise shrink to nothing there.
    if (!targets.has(TargetColumn::weights)) {
      names.emplace_back("heteroscedastic");
    }
  }
  std::vector<Config> all(names.size());
  std::ranges::transform(names, all.begin(), [](const auto& name) { return Config::plain(name); });
  return all;
}

std::vector<Candidate> candidates_for(const Dataset& data, const Config& likelihood) {
  Config base = Config::parse("{type: gp, tune: {type: evidence, priors: weak, tolerance: 0.1}}");
  if (!likelihood.is_null()) {
    base = base.with("likelihood", likelihood);
  }
  if (can_calibrate(data.targets, likelihood)) {
    base = base.with("calibrate", Config::plain("true"));
  }
  // The constant term lets classes have base rates. Other targets are centred, or have thresholds.
  const auto with_kernel = [&](const std::string& kernel) {
    return base.with("kernel",
                     Config::parse(data.targets.kind() == TargetKind::classes
                                       ? fmt::format("{{type: sum, terms: [{}, {{type: constant, "
                                                     "variance: {{value: 4, fixed: true}}}}]}}",
                                                     kernel)
                                       : kernel));
  };
  const Index width = std::ssize(encoded_features(data));
  const bool has_ard = width > 1 && width <= kMostFeaturesForArd;
  // Exact numbers let many length scales fit noise, so few rows hold those closer together.
  const bool has_classes = !data.targets.classes.empty();
  const double freedom =
      has_classes ? 1
                  : std::min(1.0, std::sqrt(static_cast<double>(data.size()) /
                                            static_cast<double>(10 * std::max<Index>(width, 1))));
  const auto each = [&](const char* kernel, double spread) {
    return with_kernel(has_ard ? fmt::format("{{type: {}, ard: true, lengthscale: {{prior: {{type: "
                                             "hierarchical, spread: {:.2g}}}}}}}",
                                             kernel, freedom * spread)
                               : kernel);
  };
  const std::string scales = has_ard ? " with a length scale for each feature" : "";
  const std::vector<Config> warped(data.inputs.dimension() > 0 ? 1 : 0,
                                   Config::parse("{type: warped}"));

  std::vector<Candidate> all{
      {"smooth", "a squared exponential kernel", with_kernel("squared_exponential")},
      {"matern", "a Matern kernel" + scales, each("matern", 0.7), warped},
      {"linear", "a linear kernel",
       base.with("kernel", Config::parse("{type: sum, terms: [linear, constant]}"))},
      {"manhattan", "a Manhattan kernel" + scales, each("manhattan", 1), warped}};
  if (data.inputs.dimension() > 1 && data.inputs.dimension() <= kMostFeaturesForArd) {
    all.push_back({"whitened",
                   all[0].description + " on whitened features",
                   all[0].gp,
                   {Config::parse("{type: whitened}")}});
  }
  if (!has_classes && has_ard) {
    all.push_back({"smooth_ard", all[0].description + scales, each("squared_exponential", 1)});
  } else if (has_classes && !warped.empty()) {
    all.push_back({"log_linear", all[2].description, all[2].gp, warped});
  }
  if (has_log_link(likelihood)) {
    all.erase(all.begin() + 2);
  }
  if (may_be_a_long_map(data.inputs)) {
    all.push_back({"map", all[0].description + " on one scale for all the features",
                   all[0].gp.with("standardize", Config::plain("shared"))});
  }
  return all;
}

std::vector<std::string> encoded_features(const Dataset& data) {
  return Preprocessor(data, false)(data.inputs.slice(0, 1), Context().quiet()).feature_names();
}

}  // namespace gpclab::automatic
