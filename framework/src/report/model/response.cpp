#include "report/model/response.hpp"

#include <algorithm>
#include <cmath>

#include "model/prediction_parts.hpp"
#include "report/figures/plots.hpp"
#include "report/figures/predicted_maps.hpp"
#include "study/fit/map_prediction.hpp"
#include "study/fit/record.hpp"
#include "study/fit/typical_input.hpp"

namespace gpclab::explanation {
namespace {

/// Fills in the interval of a mean from its posterior draws, which are stacked.
void add_quantiles(Response& response, const Matrix& draws, double level) {
  const Index rows = response.value.rows();
  const Matrix by_row = draws.col(0).reshaped(rows, draws.rows() / rows);
  const auto tail = static_cast<Index>((1 - level) / 2 * static_cast<double>(by_row.cols()));
  response.lower = response.upper = response.value;
  for (Index i = 0; i < rows; ++i) {
    std::vector<double> own(by_row.row(i).begin(), by_row.row(i).end());
    std::ranges::sort(own);
    response.lower(i) = own[tail];
    response.upper(i) = own[own.size() - 1 - tail];
  }
}

}  // namespace

TypicalRow::TypicalRow(const FittedModel::State& fit)
    : fit_(fit),
      row_(typical_input(fit.setup.train)),
      gives_probabilities_(fit.registry->make<Estimator>(fit.setup.estimator)
                               ->gives_probabilities(fit.setup.train)) {}

Inputs::Columns TypicalRow::copies(Index count) const { return copies_of(row_, count); }

Response TypicalRow::response(Inputs::Columns varied, double level, const Context& context) const {
  constexpr Index kDraws = 2000;
  const Dataset& train = fit_.setup.train;
  const Inputs inputs(std::move(varied));
  const Targets cases = unit_cases(train.targets, inputs.size());
  const bool has_classes = !cases.classes.empty();
  const bool has_posterior =
      level > 0 && !fit_.model->predictive_terms({inputs.slice(0, 1)}, context.quiet()).empty();
  const Prediction prediction =
      predict_in_parts(*fit_.model, train.inputs,
                       {inputs, &cases, has_classes && has_posterior ? level : 0}, context);
  require_valid_prediction(prediction, inputs.size(), train.targets);
  if (has_classes) {
    return {class_shares(prediction, cases.class_count()), prediction.lower, prediction.upper,
            latent_deviations(prediction)};
  }
  Response response{.value = prediction.mean.col(0), .latent_sd = latent_deviations(prediction)};
  if (has_posterior) {
    const Matrix draws =
        fit_.model->joint(inputs, {.draws = kDraws, .responses = true, .targets = &cases}, context)
            .responses;
    if (draws.size() > 0) {
      add_quantiles(response, draws, level);
    }
  }
  return response;
}

std::string TypicalRow::label() const {
  const Dataset& train = fit_.setup.train;
  return response_label(train.targets, train.target_names.empty() ? "y" : train.target_names[0],
                        gives_probabilities_);
}

std::string TypicalRow::conditions(Index varied) const {
  const Targets& targets = fit_.setup.train.targets;
  std::string text;
  if (row_.dimension() + std::ssize(row_.text_names()) > varied) {
    text +=
        " Every other column is held at its median or its commonest value, and nothing is averaged "
        "over the rows. "
        "Where columns go together, such a row may be unlike any in the data.";
  }
  if (targets.has(TargetColumn::offsets)) {
    text += targets.kind() == TargetKind::counts && !targets.has(TargetColumn::trials)
                ? " The exposure is 1."
                : " The offset is 0.";
  }
  return text + (targets.values.cols() > 1 ? " Only the first target is shown." : "");
}

}  // namespace gpclab::explanation
