// Against the values of other software; see tests/reference/README.md.
#include <regex>

#include "support/support.hpp"

namespace gpclab::tests {
namespace {

Vector as_vector(const Json& list) {
  return Vector::NullaryExpr(std::ssize(list), [&](Index i) { return list.at(i).get<double>(); });
}

/// Our gradient under the reference's name for it, such as "terms[0].log_lengthscale[2]".
double peer_gradient(const Summary& summary, const std::string& name) {
  std::smatch parts;
  REQUIRE(std::regex_match(name, parts, std::regex(R"((.*)log_(sqrt_)?([a-z]+)(\[(\d+)\])?)")));
  const Vector& gradient =
      named(summary.gradient, fmt::format("kernel.{}{}", parts.str(1), parts.str(3)));
  return (parts[2].matched ? 2 : 1) * gradient[parts[5].matched ? std::stoi(parts.str(5)) : 0];
}

}  // namespace

TEST_CASE("Laplace and EP meet every binary case of GPML and GPstuff") {
  const auto folder = source_path("tests/reference/peers");
  int cases = 0;
  for (const Json& peer : read_json(folder / "cases.json")) {
    const std::string inference = peer.at("inference");
    if (inference != "laplace" && inference != "ep") {
      continue;
    }
    ++cases;
    INFO(peer.at("name").get<std::string>());
    const Dataset train = read_dataset(folder / peer.at("train").get<std::string>());
    const Dataset test = read_test_set(folder / peer.at("test").get<std::string>(), train);
    const Record record = fit_fixed(
        fmt::format("kernel: {}, likelihood: {}, inference: {{type: {}, tolerance: 1e-10}}",
                    peer.at("kernel").dump(), peer.at("likelihood").dump(), inference),
        train, &test);
    const auto tolerance = [&](const char* field) {
      return peer.at("tolerance").at(field).get<double>();
    };
    const auto check = [&](const char* field, const Matrix& found) {
      INFO(field);
      CHECK(distance(found, as_vector(peer.at(field))) <= tolerance(field));
    };
    CHECK_THAT(log_evidence(record), WithinAbs(peer.at("log_marginal"), tolerance("log_marginal")));
    for (const auto& entry : peer.at("gradient").items()) {
      INFO(entry.key());
      CHECK_THAT(peer_gradient(record.trial.summary, entry.key()),
                 WithinAbs(entry.value(), tolerance("gradient")));
    }
    check("latent_mean", record.trial.prediction.latent_mean);
    check("latent_variance", record.trial.prediction.latent_variance);
    check("probability", record.trial.prediction.probabilities().col(1));
  }
  CHECK(cases == 15);
}

}  // namespace gpclab::tests
