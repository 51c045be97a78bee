#include "gpclab/model/parametric.hpp"

namespace gpclab {

std::vector<Vector> zeros_like(Parameters parameters) {
  std::vector<Vector> zeros;
  for (const Vector& values : parameters) {
    zeros.emplace_back(Vector::Zero(values.size()));
  }
  return zeros;
}

std::vector<TypicalValue> Parametric::typical_values(const Dataset& /*train*/) const {
  std::vector<TypicalValue> typical;
  for (const Hyperparameter& given : hyperparameters_) {
    typical.push_back(given.value.size() > 0
                          ? TypicalValue{given.value, given.is_list}
                          : TypicalValue::scalar(from_coordinate(given.domain, 0)));
  }
  return typical;
}

std::optional<std::string> Parametric::objection(const Dataset& /*train*/) const {
  return std::nullopt;
}

void Parametric::add_numerical_gradient(const std::function<double(Parameters)>& objective,
                                        Parameters parameters, Gradients gradients) const {
  constexpr double kStep = 1e-5;  // near the cube root of the rounding unit
  std::vector<Vector> moved(parameters.begin(), parameters.end());
  for (std::size_t k = 0; k < moved.size(); ++k) {
    const Domain domain = hyperparameters_[k].domain;
    for (Index i = 0; i < moved[k].size(); ++i) {
      const auto at = [&](double step) {
        moved[k][i] = from_coordinate(domain, to_coordinate(domain, parameters[k][i]) + step);
        return objective(moved);
      };
      gradients[k][i] += (at(kStep) - at(-kStep)) / (2 * kStep);
      moved[k][i] = parameters[k][i];
    }
  }
}

void append_hyperparameters(std::vector<Hyperparameter>& all, const std::string& prefix,
                            const Parametric& part) {
  for (Hyperparameter hyperparameter : part.hyperparameters()) {
    hyperparameter.path = prefix + "." + hyperparameter.path;
    all.push_back(std::move(hyperparameter));
  }
}

}  // namespace gpclab
