#include "selected_inverse.hpp"

namespace gpclab::vecchia {

SelectedInverse::SelectedInverse(const Factor& factor)
    : factor_(factor),
      pattern_(*factor.prior().pattern),
      diagonal_(pattern_.size()),
      lower_(allocate(std::ssize(pattern_.lists().entries), 1)) {
  const Lists& lists = pattern_.lists();
  std::vector<Scratch> all = scratch_for_workers();
  pattern_.for_each_row(Direction::coarse_to_fine, [&](Position i, Index worker) {
    Scratch& scratch = all[worker];
    factor.coefficients(i, scratch.in.data() + Slots::kFirst);
    diagonal_[i] = factor.variances()[i] + multiply(i, scratch);
    std::copy_n(scratch.out.data() + Slots::kFirst, lists[i].size(),
                lower_.data() + lists.starts[i]);
  });
}

std::vector<SelectedInverse::Scratch> SelectedInverse::scratch_for_workers() const {
  const Vector zeros = Vector::Zero(Slots::kFirst + pattern_.longest());
  return {static_cast<std::size_t>(thread_count()), Scratch{Slots(pattern_.size()), zeros, zeros}};
}

double SelectedInverse::multiply(Index i, Scratch& scratch) const {
  const Lists& lists = pattern_.lists();
  const Positions list = lists[i];
  const Index count = std::ssize(list);
  const Slots& slots = scratch.slots;
  const double* const in = scratch.in.data();
  double* const out = scratch.out.data();
  scratch.out.head(Slots::kFirst + count).setZero();
  scratch.slots.set(list);
  for (Index k = Slots::kFirst; const Position j : list) {
    const double own = in[k];
    double sum = diagonal_[j] * own;
    const double* entry = lower_.data() + lists.starts[j];
    for (const Position other : lists[j]) {
      const Index slot = slots[other];
      sum += *entry * in[slot];
      out[slot] += *entry++ * own;
    }
    out[k++] += sum;
  }
  scratch.slots.remove(list);
  return scratch.in.segment(Slots::kFirst, count).dot(scratch.out.segment(Slots::kFirst, count));
}

// With g = h / s, the log determinant has the derivatives 2 S g in b, and r / s - gᵀ S g in d.
Conditionals SelectedInverse::adjoint() const {
  Conditionals found{allocate(pattern_.neighbours(), pattern_.size()), Vector(pattern_.size())};
  std::vector<Scratch> all = scratch_for_workers();
  pattern_.for_each_row(Direction::coarse_to_fine, [&](Position i, Index worker) {
    Scratch& scratch = all[worker];
    factor_.slopes(i, scratch.in.data() + Slots::kFirst);
    found.variances[i] =
        (multiply(i, scratch) - factor_.gathered_precision()[i] / factor_.s(i)) / 2;
    const Index count = std::ssize(pattern_.neighbours_of(i));
    found.coefficients.col(i).setZero();
    found.coefficients.col(i).head(count) = -scratch.out.segment(Slots::kFirst, count);
  });
  return found;
}

}  // namespace gpclab::vecchia
