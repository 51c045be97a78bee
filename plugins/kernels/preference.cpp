// The preference kernel (Houlsby, Hernández-Lobato, Huszár and Ghahramani 2012). A row holds a pair
// of items (a, b), and its latent value is u(a) - u(b) for a utility u with the inner kernel k.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "columns.hpp"
#include "gpclab/base/messages.hpp"
#include "kernels.hpp"
#include "wrapper.hpp"

namespace gpclab::kernels {
namespace {

/// The columns of the two items, in matching order.
struct Pairing {
  ColumnPositions first{};
  ColumnPositions second{};
  /// Why the columns cannot be paired. There are then no positions.
  std::optional<std::string> fault{};
};

/// A column of the first item, and the matching one of the second.
std::vector<std::pair<std::string, std::string>> paired_names(const Inputs& inputs,
                                                              const Pairing& pairing) {
  std::vector<std::pair<std::string, std::string>> pairs;
  const auto add = [&](const std::vector<std::string>& names, auto part) {
    for (std::size_t k = 0; k < (pairing.first.*part).size(); ++k) {
      pairs.emplace_back(names[(pairing.first.*part)[k]], names[(pairing.second.*part)[k]]);
    }
  };
  add(inputs.feature_names(), &ColumnPositions::features);
  add(inputs.text_names(), &ColumnPositions::texts);
  return pairs;
}

bool is_indicator(const std::string& name) { return name.find('=') != std::string::npos; }

/// Halves the numbers, the indicators and the texts each by themselves, since encoding moves the
/// categories behind all the numbers.
Pairing by_halves(const Inputs& inputs) {
  std::array<std::vector<Index>, 3> kinds;
  for (Index j = 0; j < inputs.dimension(); ++j) {
    kinds[is_indicator(inputs.feature_names()[j]) ? 1 : 0].push_back(j);
  }
  for (Index j = 0; j < std::ssize(inputs.text_names()); ++j) {
    kinds[2].push_back(j);
  }
  Pairing pairing;
  for (const std::vector<Index>& kind : kinds) {
    if (kind.size() % 2 != 0) {
      return {.fault =
                  "the columns do not fall into two like halves; list those of each item as "
                  "'first' and 'second'"};
    }
    const auto part = &kind == &kinds[2] ? &ColumnPositions::texts : &ColumnPositions::features;
    const auto middle = kind.begin() + std::ssize(kind) / 2;
    std::copy(kind.begin(), middle, std::back_inserter(pairing.first.*part));
    std::copy(middle, kind.end(), std::back_inserter(pairing.second.*part));
  }
  return pairing;
}

Pairing by_names(const Inputs& inputs, std::span<const std::string> first,
                 std::span<const std::string> second) {
  for (std::size_t k = 0; k < first.size(); ++k) {
    if (auto fault = why_not_columns(inputs, std::array{first[k], second[k]})) {
      return {.fault = std::move(fault)};
    }
    const ColumnPositions a = find_columns(inputs, first.subspan(k, 1));
    const ColumnPositions b = find_columns(inputs, second.subspan(k, 1));
    if (a.features.size() != b.features.size() || a.texts.size() != b.texts.size()) {
      return {.fault = fmt::format("'{}' and '{}' must both hold numbers, or both text", first[k],
                                   second[k])};
    }
  }
  return {find_columns(inputs, first), find_columns(inputs, second)};
}

/// The inner kernel sees all the first items and then all the second ones, under the first's names.
class Preference final : public Wrapper<Preference> {
 public:
  explicit Preference(const Options& options) : Wrapper(options), where_(options.location()) {
    if (options.has("first") && options.has("second")) {
      first_ = column_names(options["first"]);
      second_ = column_names(options["second"]);
    }
    if ((options.has("first") || options.has("second")) &&
        (first_.empty() || first_.size() != second_.size() || first_ == second_)) {
      throw InputError("'first' and 'second' must be two different lists of as many columns");
    }
  }

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    const Index n = block.rows.size();
    const Index m = block.columns.size();
    const Matrix k = inner(block);
    return (k.topLeftCorner(n, m) + k.bottomRightCorner(n, m)) -
           (k.topRightCorner(n, m) + k.bottomLeftCorner(n, m));
  }

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const override {
    Matrix signs(2 * adjoint.rows(), 2 * adjoint.cols());
    signs << adjoint, -adjoint, -adjoint, adjoint;
    backpropagate_inner(block, signs, gradients);
  }

