#include "factor.hpp"

#include <queue>

#include "gpclab/numerics/special.hpp"

namespace gpclab::vecchia {
namespace {

/// What one column of the update R += b ρᵀ + h cᵀ has in common.
struct Column {
  double rho;
  double c;
};

/// Adds a row of that update to the entries of these columns. This loop takes most of a fit's time.
inline void add_to_row(double b, double h, const Column* columns, const Slots& slots,
                       Positions list, double* entries) {
#pragma GCC unroll 4
  for (std::size_t k = 0; k < list.size(); ++k) {
    const Column& column = columns[slots[list[k]]];
    entries[k] += b * column.rho + h * column.c;
  }
}

}  // namespace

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
  std::vector all_columns(all_slots.size(),
                          std::vector<Column>(Slots::kFirst + pattern_.longest()));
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
    const Index near = pattern_.neighbours();
    const double* const b = prior_.b(i);
    const double* const own = rho(i);
    Slots& slots = all_slots[worker];
    Column* const columns = all_columns[worker].data();
    slots.set(list);
    for (Index k = 0; k < count; ++k) {
      columns[Slots::kFirst + k] = {own[k], (k < near ? inverse * b[k] : 0) - e * own[k]};
    }
    for (Index k = 0; k < count; ++k) {
      const Position j = list[k];
      const double b_j = k < near ? b[k] : 0;
      const double h = own[k] + diagonal_[i] * b_j;
      diagonal_[j] += b_j * own[k] + h * columns[Slots::kFirst + k].c;
      add_to_row(b_j, h, columns, slots, lists_[j], lower_.data() + lists_.starts[j]);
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
