#include "core/parallel.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <future>
#include <optional>

namespace myna {
namespace {

struct Pool {
  int threads = tbb::info::default_concurrency();
  std::optional<tbb::global_control> limit;
};

Pool& ThePool() {
  static Pool pool;
  return pool;
}

}  // namespace

void SetThreads(int count) {
  Pool& pool = ThePool();
  pool.threads = std::clamp(count, 1, tbb::info::default_concurrency());
  pool.limit.emplace(tbb::global_control::max_allowed_parallelism, pool.threads);
}

int Threads() { return ThePool().threads; }

void ParallelFor(int count, const std::function<void(int)>& body) {
  if (count > 1 && Threads() > 1) {
#ifdef __SANITIZE_THREAD__  // It cannot see the locks inside oneTBB.
    auto odd = std::async(std::launch::async, [&] {
      for (int i = 1; i < count; i += 2) body(i);
    });
    for (int i = 0; i < count; i += 2) body(i);
    odd.get();
#else
    tbb::parallel_for(0, count, body, tbb::static_partitioner());
#endif
  } else {
    for (int i = 0; i < count; ++i) body(i);
  }
}

}  // namespace myna
