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
  /// The evidence, its gradient and the predictions, each to the case's tolerance.
  void check(const Record& record) const;
};

/// Those whose `inference` and likelihood are as given; by default, both of the two-class links.
std::vector<PeerCase> peer_cases(const std::string& inference, const std::string& likelihood = "");

/// Our gradient under the reference's name for it, such as "terms[0].log_lengthscale[2]".
double peer_gradient(const Summary& summary, std::string name);

/// One list of multinomial-logit/cases.json, and one of the data files beside it.
Json logit_cases(const std::string& list);
Dataset logit_data(const std::string& file);

/// A row for each item of a list, whatever that item's own shape.
Matrix json_matrix(const Json& list);

/// A file of hard-inputs/, without its extension.
Dataset hard(const std::string& name, const ReadOptions& options = {});

/// Options of `gp` for a squared exponential kernel.
std::string model(const std::string& inference, const std::string& likelihood, double variance = 1,
                  const std::string& lengthscale = "1");

Vector positive_probability(const Record& record);

}  // namespace gpclab::tests
