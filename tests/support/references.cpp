#include "support/references.hpp"

#include <regex>

namespace gpclab::tests {

std::string PeerCase::model(const std::string& inference) const {
  return fmt::format("kernel: {}, likelihood: {}, inference: {}", expected.at("kernel").dump(),
                     expected.at("likelihood").dump(), inference);
}

Vector PeerCase::values(const char* field) const {
  const Json& list = expected.at(field);
  return Vector::NullaryExpr(std::ssize(list), [&](Index i) { return list.at(i).get<double>(); });
}

std::vector<PeerCase> peer_cases(const std::string& inference) {
  const auto folder = source_path("tests/reference/peers");
  std::vector<PeerCase> cases;
  for (const Json& peer : read_json(folder / "cases.json")) {
    if (peer.at("inference") == inference) {
      const Dataset train = read_dataset(folder / peer.at("train").get<std::string>());
      cases.push_back(
          {peer, train, read_test_set(folder / peer.at("test").get<std::string>(), train)});
    }
  }
  return cases;
}

double peer_gradient(const Summary& summary, const std::string& name) {
  std::smatch parts;
  REQUIRE(std::regex_match(name, parts, std::regex(R"((.*)log_(sqrt_)?([a-z]+)(\[(\d+)\])?)")));
  const Vector& gradient =
      named(summary.gradient, fmt::format("kernel.{}{}", parts.str(1), parts.str(3)));
  return (parts[2].matched ? 2 : 1) * gradient[parts[5].matched ? std::stoi(parts.str(5)) : 0];
}

Dataset hard(const std::string& name, const ReadOptions& options) {
  return read_dataset(source_path("tests/reference/hard-inputs/" + name + ".csv"), options);
}

std::string model(const std::string& inference, const std::string& likelihood, double variance,
                  const std::string& lengthscale) {
  return fmt::format("inference: {}, likelihood: {}, kernel: {{variance: {}, lengthscale: {}}}",
                     inference, likelihood, variance, lengthscale);
}

Vector positive_probability(const Record& record) {
  return record.trial.prediction.probabilities().col(1);
}

}  // namespace gpclab::tests
