// A likelihood for two classes. Its density is enough for EP, the variational method and the
// chains; Laplace's method also needs derivatives, from a SmoothLikelihood.
#include "gpclab/model/likelihood.hpp"

#include <cmath>
#include <numbers>

#include "gpclab/registry/plugin.hpp"

namespace {

using namespace gpclab;

class Cauchit final : public ScalarLikelihood {
 public:
  /// log(1/2 + atan(y f) / π), in a form that keeps its digits in the lower tail.
  [[nodiscard]] double log_density(const Observation& y, double f) const override {
    return std::log(std::atan2(1.0, -y.sign() * f) / std::numbers::pi);
  }
};

}  // namespace

GPCLAB_PLUGIN(registry) {
  registry.add<Cauchit>({.name = "my_component",
                         .description = "The Cauchy link, whose heavy tails forgive outliers."});
}
