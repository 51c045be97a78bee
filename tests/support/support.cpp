#include "support/support.hpp"

#include <zlib.h>

#include <cstdlib>
#include <numbers>

#include "base/files.hpp"
#include "gpclab/numerics/blocks.hpp"

namespace gpclab::tests {

Json read_json(const std::filesystem::path& file) { return Json::parse(read_file(file)); }

const Registry& registry() {
  static const Registry loaded = [] {
    auto all = Registry::with_default_plugins();
    all.load_plugins(test_plugin_file());
    return all;
  }();
  return loaded;
}

Record fit_gp(const std::string& options, const Dataset& train, const Dataset* test) {
  return run_trial(*make<Estimator>(fmt::format("{{type: gp, {}}}", options)),
                   {{train, true}, test, true}, {});
}

Record fit_fixed(const std::string& options, const Dataset& train, const Dataset* test) {
  Record record = fit_gp("tune: none, standardize: false, " + options, train, test);
  INFO(options << ": " << record.error << all_warnings(record));
  REQUIRE(record.trial.summary.status == Status::converged);
  return record;
}

Record fit_method(const std::string& yaml, const Dataset& train, const Dataset* test) {
  Record record = run_trial(*make<Estimator>(yaml), {{train}, test, true}, {});
  INFO(yaml << ": " << record.error << all_warnings(record));
  REQUIRE(record.trial.summary.status == Status::converged);
  return record;
}

double score(const std::string& metric, const Record& record) {
  return make<Metric>(metric)->score(record.trial).value();
}

Solution infer(const std::string& inference, const std::string& likelihood, double variance,
               double lengthscale, const Dataset& train, const NamedArrays* warm_start) {
  const std::vector<Vector> values{Vector::Constant(1, variance), Vector::Constant(1, lengthscale)};
  const Prior prior(make<Mean>("zero"), make<Kernel>("squared_exponential"), values);
  return make<Inference>(inference)->infer({{&prior, 1},
                                            *make<Likelihood>(likelihood),
                                            train.inputs,
                                            {train.targets, {}},
                                            false,
                                            true,
                                            warm_start},
                                           {.on_warning = [](const std::string&) {}});
}

void check_gradient(const std::string& options, const Dataset& train, double tolerance) {
  const auto estimator =
      make<Estimator>("{type: gp, tune: none, standardize: false, " + options + "}");
  const Summary centre = fit_fixed(options, train).trial.summary;
  REQUIRE(centre.gradient.size() == centre.hyperparameters.size());
  for (std::size_t k = 0; k < centre.gradient.size(); ++k) {
    const std::string& path = centre.gradient[k].path;
    const bool real = path.find("mean.") != std::string::npos || path.ends_with("mixing");
    const Domain domain = path.ends_with("thresholds") ? Domain::increasing
                          : real                       ? Domain::real
                                                       : Domain::positive;
    for (Index i = 0; i < centre.gradient[k].value.size(); ++i) {
      INFO(options << ": " << path << " " << i);
      const auto moved = [&](double step) {
        Summary source = centre;
        Vector& values = source.hyperparameters[k].value;
        values = moved_along(domain, values, i, step);
        return estimator->fit({train, false, false, &source}, {})->summary().log_evidence->value;
      };
      CHECK_THAT(centre.gradient[k].value[i], WithinAbs(derivative(moved), tolerance));
    }
  }
}

double log_evidence(const Record& record) {
  return record.trial.summary.log_evidence.value().value;
}

const Vector& named(const std::vector<NamedValue>& values, const std::string& path) {
  const auto found = std::ranges::find(values, path, &NamedValue::path);
  if (found == values.end()) {
    throw std::out_of_range("no value is named " + path);
  }
  return found->value;
}

std::string all_warnings(const Record& record) {
  return fmt::to_string(fmt::join(record.warnings, "\n"));
}

Dataset two_classes(Index rows, Index features, std::uint64_t seed) {
  RandomStream random(seed);
  const Matrix x = random.normals(rows, features);
  const Array score = 2 * (1.5 * x.col(0).array()).sin() + x.col(features - 1).array() +
                      random.normals(rows, 1).array();
  return {Inputs(x), {(score > 0).cast<double>(), {"no", "yes"}}, {"label"}};
}

Dataset many_classes(Index rows, Index classes) {
  RandomStream random(1);
  Dataset data{Inputs(random.normals(rows, 2)), {Matrix(rows, 1)}, {"label"}};
  const Matrix noisy = data.inputs.features() + random.normals(rows, 2) / 3;
  for (Index i = 0; i < rows; ++i) {
    const double turn = std::atan2(noisy(i, 0), noisy(i, 1)) / (2 * std::numbers::pi) + 0.5;
    data.targets.values(i) = std::floor(turn * static_cast<double>(classes));
  }
  for (Index c = 0; c < classes; ++c) {
    data.targets.classes.push_back(std::to_string(c));
  }
  return data;
}

Matrix plain_gram(const Dataset& data, double variance, double lengthscale) {
  const Matrix x = data.inputs.features() / lengthscale;
  return Matrix::NullaryExpr(data.size(), data.size(), [&](Index i, Index j) {
    return variance * std::exp(-(x.row(i) - x.row(j)).squaredNorm() / 2);
  });
}

double on_contrast_grid(const Vector& mean, const Matrix& covariance,
                        const std::function<double(const Vector&)>& g) {
  const Matrix q = contrasts(mean.size());
  const Matrix root = q * semidefinite_root(q.transpose() * covariance * q);
  const Vector nodes = Vector::LinSpaced(81, -8, 8);
  Eigen::Array2d sums = Eigen::Array2d::Zero();
  for (const double x : nodes) {
    for (const double y : nodes) {
      sums += std::exp(-(x * x + y * y) / 2) *
              Eigen::Array2d(1, g(mean + root * Eigen::Vector2d(x, y).head(root.cols())));
    }
  }
  return sums[1] / sums[0];
}

double distance(const MatrixView& a, const MatrixView& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols() || (a - b).hasNaN()) {
    return std::numeric_limits<double>::infinity();
  }
  return a.size() == 0 ? 0 : (a - b).cwiseAbs().maxCoeff();
}

double derivative(const std::function<double(double)>& function, double step) {
  return (8 * (function(step) - function(-step)) - (function(2 * step) - function(-2 * step))) /
         (12 * step);
}

std::filesystem::path write_gzip(const std::filesystem::path& file, std::string_view content,
                                 int copies) {
  gzFile stream = gzopen(file.c_str(), "wb");
  for (int copy = 0; copy < copies; ++copy) {
    gzwrite(stream, content.data(), content.size());
  }
  REQUIRE(gzclose(stream) == Z_OK);
  return file;
}

}  // namespace gpclab::tests
