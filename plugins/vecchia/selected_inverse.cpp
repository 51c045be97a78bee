#include "selected_inverse.hpp"

#include <utility>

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
    factor.coefficients(i, scratch.in.data());
    diagonal_[i] = factor.variances()[i] + multiply(i, scratch);
    std::copy_n(scratch.out.data(), lists[i].size(), lower_.data() + lists.starts[i]);
  });
}

std::vector<SelectedInverse::Scratch> SelectedInverse::scratch_for_workers() const {
  const Vector zeros = Vector::Zero(pattern_.longest() + 1);
  return {static_cast<std::size_t>(thread_count()), Scratch{Slots(pattern_.size()), zeros, zeros}};
}

double SelectedInverse::multiply(Index i, Scratch& scratch) const {
  const Positions list = pattern_.lists()[i];
  const Index count = std::ssize(list);
  const double* const in = scratch.in.data();
  double* const out = scratch.out.data();
  scratch.out.head(count).setZero();
  scratch.slots.set(list);
  // Each entry counts twice. Its product in the lower triangle is summed apart, in a register.
  double sum = 0;
  Index last = 0;
  pattern_.for_each_pair(i, [&](Index k) {
    out[std::exchange(last, k)] += std::exchange(sum, diagonal_[list[k]] * in[k]);
    return [&, own = in[k], lower = lower_.data()](Position other, Index entry) {
      const Index l = scratch.slots[other];
      sum += lower[entry] * in[l];
      out[l] += lower[entry] * own;
    };
  });
  out[last] += sum;
  return scratch.in.head(count).dot(scratch.out.head(count));
}

// With g = h / s, the log determinant has the derivatives 2 S g in b, and r / s - gᵀ S g in d.
Conditionals SelectedInverse::adjoint() const {
  Conditionals found{allocate(pattern_.neighbours(), pattern_.size()), Vector(pattern_.size())};
  std::vector<Scratch> all = scratch_for_workers();
  pattern_.for_each_row(Direction::coarse_to_fine, [&](Position i, Index worker) {
    Scratch& scratch = all[worker];
    factor_.slopes(i, scratch.in.data());
    found.variances[i] =
        (multiply(i, scratch) - factor_.gathered_precision()[i] / factor_.s(i)) / 2;
    const Index count = std::ssize(pattern_.neighbours_of(i));
    found.coefficients.col(i).setZero();
    found.coefficients.col(i).head(count) = -scratch.out.head(count);
  });
  return found;
}

}  // namespace gpclab::vecchia
