#pragma once

#include "apps/data/data_options.h"
#include "core/format.h"

namespace myna {

/// Applies the conventions that several formats share:
///
/// - Images are left out, unless an option names them.
/// - Groups that each hold observations or actions, by the usual names or the options', are
///   episodes. So are arrays with the same numbers, such as obs_0, actions_0, obs_1 and actions_1.
///   Options that name such arrays in full keep them side by side, and so does a column that they
///   share.
/// - `episode_ends` or `episode_lengths`, with a number for each episode, becomes `episode_starts`.
///
/// @throws InputError if the ends do not fit the rows.
void Arrange(Document& document, const DataOptions& options, const DataSource& source);

}  // namespace myna
