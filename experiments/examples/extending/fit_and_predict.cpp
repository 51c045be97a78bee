// Fits a classifier and predicts, with libgpclab and no YAML file.
#include <iostream>

#include "gpclab/model/estimator.hpp"

int main() {
  const auto registry = gpclab::Registry::with_default_plugins();
  const auto estimator = registry.make<gpclab::Estimator>(
      gpclab::Config::parse("{type: gp, kernel: matern, inference: ep}"));

  const gpclab::Matrix x{{-3}, {-2}, {-1.5}, {-1}, {-0.2}, {0.2}, {1}, {1.5}, {2}, {3}};
  const gpclab::Matrix y{{0}, {0}, {0}, {0}, {1}, {0}, {1}, {1}, {1}, {1}};
  const gpclab::Dataset train{gpclab::Inputs(x), {y, {"no", "yes"}}};
  const gpclab::Context context;  // the seed, and where warnings go
  const auto model = estimator->fit({train}, context);

  const gpclab::Inputs test(gpclab::Matrix{{-2}, {0}, {2}});
  std::cout << "log evidence " << model->summary().log_evidence->value << "\np(no) p(yes)\n"
            << model->predict(test, context).probabilities() << '\n';
}
