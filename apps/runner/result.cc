#include "apps/runner/result.h"

#include <format>
#include <utility>

namespace myna {

Json ToJson(const Cost& cost, double seconds, double training_seconds) {
  Json json = {{"seconds", seconds}, {"training_seconds", training_seconds}};
  for (const auto& [name, count] : Cost::Counts()) json[name] = cost.*count;
  return json;
}

Json Result(const Scores& scores, Json cost, std::vector<std::string> warnings) {
  for (const auto& [count, whose] :
       {std::pair{scores.diverged, "policy's"}, {scores.expert_diverged, "expert's"}}) {
    if (count == 0) continue;
    warnings.push_back(
        std::format("{} of the {} {} test episodes diverged, and count as infinite error.", count,
                    whose, scores.episodes));
  }
  Json json = {{"metrics", scores.learner}};
  if (!scores.expert.empty()) json["expert_metrics"] = scores.expert;
  json["episodes"] = scores.episodes;
  json["diverged"] = scores.diverged;
  json["cost"] = std::move(cost);
  json["warnings"] = warnings;
  return json;
}

}  // namespace myna
