#include "plugins/common/stability/probing_metric.h"

#include <algorithm>
#include <cmath>

namespace myna {

const ClosedLoop* ProbingMetric::ExpertLoop() const {
  if (expert_ == nullptr) return nullptr;
  if (!expert_loop_) expert_loop_.emplace(model_, Driver{.expert = expert_});
  return &*expert_loop_;
}

ClosedLoop ProbingMetric::LoopOf(const Driver& driver) const {
  if (driver.policy == nullptr && driver.expert == expert_) return *ExpertLoop();
  return {model_, driver, ExpertLoop()};
}

Episodes FirstOf(const Episodes& episodes, int count) {
  return {
      .stream = episodes.stream, .first = episodes.first, .count = std::min(episodes.count, count)};
}

double Median(std::vector<double> values) {
  if (values.empty()) return std::nan("");
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace myna
