// Deciding what the cells must store of their models, for the figures of the report.
#pragma once

#include "study/plan/study_plan.hpp"

namespace gpclab {

/// Gives each job the grid predictions that the requested figures need. If a data set has few
/// settings, each also gets those of the automatic figures. Throws InputError at a figure that its
/// data cannot have.
void request_grids(StudyPlan& study, const Registry& registry);

}  // namespace gpclab
