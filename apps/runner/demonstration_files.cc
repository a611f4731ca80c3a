#include "apps/runner/demonstration_files.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "apps/data/check.h"
#include "apps/data/edits.h"
#include "apps/data/load.h"
#include "apps/data/repeats.h"
#include "apps/data/roles.h"
#include "apps/data/wild_readings.h"
#include "core/checksum.h"
#include "core/formatted.h"

namespace myna {

DemonstrationFiles::DemonstrationFiles(const Config& config, const Context& context) {
  DataOptions options;
  bool check = true;
  double holdout = context.system != nullptr ? 0 : 0.2;
  int64_t seed = context.seed;
  std::optional<std::string> checksum;
  Schema schema;
  options.Declare(schema);
  schema.Add("check", check,
             "Replay the steps through the system, and refuse data that would mislead.");
  schema.Add("holdout", holdout, "The share that is kept from the learner.").AtLeast(0).AtMost(1);
  schema.Add("seed", seed, "Chooses which.").AtLeast(0);
  schema.Add("checksum", checksum,
             "Refuse the data unless they have this CRC-32. A run records it.");
  schema.Read(config, "[demonstrations]");

  data_ = LoadDataset(options, *context.registry, context.system);
  const std::string name = options.path.items[0].string();
  if (data_.steps() == 1 && holdout < 1)
    throw InputError(Formatted("{} has only one row, which is too few to learn from.", name));
  PinChecksum(checksum, "demonstrations.checksum", ChecksumOf(data_), name);
  config_ = schema.Write();

  if (context.system != nullptr) {
    std::string faults;
    for (const Finding& finding : check ? CheckData(data_, options, *context.system).findings
                                        : CheckActions(data_, *context.system)) {
      if (finding.misleading) faults += "\n  " + finding.text;
      data_.notes.push_back(finding.text);
    }
    if (!faults.empty())
      throw InputError(
          Formatted("{} would mislead a learner.{}{}", name, faults,
                    check ? "\nTo train on it anyway, set demonstrations.check = false." : ""));
  }
  if (data_.action_space)
    spaces_ = {Space::Unbounded(static_cast<int>(data_.observation_names.size())),
               *data_.action_space};
  for (const Trajectory& episode : data_.episodes) {
    if (data_.rewarded) returns_.push_back(View(episode.rewards).sum());
  }
  DropWildSteps(data_);
  HoldOut(holdout, Random(seed, "held out"));
}

// Adjacent steps are nearly the same, so steps are never held out one by one. Copies of an episode
// go wherever it does.
void DemonstrationFiles::HoldOut(double share, Random random) {
  std::vector<Trajectory>& all = data_.episodes;
  const auto part = [&](int count) {
    return std::clamp(static_cast<int>(std::lround(share * count)), 1, count - 1);
  };
  if (share == 1) std::swap(all, held_out_);
  if (share == 0 || share == 1) return;
  const std::vector<int> originals = Originals(data_);
  std::map<int, std::vector<Trajectory>> copies;
  std::vector<int> kept;
  for (int e = 0; e < std::ssize(all); ++e) {
    if (originals[e] == e) kept.push_back(e);
    copies[originals[e]].push_back(std::move(all[e]));
  }
  all.clear();
  if (kept.size() == 1) {
    const int longest = std::ranges::max_element(copies[0], {}, &Trajectory::steps)->steps();
    const int cut = longest > 1 ? longest - part(longest) : 1;
    for (Trajectory& episode : copies[0]) {
      if (episode.steps() > cut) {
        held_out_.push_back(Segment(episode, cut, episode.steps() - cut));
        episode = Segment(episode, 0, cut);
        episode.ending = Ending::kTruncated;
      }
    }
  } else {
    for (int left = part(static_cast<int>(kept.size())); left > 0; --left) {
      std::swap(kept[random.Below(static_cast<int>(kept.size()))], kept.back());
      std::ranges::move(copies[kept.back()], std::back_inserter(held_out_));
      kept.pop_back();
    }
  }
  for (const int e : kept) std::ranges::move(copies[e], std::back_inserter(all));
}

const Spaces& DemonstrationFiles::spaces() const {
  if (spaces_) return *spaces_;
  throw InputError(
      Formatted("The demonstrations have no actions. Name them with demonstrations.actions or "
                "demonstrations.actions_path; the columns are {}. From observations alone, gail "
                "can learn if it has a system.",
                ListOf(data_.observation_names)));
}

Demonstrations::Outline DemonstrationFiles::outline() const {
  return {.episodes = static_cast<int>(data_.episodes.size()),
          .held_out = static_cast<int>(held_out_.size()),
          .actions = spaces_.has_value()};
}

Config DemonstrationFiles::columns() const {
  using Names = OptionType<std::vector<std::string>>;
  return Config::Entries{{"observations", Names::Write(data_.observation_names)},
                         {"actions", Names::Write(data_.action_names)}};
}

}  // namespace myna
