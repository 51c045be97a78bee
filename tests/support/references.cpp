#include "support/references.hpp"

namespace gpclab::tests {

double peer_gradient(const Summary& summary, std::string name) {
  const bool of_root = name.find("log_sqrt_") != std::string::npos;
  name.erase(name.find("log_"), of_root ? 9 : 4);
  Index entry = 0;
  if (name.ends_with(']')) {
    entry = std::stoi(name.substr(name.rfind('[') + 1));
    name.erase(name.rfind('['));
  }
  return (of_root ? 2 : 1) *
         named(summary.gradient,
               (name == "noise_variance" ? "likelihood." : "kernel.") + name)[entry];
}

std::string PeerCase::model(const std::string& inference) const {
  return fmt::format("kernel: {}, likelihood: {}, inference: {}", expected.at("kernel").dump(),
                     expected.at("likelihood").dump(), inference);
}

Vector PeerCase::values(const char* field) const { return json_matrix(expected.at(field)); }

void PeerCase::check(const Record& record) const {
  INFO(name());
  const auto tolerance = [&](const char* field) {
    return expected.at("tolerance").at(field).get<double>();
  };
  CHECK_THAT(log_evidence(record),
             WithinAbs(expected.at("log_marginal"), tolerance("log_marginal")));
  for (const auto& entry : expected.at("gradient").items()) {
    INFO(entry.key());
    CHECK_THAT(peer_gradient(record.trial.summary, entry.key()),
               WithinAbs(entry.value(), tolerance("gradient")));
  }
  const auto compare = [&](const char* field, const Matrix& found) {
    INFO(field);
    const Matrix wanted = json_matrix(expected.at(field));
    CHECK(distance(found.rightCols(wanted.cols()), wanted) <= tolerance(field));
  };
  compare("latent_mean", record.trial.prediction.latent_mean);
  compare("latent_variance", record.trial.prediction.latent_variance);
  if (!train.targets.classes.empty()) {
    compare("probability", record.trial.prediction.probabilities());
  }
}

std::vector<PeerCase> peer_cases(const std::string& inference, const std::string& likelihood) {
  const auto folder = source_path("tests/reference/peers");
  std::vector<PeerCase> cases;
  for (const Json& peer : read_json(folder / "cases.json")) {
    const std::string own = peer.at("likelihood");
    if (peer.at("inference") == inference &&
        (own == "probit" || own == "logit" ? "" : own) == likelihood) {
      const Dataset train = read_dataset(folder / peer.at("train").get<std::string>());
      cases.push_back(
          {peer, train, read_test_set(folder / peer.at("test").get<std::string>(), train)});
    }
  }
  return cases;
}

Json logit_cases(const std::string& list) {
  return read_json(source_path("tests/reference/multinomial-logit/cases.json")).at(list);
}

Dataset logit_data(const std::string& file) {
  return read_dataset(source_path("tests/reference/multinomial-logit/" + file));
}

Matrix json_matrix(const Json& list) {
  if (list.is_number()) {
    return Matrix::Constant(1, 1, list);
  }
  Matrix rows(std::ssize(list), json_matrix(list.at(0)).size());
  for (Index i = 0; i < rows.rows(); ++i) {
    rows.row(i) = json_matrix(list.at(i)).reshaped().transpose();
  }
  return rows;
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
