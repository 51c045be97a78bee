#include "posterior.hpp"

#include "gpclab/model/sites.hpp"

namespace gpclab::vecchia {

VecchiaPosterior::VecchiaPosterior(std::shared_ptr<const Approximation> prior,
                                   FactoredSystem system, Vector weights, const Vector& local_means)
    : prior_(std::move(prior)),
      system_(std::move(system)),
      weights_(std::move(weights)),
      local_means_(prior_->ordered(local_means)),
      root_weights_(prior_->root * prior_->ordered(weights_)) {}

VecchiaPosterior::Conditioned VecchiaPosterior::condition(const Inputs& inputs) const {
  const Pattern& pattern = prior_->pattern();
  // A new input has one more earlier row than the last training row has.
  const Index count = pattern.neighbours() + (pattern.neighbours() + 1 == pattern.size() ? 1 : 0);
  Lists neighbours = pattern.ordering()->neighbours(inputs, count);
  std::vector<Index> used(neighbours.entries.begin(), neighbours.entries.end());
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  Lists members = neighbours;
  for (Position& entry : members.entries) {
    entry = static_cast<Position>(std::ranges::lower_bound(used, entry) - used.begin());
  }
  Inputs all = prior_->inputs.select(used).followed_by(inputs);
  Index longest = 0;
  for (Index i = 0; i < members.size(); ++i) {
    longest = std::max(longest, std::ssize(members[i]));
  }
  Conditionals conditionals =
      Neighbourhoods{prior_->terms.local, prior_->nugget, all, members, longest}.conditionals({});
  return {std::move(neighbours), std::move(all), std::move(members), std::move(conditionals)};
}

Matrix VecchiaPosterior::interpolate(const Conditioned& given, const MatrixView& columns) {
  return Matrix::NullaryExpr(given.neighbours.size(), columns.cols(), [&](Index i, Index j) {
    return gather(given.conditionals.coefficients.col(i).data(), given.neighbours[i],
                  columns.col(j).data());
  });
}

LatentMarginals VecchiaPosterior::marginals(const Inputs& inputs) const {
  const Conditioned given = condition(inputs);
  const LowRankTerms& low_rank = prior_->terms.low_rank;
  const Matrix features = low_rank.features(inputs);
  const Matrix left = features.transpose() - interpolate(given, system_.absorbed());
  Vector variance = given.conditionals.variances + low_rank.variance_left(inputs, features) +
                    Matrix(left * system_.weight_covariance()).cwiseProduct(left).rowwise().sum();
  for (Index i = 0; const Factor::SparseVector& white :
                    system_.factor().whiten(given.neighbours, given.conditionals.coefficients)) {
    for (const auto& entry : white) {
      variance[i] += entry.second * entry.second;
    }
    ++i;
  }
  return {.means = prior_->prior.mean(inputs) + interpolate(given, local_means_) +
                   features.transpose() * root_weights_,
          .covariance = variance};
}

// Each part is f - b·f_N, so the kernel itself gives their covariances.
Matrix VecchiaPosterior::residual_covariance(const Conditioned& given) const {
  const Index count = given.members.size();
  const Index first = given.inputs.size() - count;
  const Matrix& b = given.conditionals.coefficients;
  Matrix covariance(count, count);
  parallel_for(count, [&](Index j) {
    std::vector<Index> own(given.members[j].begin(), given.members[j].end());
    Vector beta(own.size() + 1);
    beta << -b.col(j).head(own.size()), 1;
    own.push_back(first + j);
    Vector with_each = prior_->terms.local.cross(given.inputs, given.inputs.select(own)) * beta;
    with_each(own) +=
        prior_->nugget * prior_->terms.local.variance(given.inputs.select(own)).cwiseProduct(beta);
    for (Index i = 0; i < count; ++i) {
      covariance(i, j) =
          with_each[first + i] - gather(b.col(i).data(), given.members[i], with_each.data());
    }
  });
  return covariance;
}

std::optional<Matrix> VecchiaPosterior::joint_covariance(const Inputs& inputs) const {
  const Conditioned given = condition(inputs);
  const LowRankTerms& low_rank = prior_->terms.low_rank;
  const Matrix features = low_rank.features(inputs);
  const Matrix left = features.transpose() - interpolate(given, system_.absorbed());
  Symmetric covariance{residual_covariance(given) + low_rank.gram_left(inputs, features)};
  covariance.lower += Matrix(left * system_.weight_covariance()) * left.transpose();

  const auto whites = system_.factor().whiten(given.neighbours, given.conditionals.coefficients);
  Vector spread = Vector::Zero(prior_->pattern().size());
  for (Index j = 0; j < inputs.size(); ++j) {
    for (const auto& [row, value] : whites[j]) {
      spread[row] = value;
    }
    for (Index i = j; i < inputs.size(); ++i) {
      double sum = 0;
      for (const auto& [row, value] : whites[i]) {
        sum += spread[row] * value;
      }
      covariance.lower(i, j) += sum;
    }
    for (const auto& entry : whites[j]) {
      spread[entry.first] = 0;
    }
  }
  return covariance.dense();
}

NamedArrays VecchiaPosterior::save() const {
  return with_type({{"site_precision", sites()->precision},
                    {"weights", weights_},
                    {"local_means", prior_->by_row(local_means_)},
                    {"nugget", Matrix{{prior_->nugget}}}},
                   kType);
}

std::optional<Sites> VecchiaPosterior::sites() const {
  return Sites{prior_->by_row(system_.factor().precision()), weights_};
}

std::optional<LatentMarginals> VecchiaPosterior::leave_one_out() const {
  const Vector means =
      prior_->prior.mean(prior_->inputs) + local_means_ + prior_->root.transpose() * root_weights_;
  const Vector variances = system_.variances(SelectedInverse(system_.factor()));
  return without_own_sites(
      {.means = prior_->by_row(means), .covariance = prior_->by_row(variances)}, *sites());
}

}  // namespace gpclab::vecchia
