#include <set>

#include "gpclab/model/prior.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

/// A kernel, and its definition written out plainly.
struct KernelCase {
  std::string yaml;
  std::function<double(const Vector&, const Vector&)> formula;
};

std::vector<KernelCase> kernel_cases() {
  std::vector<KernelCase> cases{
      {"{type: constant, variance: 2}", [](const Vector&, const Vector&) { return 2.0; }},
      {"{type: linear, variance: 2}",
       [](const Vector& x, const Vector& z) { return 2 * x.dot(z); }},
      {"{type: neural_network, variance: 2, lengthscale: 3}", [](const Vector& x, const Vector& z) {
         return 2 * std::asin((1 + x.dot(z)) / std::sqrt((10 + x.dot(x)) * (10 + z.dot(z))));
       }}};
  const std::vector<std::pair<std::string, double (*)(double)>> profiles{
      {"squared_exponential", [](double r) { return std::exp(-r * r / 2); }},
      {"matern, nu: 0.5", [](double r) { return std::exp(-r); }},
      {"matern, nu: 1.5",
       [](double r) { return (1 + std::sqrt(3) * r) * std::exp(-std::sqrt(3) * r); }},
      {"matern, nu: 2.5",
       [](double r) {
         return (1 + std::sqrt(5) * r + 5 * r * r / 3) * std::exp(-std::sqrt(5) * r);
       }},
      {"rational_quadratic, alpha: 0.7", [](double r) { return std::pow(1 + r * r / 1.4, -0.7); }}};
  const std::vector<std::pair<std::string, Vector>> scales{
      {"1.5", Vector::Constant(3, 1.5)}, {"[0.5, 2, 4]", Eigen::Vector3d(0.5, 2, 4)}};
  for (const auto& profile : profiles) {
    for (const auto& scale : scales) {
      cases.push_back(
          {fmt::format("{{type: {}, variance: 2, lengthscale: {}}}", profile.first, scale.first),
           [=](const Vector& x, const Vector& z) {
             return 2 * profile.second((x - z).cwiseQuotient(scale.second).norm());
           }});
    }
  }
  const KernelCase a = cases[1];
  const KernelCase b = cases[4];
  const KernelCase c = cases.back();
  const KernelCase sum{
      fmt::format("{{type: sum, terms: [{}, {}]}}", a.yaml, b.yaml),
      [=](const Vector& x, const Vector& z) { return a.formula(x, z) + b.formula(x, z); }};
  cases.push_back(sum);
  cases.push_back({fmt::format("{{type: product, terms: [{}, {}, {}]}}", c.yaml, sum.yaml, a.yaml),
                   [=](const Vector& x, const Vector& z) {
                     return c.formula(x, z) * sum.formula(x, z) * a.formula(x, z);
                   }});
  return cases;
}

/// Among them a repeated row, a nearly repeated one and the origin.
Inputs awkward_inputs(Index rows, std::uint64_t seed) {
  Matrix x = RandomStream(seed).normals(rows, 3);
  x.row(1) = x.row(rows - 1);
  x.row(2) = x.row(rows - 2).array() + 1e-9;
  x.row(3).setZero();
  return Inputs(x);
}

struct KernelUnderTest {
  explicit KernelUnderTest(const std::string& yaml) : kernel(make<Kernel>(yaml)) {
    for (const Hyperparameter& each : kernel->hyperparameters()) {
      values.push_back(each.value);
    }
  }

  [[nodiscard]] Prior prior(Parameters at) const {
    return {make<Mean>("{type: constant}"), kernel, at};
  }

  std::shared_ptr<const Kernel> kernel;
  std::vector<Vector> values{Vector::Constant(1, 0.3)};  // the mean's comes first
};

}  // namespace

TEST_CASE("Every built-in kernel has a test case") {
  std::set<std::string> tested{"matches"};
  for (const KernelCase& each : kernel_cases()) {
    tested.insert(Config::parse(each.yaml).at("type").text());
  }
  CHECK(std::vector(tested.begin(), tested.end()) == registry().names(Kernel::kKind));
}

