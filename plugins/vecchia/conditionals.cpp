// One small factorisation is too short for vector instructions, and one small kernel matrix is
// mostly overhead. So rows go in batches. Each has a lane of the factorisation, and those
// with much in common share one kernel matrix on the union of their neighbourhoods.
#include "conditionals.hpp"

namespace gpclab::vecchia {
namespace {

constexpr Index kLanes = 16;
constexpr Index kRowsInJob = 32 * kLanes;

using Lanes = Eigen::Array<double, kLanes, 1>;
/// It has a column for each entry of a vector or matrix.
using LaneVector = Eigen::Array<double, kLanes, Eigen::Dynamic>;

/// Each lane holds the covariance of a row's m neighbours and then of the row itself.
class Batch {
 public:
  Batch(const Neighbourhoods& all, Slots& slots)
      : all_(all),
        slots_(slots),
        m_(all.neighbours),
        members_(m_ + 1, kLanes),
        lower_(kLanes, (m_ + 1) * (m_ + 2) / 2),
        inverse_pivots_(kLanes, m_) {}

  /// Factorises the covariances of these rows as L D Lᵀ, and returns their coefficients.
  LaneVector regress(Index first, Index count) {
    first_ = first;
    blocks_.clear();
    if (count < kLanes) {
      lower_.setZero();
    }
    fill(0, count);
    for (Index j = 0; j <= m_; ++j) {
      column(j).col(0) *= 1 + all_.nugget;
    }
    factorize();
    LaneVector b(kLanes, m_);
    for (Index j = 0; j < m_; ++j) {
      b.col(j) = column(j).col(m_ - j);
    }
    substitute_back(b);
    return b;
  }

  [[nodiscard]] Lanes variances() { return column(m_).col(0).max(0); }

  /// With β = (-b, 1), d = βᵀ K β moves by βᵀ dK β, and b by K_NN⁻¹ (dK β)_N. So the adjoint of K
  /// is (u + d̄ β) βᵀ, where u = K_NN⁻¹ b̄.
  void backpropagate(const LaneVector& b, const Conditionals& adjoint, Gradients gradients) {
    const Index count = blocks_.back().first + blocks_.back().count;
    LaneVector u = LaneVector::Zero(kLanes, m_);
    u.topRows(count) = adjoint.coefficients.middleCols(first_, count).transpose();
    solve(u);
    Vector beta(m_ + 1);
    Vector left(m_ + 1);
    for (const Block& block : blocks_) {
      const Index size = block.inputs.size();
      Matrix sum = Matrix::Zero(size, size);
      for (Index lane = block.first; lane < block.first + block.count; ++lane) {
        beta << -b.row(lane).transpose(), 1;
        left << u.row(lane).transpose(), 0;
        left += adjoint.variances[first_ + lane] * beta;
        const Index* const members = &members_(0, lane);
        for (Index j = 0; j <= m_; ++j) {
          double* const into = &sum(0, members[j]);
          for (Index i = 0; i <= m_; ++i) {
            into[members[i]] += left[i] * beta[j];
          }
        }
      }
      sum.diagonal() *= 1 + all_.nugget;
      all_.kernel.backpropagate(block.inputs, std::move(sum), gradients);
    }
  }

 private:
  /// Some lanes, and the union of their neighbourhoods.
  struct Block {
    Index first;
    Index count;
    Inputs inputs;
  };

  /// Column j of the lower triangle, from the diagonal down.
  [[nodiscard]] LaneVector::ColsBlockXpr column(Index j) {
    return lower_.middleCols(j * (2 * m_ + 3 - j) / 2, m_ + 1 - j);
  }

  /// Returns the union of some lanes' neighbourhoods, and numbers their members in it. A
  /// missing neighbour is the first member, and later gets no variance.
  std::vector<Index> unite(Index first, Index count) {
    std::vector<Index> rows;
    const auto member = [&](Position row) {
      if (!slots_.holds(row)) {
        slots_.set(row, std::ssize(rows));
        rows.push_back(row);
      }
      return slots_[row];
    };
    const Index first_own = all_.inputs.size() - all_.lists.size() + first_;
    for (Index lane = first; lane < first + count; ++lane) {
      members_.col(lane).setZero();
      std::ranges::transform(all_.lists.first(first_ + lane, m_), &members_(0, lane), member);
      members_(m_, lane) = member(static_cast<Position>(first_own + lane));
    }
    std::ranges::for_each(rows, [&](Index row) { slots_.remove(static_cast<Position>(row)); });
    return rows;
  }