  /// A pair has the coordinates of both its items.
  [[nodiscard]] Matrix neighbour_coordinates(Parameters parameters,
                                             const Inputs& inputs) const override {
    const Matrix items = Wrapper::neighbour_coordinates(parameters, inputs);
    return items.reshaped(inputs.size(), 2 * items.cols());
  }

  [[nodiscard]] std::optional<std::string> why_unsupported(const Dataset& train) const override {
    const Pairing found = pairing(train.inputs);
    return found.fault ? found.fault : Wrapper::why_unsupported(train);
  }

  [[nodiscard]] std::vector<std::string> text_columns(const Inputs& inputs) const override {
    std::vector<std::string> names = Wrapper::text_columns(inputs);
    for (const auto& [first, second] : paired_names(inputs, pairing(inputs))) {
      if (std::ranges::count(names, first) > 0) {
        names.push_back(second);
      }
    }
    return names;
  }

  /// What the inner kernel needs of the first item, it needs of the second too.
  [[nodiscard]] ColumnNeeds column_needs(const Inputs& inputs) const override {
    const auto pairs = paired_names(inputs, checked_pairing(inputs));
    ColumnNeeds needs = Wrapper::column_needs(inputs);
    const ColumnNeeds of_first = needs;
    std::vector<std::string> described;
    for (const auto& [first, second] : pairs) {
      needs.alike.emplace_back(first, second);
      if (std::ranges::count(of_first.read, first) > 0) {
        needs.read.push_back(second);
      }
      for (ColumnNeeds::Range range : of_first.unscaled) {
        if (std::exchange(range.column, second) == first) {
          needs.unscaled.push_back(std::move(range));
        }
      }
      described.push_back(fmt::format("'{}' with '{}'", first, second));
    }
    if (first_.empty() && pairs.size() > 1) {
      needs.notices.push_back(fmt::format(
          "the kernel 'preference' compares {}; its options 'first' and 'second' set the pairs",
          list_names(described, 8)));
    }
    return needs;
  }

 private:
  [[nodiscard]] Pairing pairing(const Inputs& inputs) const {
    return first_.empty() ? by_halves(inputs) : by_names(inputs, first_, second_);
  }

  /// Pairs the columns as they were read. If that failed, they could not be prepared alike, even
  /// if their encoded features could be paired.
  [[nodiscard]] Pairing checked_pairing(const Inputs& raw) const {
    Pairing found = pairing(raw);
    if (first_.empty() && !raw.text_names().empty() &&
        std::ranges::any_of(raw.feature_names(), is_indicator)) {
      found.fault = "features named with '=' look like categories, so give 'first' and 'second'";
    }
    if (found.fault) {
      throw InputError(where_, "the kernel 'preference' does not suit the data: " + *found.fault);
    }
    return found;
  }

  [[nodiscard]] Inputs inner_inputs(const Inputs& inputs) const override {
    const Pairing found = pairing(inputs);
    Inputs::Columns items = columns_at(inputs, found.first);
    const Inputs::Columns second = columns_at(inputs, found.second);
    items.features.conservativeResize(2 * inputs.size(), Eigen::NoChange);
    if (items.features.size() > 0) {  // An empty matrix has no storage to take an offset in.
      items.features.bottomRows(inputs.size()) = second.features;
    }
    std::ranges::copy(second.ids, std::back_inserter(items.ids));
    for (std::size_t k = 0; k < items.texts.size(); ++k) {
      std::ranges::copy(second.texts[k].values, std::back_inserter(items.texts[k].values));
    }
    return Inputs(std::move(items));
  }

  [[nodiscard]] Targets inner_targets(const Targets& targets) const override {
    return {targets.values.replicate(2, 1),
            targets.classes,
            targets.stated_kind,
            targets.weights.replicate(2, 1),
            targets.offsets.replicate(2, 1),
            targets.trials.replicate(2, 1)};
  }

  Location where_;
  std::vector<std::string> first_;
  std::vector<std::string> second_;
};

}  // namespace

void add_preference(Registry& registry) {
  registry.add<Preference>(
      {"preference",
       "A kernel on rows that each hold a pair of items. Between the pairs (a, b) and (c, d) it is "
       "k(a, c) + k(b, d) - k(a, d) - k(b, c).",
       "Houlsby, Hernandez-Lobato, Huszar and Ghahramani (2012)",
       {Option::component<Kernel>("kernel", "The kernel k of the items' utility.")
            .by_default("squared_exponential"),
        Option::any("first",
                    "The columns of the first item. By default they are the first half of the "
                    "numeric columns, and of the text columns."),
        Option::any("second", "The matching columns of the second item, in the same order.")}});
}

}  // namespace gpclab::kernels
