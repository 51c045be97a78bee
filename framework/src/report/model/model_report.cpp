// The page that explains one fitted model.
#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "gpclab/report/report.hpp"
#include "report/model/layout.hpp"

namespace gpclab {
namespace explanation {
namespace {

/// Runs one part of the work. If that fails, the page does without it and says why.
void attempt(const char* part, const Context& context, const std::function<void()>& work) {
  try {
    work();
  } catch (const Cancelled&) {
    throw;
  } catch (const std::runtime_error& error) {
    context.warn(fmt::format("the page has no {}: {}", part, error.what()));
  }
}

/// Moves the measured features to the front, in the order of their importance.
void rank_features(std::vector<Feature>& features, const Importances& importances) {
  std::ranges::stable_sort(features, {}, [&](const Feature& feature) {
    return std::ranges::find_if(importances.columns, [&](const Importance& each) {
      return each.feature.kind == feature.kind && each.feature.position == feature.position;
    });
  });
}

std::vector<Section> sections_of(const FitResult& fit, const Registry& registry,
                                 const Context& context) {
  const FittedModel::State& state = fit.model->state();
  const Work work = Work::of(state, context);
  std::vector<Feature> features = features_of(fit.train);
  std::vector<Section> sections{summary_section(fit),
                                {.title = "Warnings", .findings = fit.warnings}};
  const auto add = [&](const char* part, const std::function<Section()>& make) {
    attempt(part, context, [&] {
      Section section = make();
      std::ranges::move(std::exchange(section.findings, {}),
                        std::back_inserter(sections[0].findings));
      sections.push_back(std::move(section));
    });
  };

  std::optional<HeldOut> held_out;
  attempt("scores, importance, calibration or surprising rows", context,
          [&] { held_out = hold_out(state, work, context); });
  if (held_out) {
    add("scores", [&] { return score_section(fit, *held_out, registry, context); });
  }
  if (held_out && !features.empty()) {
    add("importance", [&] {
      const Importances importances = importances_of(features, *held_out, work.budget, context);
      rank_features(features, importances);
      return importance_section(importances, *held_out);
    });
  }
  const TypicalRow typical(state);
  add("effects", [&] { return effect_section(typical, features, context); });
  add("map", [&] { return map_section(state, typical, features, work, context); });
  if (held_out) {
    add("calibration", [&] { return calibration_section(*held_out); });
    add("surprising rows", [&] { return surprise_section(*held_out, features); });
  }
  sections.push_back(model_section(fit));
  return sections;
}

std::string title_of(const Dataset& train) {
  const std::string file =
      train.origin ? std::filesystem::path(train.origin->file).filename().string() : "";
  return fmt::format(
      "A model of {}{}",
      train.target_names.empty() ? "the target" : brief(list_names(train.target_names)),
      file.empty() ? "" : ", from " + brief(file));
}

}  // namespace
}  // namespace explanation

void write_model_report(const FitResult& fit, const Registry& registry,
                        const std::filesystem::path& file, const Context& context) {
  if (!fit.model) {
    throw InputError("a report needs a fit that succeeded and kept its model");
  }
  explanation::Section limits{"Limits of this page"};
  std::mutex lock;
  const Context own{.random = RandomStream(fit.model->state().setup.seed).fork("report"),
                    .should_stop = context.should_stop,
                    .on_warning =
                        [&](const std::string& message) {
                          const std::scoped_lock held(lock);
                          if (std::ranges::count(limits.findings, message) == 0) {
                            limits.findings.push_back(message);
                            context.warn(message);
                          }
                        },
                    .on_progress = context.on_progress};
  const std::vector<explanation::Section> sections = explanation::sections_of(fit, registry, own);
  // Drawing may add to the limits, which the reader should meet just after the summary.
  const std::string rest = explanation::sections_html({sections.begin() + 2, sections.end()}, own);
  const std::string head = explanation::sections_html({sections[0], sections[1], limits}, own);
  OutputFile page(file);
  page.write(explanation::page_html(explanation::title_of(fit.train), head + rest));
  page.commit();
}

}  // namespace gpclab
