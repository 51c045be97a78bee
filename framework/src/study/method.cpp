#include "study/method.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"

namespace gpclab {
namespace {

using Methods = std::vector<std::shared_ptr<const Method>>;

class MethodReader {
 public:
  MethodReader(const Config& methods, const Registry& registry)
      : methods_(methods), registry_(registry) {}

  const Methods& points_of(const Config& name) {
    if (const auto known = done_.find(name.text()); known != done_.end()) {
      return known->second;
    }
    if (methods_.find(name.text()) == nullptr) {
      std::vector<std::string> names(methods_.entries().size());
      std::ranges::transform(methods_.entries(), names.begin(), &Config::Entry::key);
      throw InputError(name.location(), unknown_name("method", name.text(), names));
    }
    const bool cycle = std::ranges::count(open_, name.text()) > 0;
    open_.push_back(name.text());
    if (cycle) {
      throw InputError(
          name.location(),
          fmt::format("methods take their hyperparameters from each other in a cycle: {}",
                      fmt::join(open_, " from ")));
    }
    Methods points;
    for (const Swept& variant : expand_sweeps(methods_.at(name.text()))) {
      const Config resolved = resolve_estimator(variant.config, registry_);
      add(points, {name.text(), variant.point, resolved, registry_.make<Estimator>(resolved)});
    }
    open_.pop_back();
    return done_[name.text()] = std::move(points);
  }

 private:
  void add(Methods& points, const Method& method) {
    const auto source_name = method.estimator->source();
    if (!source_name) {
      points.push_back(std::make_shared<const Method>(method));
      return;
    }
    const std::size_t before = points.size();
    for (const auto& source : points_of(*source_name)) {
      if (agree(method.point, source->point)) {
        points.push_back(
            std::make_shared<const Method>(Method{method.name, merged(source->point, method.point),
                                                  method.resolved, method.estimator, source}));
      }
    }
    if (points.size() == before) {
      throw InputError(source_name->location(),
                       fmt::format("the method '{}' has no sweep point with {}",
                                   source_name->text(), point_text(method.point)));
    }
  }

  const Config& methods_;
  const Registry& registry_;
  std::map<std::string, Methods> done_;
  std::vector<std::string> open_;
};

}  // namespace

std::shared_ptr<const Method> Method::for_data(const Dataset& data,
                                               const Registry& registry) const {
  const Config whole = resolve_estimator(estimator->completed(resolved, data), registry);
  return std::make_shared<const Method>(
      Method{name, point, whole, estimator, source ? source->for_data(data, registry) : nullptr});
}

const std::vector<Config::Entry>& named_entries(const Config& map) {
  if (!map.is_map() || map.entries().empty()) {
    map.reject("one or more entries of the form 'name: ...'");
  }
  return map.entries();
}

Config resolve_estimator(const Config& written, const Registry& registry) {
  static const Option option = Option::component<Estimator>("method", "").by_default("gp");
  return registry.resolve(option, written);
}

Methods read_methods(const Config& methods, const Registry& registry) {
  MethodReader reader(methods, registry);
  Methods all;
  for (const Config::Entry& entry : named_entries(methods)) {
    std::ranges::copy(reader.points_of(Config::quoted(entry.key)), std::back_inserter(all));
  }
  return all;
}

}  // namespace gpclab
