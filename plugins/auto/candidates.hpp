// The models that `auto` tries. Each is a configuration of public components.
#pragma once

#include "gpclab/model/estimator.hpp"

namespace gpclab::automatic {

struct Candidate {
  std::string name;
  /// It completes the sentence "The model has ...".
  std::string description;
  Config gp = Config();
  /// The estimators around the gp, from the inside out.
  std::vector<Config> wrappers{};

  [[nodiscard]] Config estimator() const;
  /// The same with one option of the gp set.
  [[nodiscard]] Candidate with(const std::string& path, const Config& value) const;
  [[nodiscard]] Candidate uncalibrated() const;
  [[nodiscard]] bool is_sparse() const {
    const Config* const inference = gp.find("inference");
    return inference != nullptr && inference->is_map() && inference->find("inducing") != nullptr;
  }
};

/// The likelihoods that may suit such targets, with the simplest first. A null one is gp's default.
std::vector<Config> likelihoods_for(const Targets& targets);

/// The candidates for such data, with the most useful first.
std::vector<Candidate> candidates_for(const Dataset& data, const Config& likelihood);

/// The names of the features that a gp sees, with an indicator for each category.
std::vector<std::string> encoded_features(const Dataset& data);

}  // namespace gpclab::automatic
