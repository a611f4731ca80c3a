#include <algorithm>
#include <chrono>
#include <vector>

#include "core/metric.h"
#include "core/plugin.h"

namespace myna {
namespace {

/// Times each action of a few episodes, run one at a time as a deployed controller would be.
class Latency final : public LoopMetric {
 public:
  using Options = NoOptions;

  Latency(Options& /*options*/, const Context& context) : system_(context.RequireSystem()) {}

  bool compares() const override { return false; }

  Config Measure(const Loop& loop) const override {
    using Clock = std::chrono::steady_clock;
    constexpr int kEpisodes = 100;
    const auto batch = system_.Start(1);
    const auto labeler = loop.driver.policy == nullptr ? loop.driver.expert->Start(1) : nullptr;
    Table<> action(1, system_.spaces().action.size());
    std::vector<double> seconds;
    for (int episode = 0; episode < std::min(loop.episodes.count, kEpisodes); ++episode) {
      batch->Reset(0, loop.episodes.stream.For(loop.episodes.first + episode));
      do {
        const auto start = Clock::now();
        labeler ? labeler->Label(*batch, action.span())
                : loop.driver.policy->Act(batch->observations(), action.span());
        seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
        system_.spaces().action.Clip(action.span());
        batch->Step(action.view());
      } while (batch->running(0));
    }
    std::ranges::sort(seconds);
    return Config::Entries{{"value", View(seconds).mean()},
                           {"p99", seconds[seconds.size() * 99 / 100]}};
  }

 private:
  const System& system_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Latency, "latency",
            "Seconds to compute one action. As a clock reading, it differs from run to run.")
