#pragma once

#include <filesystem>

#include "apps/runner/rounds.h"
#include "apps/runner/task.h"

namespace myna {

/// Whether the task's expert has work to do before it can label.
bool NeedsTraining(const Task& task);

/// Has it do that work, carrying on from `file` and keeping that up to date, unless it is empty.
/// Returns false if the observer stopped it.
/// @throws InputError if the file is damaged, or is another expert's.
bool TrainExpert(const Task& task, const std::filesystem::path& file, Observer& observer);

/// The same, in a file of `folder` that is named by the system and the expert. If another process
/// is training that expert, this waits for it.
bool ShareExpert(const Task& task, const std::filesystem::path& folder, Observer& observer);

}  // namespace myna
