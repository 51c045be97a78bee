// The sections of the page that explains a model, as plain data. layout.hpp makes HTML of them.
#pragma once

#include "gpclab/study/fit.hpp"
#include "report/figures/figure.hpp"
#include "report/model/importance.hpp"
#include "report/model/response.hpp"
#include "report/tables/tables.hpp"

namespace gpclab::explanation {

/// Bands and intervals on the page hold this probability.
inline constexpr double kLevel = 0.9;

/// A figure, and its numbers for a reader who has no picture or wants the digits.
struct Exhibit {
  Figure figure;
  ReportTable numbers;
};

/// Every string is plain text. The parts are shown in this order.
struct Section {
  std::string title;
  std::vector<std::string> findings{};
  std::vector<std::string> paragraphs{};
  std::vector<Importance> bars{};
  std::vector<Exhibit> exhibits{};
  std::vector<ReportTable> tables{};
  /// This is shown as it is written, and starts folded away under its name.
  std::pair<std::string, std::string> listing{};
};

// These are in summary.cpp.

/// Says what was fitted to what, and how the fit ended.
Section summary_section(const FitResult& fit);
/// Compares the held-out predictions with those of a model that ignores the features. Its one
/// finding belongs in the summary.
Section score_section(const FitResult& fit, const HeldOut& held_out, const Registry& registry,
                      const Context& context);
/// Its one finding belongs in the summary too.
Section importance_section(const Importances& importances, const HeldOut& held_out);
Section model_section(const FitResult& fit);

// These are in effects.cpp and map.cpp. Their features start with the most important. A section
// that does not apply has nothing but its title.

Section effect_section(const TypicalRow& typical, const std::vector<Feature>& features,
                       const Context& context);
Section map_section(const FittedModel::State& fit, const TypicalRow& typical,
                    const std::vector<Feature>& features, const Work& work, const Context& context);

// These are in calibration.cpp.

Section calibration_section(const HeldOut& held_out);
Section surprise_section(const HeldOut& held_out, const std::vector<Feature>& features);

/// The share of the probability integral transform that lies below `level`, for each row. That of a
/// count is spread evenly from P(Y < y) to P(Y ≤ y) (Czado, Gneiting and Held 2009).
Vector transform_below(const Prediction& prediction, double level);

}  // namespace gpclab::explanation
