#include "end_to_end/program.hpp"

namespace gpclab::tests {

TEST_CASE("The quick studies of the papers meet their expectations") {
  const std::string name = GENERATE(
      as<std::string>{}, "bishop-classification", "bishop-priors", "bishop-relevance",
      "bishop-sinusoid", "rasmussen-williams-likelihoods", "rasmussen-williams-line",
      "rasmussen-williams-linear", "rasmussen-williams-one-site", "rasmussen-williams-square");
  const Scratch scratch;
  const Outcome outcome =
      gpclab({"run", source_path("experiments/papers/" + name + ".yaml"), "--out", scratch / name});
  INFO(name << '\n' << outcome.out << outcome.err);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, contains("\nmet "));
}

}  // namespace gpclab::tests
