#include "groups.hpp"

#include <fmt/format.h>

#include "gpclab/base/parallel.hpp"
#include "gpclab/numerics/sampling.hpp"

namespace gpclab::orthant {
namespace {

void thin(Group& group, Index size, RandomStream random) {
  const std::vector<Index> chosen = group.log_estimate == kCollapsed
                                        ? std::vector<Index>(size)
                                        : resample_systematically(random, group.weights, size);
  group.whitened = Matrix(group.whitened(chosen, Eigen::seqN(0, group.whitened.cols())));
  group.weights.setConstant(size, 1 / static_cast<double>(size));
}

}  // namespace

ParticleGroups::ParticleGroups(const Problem& problem, const Integrand& integrand, Index group_size,
                               Index kept_groups, Index kept_size)
    : problem_(problem),
      integrand_(integrand),
      group_size_(group_size),
      kept_groups_(kept_groups),
      kept_size_(kept_size) {
  if (problem.wants_gradient) {
    gradient_.emplace();
  }
}

std::vector<Group> ParticleGroups::sample(Index count, const Context& context) const {
  std::vector<Group> groups(count);
  parallel_blocks(count, integrand_.groups_together(group_size_), [&](Index begin, Index together) {
    const Index first = size() + begin;
    std::vector<RandomStream> streams(together);
    std::ranges::generate(streams, [&, index = first]() mutable {
      return context.random.fork("groups").fork(index++);
    });
    std::ranges::move(
        integrand_.sample({streams, group_size_, gradient_ || first < kept_groups_}, context),
        groups.begin() + begin);
  });
  return groups;
}

// A group's gradient is a square matrix, so only a few are held at once.
void ParticleGroups::add_gradients(std::span<const Group> groups) {
  while (gradient_ && !groups.empty()) {
    std::vector<std::optional<GroupGradient>> some(std::min(thread_count(), std::ssize(groups)));
    parallel_for(std::ssize(some), [&](Index k) {
      if (groups[k].log_estimate != kCollapsed) {
        some[k] = integrand_.gradient(groups[k]);
      }
    });
    for (std::size_t k = 0; k < some.size(); ++k) {
      if (auto& found = some[k]) {
        gradient_->add(groups[k].log_estimate, std::move(*found));
      }
    }
    groups = groups.subspan(some.size());
  }
}

void ParticleGroups::grow(Index total, const Context& context) {
  while (size() < total) {
    // Groups that have their particles take memory until they are thinned or dropped.
    const bool are_large = gradient_ || (size() < kept_groups_ && kept_size_ < group_size_);
    const Index most =
        (are_large ? 1 : 16) * thread_count() * integrand_.groups_together(group_size_);
    std::vector<Group> groups = sample(std::min(total - size(), most), context);
    add_gradients(groups);
    for (Group& group : groups) {
      const Index index = size();
      log_estimates_.push_back(group.log_estimate);
      if (index < kept_groups_) {
        if (kept_size_ < group_size_) {
          thin(group, kept_size_, context.random.fork("groups").fork(index).fork("thinning"));
        }
        kept_.push_back(std::move(group));
      }
    }
    context.progress(
        fmt::format("sampling: {} of {} particles", size() * group_size_, total * group_size_));
  }
}

std::optional<EvidenceAdjoint> ParticleGroups::take_adjoint() {
  const auto to_adjoint = [&](const Vector& mean, Matrix matrix) {
    return integrand_.adjoint(mean, std::move(matrix));
  };
  return gradient_ ? std::optional(std::move(*gradient_).adjoint(problem_, to_adjoint))
                   : std::nullopt;
}

Particles ParticleGroups::take_particles() {
  // The cost of the predictions' errors is quadratic in the number of groups. So neighbouring
  // groups are merged, to leave at most 128.
  const Index run = block_count(std::ssize(kept_), 128);
  const Index groups = std::ssize(kept_) / run * run;
  const double log_total = log_sum_exp(log_estimates().head(groups));
  if (log_total == kCollapsed) {
    throw NumericalError("every group that was kept for predictions lost all of its particles");
  }
  Particles all{.whitened = Matrix(groups * kept_size_, integrand_.dimension()),
                .weights = Vector(groups * kept_size_),
                .groups = groups / run};
  for (Index g = 0; g < groups; ++g) {
    const Group group = std::move(kept_[g]);
    all.whitened.middleRows(g * kept_size_, kept_size_) = group.whitened;
    all.weights.segment(g * kept_size_, kept_size_) =
        std::exp(group.log_estimate - log_total) * group.weights;
  }
  all.effective_size = 1 / all.weights.squaredNorm();
  return all;
}

}  // namespace gpclab::orthant
