// Against the values of other software; see tests/reference/README.md.
#include "support/references.hpp"

namespace gpclab::tests {

TEST_CASE("Laplace and EP meet every binary case of GPML") {
  const std::string inference = GENERATE("laplace", "ep");
  const std::vector<PeerCase> cases = peer_cases(inference);
  REQUIRE(cases.size() == (inference == "ep" ? 7 : 8));
  for (const PeerCase& peer : cases) {
    INFO(peer.name());
    const Record record =
        fit_fixed(peer.model(fmt::format("{{type: {}, tolerance: 1e-10}}", inference)), peer.train,
                  &peer.test);
    const auto tolerance = [&](const char* field) {
      return peer.expected.at("tolerance").at(field).get<double>();
    };
    const auto check = [&](const char* field, const Matrix& found) {
      INFO(field);
      CHECK(distance(found, peer.values(field)) <= tolerance(field));
    };
    CHECK_THAT(log_evidence(record),
               WithinAbs(peer.expected.at("log_marginal"), tolerance("log_marginal")));
    for (const auto& entry : peer.expected.at("gradient").items()) {
      INFO(entry.key());
      CHECK_THAT(peer_gradient(record.trial.summary, entry.key()),
                 WithinAbs(entry.value(), tolerance("gradient")));
    }
    check("latent_mean", record.trial.prediction.latent_mean);
    check("latent_variance", record.trial.prediction.latent_variance);
    check("probability", positive_probability(record));
  }
}

}  // namespace gpclab::tests
