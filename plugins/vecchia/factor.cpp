#include "factor.hpp"

#include <queue>

#include "gpclab/numerics/special.hpp"

namespace gpclab::vecchia {

Factor::Factor(const SparsePrior& prior, Vector precision)
    : prior_(prior),
      pattern_(*prior.pattern),
      lists_(pattern_.lists()),
      precision_(std::move(precision)),
      diagonal_(precision_),
      variances_(precision_.size()),
      lower_(allocate(std::ssize(lists_.entries), 1)) {
  lower_.setZero();
  std::vector<Slots> all_slots = slots_for_workers(pattern_.size());
  // Each slot has its ρ and its c.
  std::vector<Eigen::Matrix2Xd> all_pairs(
      all_slots.size(), Eigen::Matrix2Xd::Zero(2, Slots::kFirst + pattern_.longest()));
  pattern_.for_each_row(Direction::fine_to_coarse, [&](Position i, Index worker) {
    if (!(s(i) > 0)) {
      throw NumericalError(
          "the posterior is improper, or the kernel is too smooth for Vecchia's approximation; try "
          "a matern kernel, or a larger nugget");
    }
    const double inverse = 1 / s(i);
    const double e = variances_[i] = prior_.d(i) * inverse;
    const Positions list = lists_[i];
    const Index count = std::ssize(list);
    const auto b = [&, end = pattern_.neighbours()](Index k) {
      return k < end ? prior_.b(i)[k] : 0;
    };
    Slots& slots = all_slots[worker];
    Eigen::Matrix2Xd& pairs = all_pairs[worker];
    slots.set(list);
    for (Index k = 0; k < count; ++k) {
      pairs.col(Slots::kFirst + k) << rho(i)[k], inverse * b(k) - e * rho(i)[k];
    }
    for (Index k = 0; k < count; ++k) {
      const Eigen::Vector2d own(b(k), rho(i)[k] + diagonal_[i] * b(k));
      diagonal_[list[k]] += own.dot(pairs.col(Slots::kFirst + k));
      double* entry = lower_.data() + lists_.starts[list[k]];
      for (const Position other : lists_[list[k]]) {
        *entry++ += own.dot(pairs.col(slots[other]));
      }
    }
    slots.remove(list);
  });
}

double Factor::log_determinant() const {
  Array terms = diagonal_.array() * prior_.conditionals.variances.array();
  vectorized::log1p(entries(terms));
  return terms.sum();
}

void Factor::coefficients(Index i, double* c) const {
  const Index count = std::ssize(lists_[i]);
  const Index near = std::min(count, pattern_.neighbours());
  Eigen::Map<Vector>(c, count) = -variances_[i] * Eigen::Map<const Vector>(rho(i), count);
  Eigen::Map<Vector>(c, near) += 1 / s(i) * Eigen::Map<const Vector>(prior_.b(i), near);
}

void Factor::slopes(Index i, double* g) const {
  const Index count = std::ssize(lists_[i]);
  const Index near = std::min(count, pattern_.neighbours());
  Eigen::Map<Vector>(g, count) = 1 / s(i) * Eigen::Map<const Vector>(rho(i), count);
  Eigen::Map<Vector>(g, near) += diagonal_[i] / s(i) * Eigen::Map<const Vector>(prior_.b(i), near);
}

void Factor::to_latent(const Vector& y, Vector& x, Vector& z) const {
  x.resize(y.size());
  z.resize(y.size());
  pattern_.for_each_row(Direction::coarse_to_fine, [&](Position i, Index /*worker*/) {
    const double mean = gather(prior_.b(i), pattern_.neighbours_of(i), x.data());
    const double pull = y[i] - gather(rho(i), lists_[i], x.data());
    const double inverse = 1 / s(i);
    x[i] = inverse * mean + variances_[i] * pull;
    z[i] = inverse * (pull - diagonal_[i] * mean);
  });
}

Vector Factor::from_weights(Vector v, const Vector& z) const {
  pattern_.for_each_row(Direction::fine_to_coarse, [&](Position i, Index /*worker*/) {
    const double y = v[i] += z[i];
    scatter(y / s(i) - z[i], prior_.b(i), pattern_.neighbours_of(i), v.data());
    scatter(-variances_[i] * y, rho(i), lists_[i], v.data());
  });
  return v;
}

// The entries spread to ever coarser rows and die away, so a few hundred of them are enough.
std::vector<Factor::SparseVector> Factor::whiten(const Lists& lists, const Matrix& values) const {
  constexpr double kNegligible = 3e-4;
  std::vector<SparseVector> all(lists.size());
  Vector y = Vector::Zero(pattern_.size());
  std::vector<bool> is_queued(pattern_.size());
  std::priority_queue<Position> queue;
  const auto add = [&](double factor, const double* from, Positions list) {
    for (const Position j : list) {
      y[j] += factor * *from++;
      if ((std::abs(y[j]) > kNegligible || j <= pattern_.longest()) && !is_queued[j]) {
        is_queued[j] = true;
        queue.push(j);
      }
    }
  };
  const auto clear = [&](Positions list) {
    std::ranges::for_each(list, [&](Position j) { y[j] = 0; });
  };
  Vector c(pattern_.longest());
  for (Index k = 0; k < lists.size(); ++k) {
    add(1, values.col(k).data(), lists[k]);
    while (!queue.empty()) {
      const Position i = queue.top();
      queue.pop();
      is_queued[i] = false;
      all[k].emplace_back(i, std::sqrt(variances_[i]) * y[i]);
      coefficients(i, c.data());
      add(y[i], c.data(), lists_[i]);
    }
    clear(lists[k]);
    for (const auto& entry : all[k]) {
      clear(lists_[entry.first]);
    }
  }
  return all;
}

}  // namespace gpclab::vecchia
