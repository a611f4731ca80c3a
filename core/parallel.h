#pragma once

#include <functional>

namespace myna {

/// Limits the process to `count` threads, or to its cores if those are fewer. Call it between runs.
void SetThreads(int count);
int Threads();

/// Calls `body(i)` for i = 0, ..., count − 1, on any threads and in any order, and rethrows an
/// exception from any call. To give the same bits at any thread count, let each call write its own
/// result and combine the results in order afterwards.
void ParallelFor(int count, const std::function<void(int)>& body);

}  // namespace myna