  /// Fills in some lanes from one kernel matrix, or from more if they have too little in common.
  void fill(Index first, Index count) {
    const std::vector<Index> rows = unite(first, count);
    const Index size = std::ssize(rows);
    if (count > 1 && 3 * size * size > 4 * count * (m_ + 1) * (m_ + 1)) {
      fill(first, count / 2);
      fill(first + count / 2, count - count / 2);
      return;
    }
    const Inputs& inputs =
        blocks_.emplace_back(Block{first, count, all_.inputs.select(rows)}).inputs;
    const Matrix gram = all_.kernel.cross(inputs, inputs);
    for (Index lane = first; lane < first + count; ++lane) {
      const Index* const members = &members_(0, lane);
      double* entry = &lower_(lane, 0);
      for (Index j = 0; j <= m_; ++j) {
        const double* const from = &gram(0, members[j]);
        for (Index i = j; i <= m_; ++i, entry += kLanes) {
          *entry = from[members[i]];
        }
      }
      for (Index j = std::ssize(all_.lists.first(first_ + lane, m_)); j < m_; ++j) {
        column(j)(lane, 0) = 0;
      }
    }
  }

  /// A neighbour that is missing, or has no variance, gets the coefficient 0.
  void factorize() {
    for (Index j = 0; j < m_; ++j) {
      auto own = column(j);
      inverse_pivots_.col(j) = (own.col(0) > 0).select(own.col(0).inverse(), 0);
      for (Index k = 1; k < own.cols(); ++k) {
        const Lanes multiplier = own.col(k) * inverse_pivots_.col(j);
        auto later = column(j + k);
        for (Index i = 0; i < later.cols(); ++i) {
          later.col(i) -= multiplier * own.col(k + i);
        }
        own.col(k) = multiplier;
      }
    }
  }

  /// x = L_NN⁻ᵀ x.
  void substitute_back(LaneVector& x) {
    for (Index j = m_ - 1; j >= 0; --j) {
      Lanes sum = x.col(j);
      for (Index i = j + 1; i < m_; ++i) {
        sum -= column(j).col(i - j) * x.col(i);
      }
      x.col(j) = sum;
    }
  }

  /// x = K_NN⁻¹ x.
  void solve(LaneVector& x) {
    for (Index j = 0; j < m_; ++j) {
      const Lanes own = x.col(j);
      for (Index i = j + 1; i < m_; ++i) {
        x.col(i) -= column(j).col(i - j) * own;
      }
    }
    x *= inverse_pivots_;
    substitute_back(x);
  }

  const Neighbourhoods& all_;
  Slots& slots_;
  Index m_;
  Index first_ = 0;
  std::vector<Block> blocks_;
  Eigen::Matrix<Index, Eigen::Dynamic, Eigen::Dynamic> members_;
  LaneVector lower_;
  LaneVector inverse_pivots_;
};

/// Calls job(batch, first row, count, coefficients) after each batch has been factorised.
void for_each_batch(const Neighbourhoods& all, const Context& context, const auto& job) {
  const Index rows = all.lists.size();
  std::vector<Slots> slots = slots_for_workers(all.inputs.size());
  share_out(block_count(rows, kRowsInJob), [&](Index k, Index worker) {
    context.checkpoint();
    Batch batch(all, slots[worker]);
    for (Index i = k * kRowsInJob; i < std::min((k + 1) * kRowsInJob, rows); i += kLanes) {
      const Index count = std::min(kLanes, rows - i);
      job(batch, i, count, batch.regress(i, count));
    }
  });
}

}  // namespace

Conditionals Neighbourhoods::conditionals(const Context& context) const {
  Conditionals found{allocate(neighbours, lists.size()), Vector(lists.size())};
  for_each_batch(*this, context, [&](Batch& batch, Index first, Index count, const LaneVector& b) {
    found.coefficients.middleCols(first, count) = b.topRows(count).transpose();
    found.variances.segment(first, count) = batch.variances().head(count);
  });
  return found;
}

void Neighbourhoods::backpropagate(const Conditionals& adjoint, Gradients gradients) const {
  std::vector sums(block_count(lists.size(), kRowsInJob), zeros_like(gradients));
  for_each_batch(*this, {}, [&](Batch& batch, Index first, Index /*count*/, const LaneVector& b) {
    batch.backpropagate(b, adjoint, sums[first / kRowsInJob]);
  });
  for (const std::vector<Vector>& sum : sums) {
    for (std::size_t k = 0; k < sum.size(); ++k) {
      gradients[k] += sum[k];
    }
  }
}

}  // namespace gpclab::vecchia
