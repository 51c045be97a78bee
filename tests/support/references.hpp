// The files of tests/reference/.
#pragma once

#include "support/support.hpp"

namespace gpclab::tests {

/// One case of peers/cases.json, with its data.
struct PeerCase {
  Json expected;
  Dataset train;
  Dataset test;

  [[nodiscard]] std::string name() const { return expected.at("name"); }
  /// With the case's kernel and likelihood, as options of `gp`.
  [[nodiscard]] std::string model(const std::string& inference) const;
  [[nodiscard]] Vector values(const char* field) const;
};

/// Those whose `inference` is as given.
std::vector<PeerCase> peer_cases(const std::string& inference);

/// Our gradient under the reference's name for it, such as "terms[0].log_lengthscale[2]".
double peer_gradient(const Summary& summary, const std::string& name);

/// A file of hard-inputs/, without its extension.
Dataset hard(const std::string& name, const ReadOptions& options = {});

/// Options of `gp` for a squared exponential kernel.
std::string model(const std::string& inference, const std::string& likelihood, double variance = 1,
                  const std::string& lengthscale = "1");

Vector positive_probability(const Record& record);

}  // namespace gpclab::tests
