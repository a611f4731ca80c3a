#pragma once

#include <optional>

#include "apps/runner/experiment.h"
#include "apps/runner/result.h"
#include "apps/runner/rounds.h"
#include "apps/runner/run_folder.h"

namespace myna {

/// Trains the expert if it needs that, then learns, from the folder's checkpoint if it has one,
/// then evaluates, and fills the folder. Returns the result, which for a finished run is the stored
/// one; or nothing, after a checkpoint, if the observer stopped it. Runs that are given one folder
/// of `shared_experts` train each expert once between them.
std::optional<Json> Run(Experiment& experiment, const RunFolder& folder, Observer& observer,
                        const std::filesystem::path& shared_experts = {});

}  // namespace myna