TEST_CASE("Kernels match their formulas in every block and are positive semidefinite") {
  const Inputs x = awkward_inputs(200, 1);  // more than one tile
  const Inputs z = x.slice(150, 49);
  for (const KernelCase& each : kernel_cases()) {
    INFO(each.yaml);
    const KernelUnderTest tested(each.yaml);
    const Prior prior = tested.prior(tested.values);
    const Matrix plain = Matrix::NullaryExpr(x.size(), x.size(), [&](Index i, Index j) {
      return each.formula(x.features().row(i), x.features().row(j));
    });
    const double tolerance = 1e-13 * plain.maxCoeff();
    CHECK(distance(prior.gram(x).dense(), plain) < tolerance);
    CHECK(distance(prior.cross(x, z), plain.middleCols(150, 49)) < tolerance);
    CHECK(distance(prior.variance(x), plain.diagonal()) < tolerance);
    CHECK(Cholesky::of({prior.gram(x).dense() + 100 * tolerance * Matrix::Identity(200, 200)}));
  }
}

TEST_CASE("Kernel gradients match differences for every kind of adjoint") {
  const Inputs x = awkward_inputs(200, 1);
  const Inputs z = x.slice(0, 7);
  RandomStream random(2);
  const PriorAdjoint adjoint{.grams = {{x, {random.normals(200, 200)}}},
                             .crosses = {{z, x, random.normals(7, 200)}},
                             .mean = random.normals(200, 1),
                             .variance = random.normals(200, 1)};
  for (const KernelCase& each : kernel_cases()) {
    const KernelUnderTest tested(each.yaml);
    std::vector<Vector> gradients = zeros_like(tested.values);
    tested.prior(tested.values).backpropagate(x, adjoint, gradients);
    for (std::size_t k = 0; k < gradients.size(); ++k) {
      for (Index i = 0; i < gradients[k].size(); ++i) {
        const double expected = derivative([&](double h) {
          std::vector<Vector> moved = tested.values;
          moved[k][i] = k == 0 ? moved[k][i] + h : moved[k][i] * std::exp(h);
          const Prior prior = tested.prior(moved);
          return prior.gram(x).dense().cwiseProduct(adjoint.grams[0].adjoint.dense()).sum() +
                 prior.cross(z, x).cwiseProduct(adjoint.crosses[0].adjoint).sum() +
                 prior.mean(x).dot(adjoint.mean) + prior.variance(x).dot(adjoint.variance);
        });
        INFO(each.yaml << ", hyperparameter " << k << ", entry " << i);
        CHECK_THAT(gradients[k][i], WithinAbs(expected, 1e-8 * (10 + std::abs(expected))));
      }
    }
  }
}

TEST_CASE("A pairwise kernel on strings equals the linear kernel on their indicator vectors") {
  const std::vector<std::string> words{"aab", "abb", "bba", "bab", "aaa", "bbb"};
  const Matrix indicators = Matrix::NullaryExpr(
      6, 6, [&](Index i, Index j) { return words[i][j / 2] == 'a' + j % 2 ? 1.0 : 0.0; });
  const Targets labels{Matrix{{1}, {1}, {0}, {0}, {1}, {0}}, {"no", "yes"}};
  const Dataset text{Inputs({.features = Matrix(6, 0), .texts = {{"word", words}}}), labels};
  const Record found = fit_fixed("kernel: {type: matches, variance: 2}", text);
  const Record expected =
      fit_fixed("kernel: {type: linear, variance: 2}", {Inputs(indicators), labels});
  CHECK_THAT(log_evidence(found), WithinAbs(log_evidence(expected), 1e-12));
  CHECK(distance(found.trial.summary.gradient[0].value, expected.trial.summary.gradient[0].value) <
        1e-8);
  CHECK(fit_gp("kernel: matches", text, &text).trial.summary.status == Status::converged);
  CHECK_THAT(fit_gp("kernel: linear", text).error, contains("these columns hold text: word"));
}

}  // namespace gpclab::tests
