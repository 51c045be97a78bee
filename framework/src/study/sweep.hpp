#pragma once

#include <string>
#include <vector>

#include "gpclab/registry/schema.hpp"

namespace gpclab {

/// The value that each sweep took, under its path, such as "kernel.lengthscale".
using SweepPoint = std::vector<Config::Entry>;

struct Swept {
  Config config;
  SweepPoint point{};
};

/// Every way to replace each `{sweep: ...}` in a tree by one of its values; the last sweep varies
/// fastest. Paths start with `prefix`.
std::vector<Swept> expand_sweeps(const Config& config, const std::string& prefix = "");

/// Whether two points have the same value wherever they share a path.
bool agree(const SweepPoint& first, const SweepPoint& second);

/// The first point's values, then those of the second's other paths.
SweepPoint merged(SweepPoint first, const SweepPoint& second);

/// A swept value in a table: a scalar as it is, anything else as JSON.
std::string value_text(const Config& value);

/// "kernel.nu=0.5 inference=ep", with numbers rounded for reading.
std::string point_text(const SweepPoint& point);

/// Of {sweep: {from, to, count}}.
const Schema& sweep_range_schema();

}  // namespace gpclab
