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
  constexpr Index kCacheLine = 8;  // It keeps the workers' columns apart.
  lower_.setZero();
  std::vector<Slots> all_slots = slots_for_workers(pattern_.size());
  Matrix all_c(pattern_.longest() + kCacheLine, all_slots.size());
  pattern_.for_each_row(Direction::fine_to_coarse, [&](Position i, Index worker) {
    if (!(s(i) > 0)) {
      throw NumericalError(
          "the posterior is improper, or the kernel is too smooth for Vecchia's approximation; try "
          "a matern kernel, or a larger nugget");
    }
    variances_[i] = prior_.d(i) / s(i);
    double* const c = all_c.col(worker).data();
    coefficients(i, c);
    const Positions list = lists_[i];
    Slots& slots = all_slots[worker];
    slots.set(list);
    pattern_.for_each_pair(i, [&, own = rho(i)](Index k) {
      const double b = k < pattern_.neighbours() ? prior_.b(i)[k] : 0;
      const double h = own[k] + diagonal_[i] * b;
      diagonal_[list[k]] += b * own[k] + h * c[k];
      return [=, &slots, lower = lower_.data()](Position other, Index entry) {
        const Index l = slots[other];
        lower[entry] += b * own[l] + h * c[l];
      };
    });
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
    const double of_b = y / s(i) - z[i];
    const double of_rho = -variances_[i] * y;
    const Positions near = pattern_.neighbours_of(i);
    const double* const b = prior_.b(i);
    const double* const own = rho(i);
    double* const into = v.data();
    for (std::size_t k = 0; k < near.size(); ++k) {
      into[near[k]] += of_b * b[k] + of_rho * own[k];
    }
    scatter(of_rho, own + near.size(), lists_[i].subspan(near.size()), into);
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
