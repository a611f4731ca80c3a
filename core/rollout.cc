#include "core/rollout.h"

#include <algorithm>
#include <functional>
#include <span>

#include "core/parallel.h"

namespace myna {
namespace {

// Enough rows to fill the network kernel's tiles, and few enough to stay in the cache.
constexpr int kWidestBatch = 32;

int BlockSize(const System& system) {
  constexpr double kBytesPerThread = 64e6;
  return Threads() * static_cast<int>(std::clamp<double>(kBytesPerThread / EpisodeBytes(system), 1,
                                                         kWidestBatch));
}

Trajectory EmptyTrajectory(const System& system, bool labelled) {
  // Episodes that end early should not pay for a long horizon.
  constexpr int kUsualSteps = 1000;
  const int steps = std::min(system.horizon(), kUsualSteps);
  const int action_size = system.spaces().action.size();
  Trajectory trajectory{.observations = {0, system.spaces().observation.size()},
                        .states = {0, system.state_size()},
                        .actions = {0, action_size},
                        .labels = {0, action_size},
                        .rewards = {}};
  trajectory.observations.Reserve(steps + 1);
  trajectory.states.Reserve(steps + 1);
  trajectory.actions.Reserve(steps);
  trajectory.labels.Reserve(labelled ? steps : 0);
  trajectory.rewards.reserve(steps);
  return trajectory;
}

// Writes the driver's actions. `random` gives a slot's stream for this step.
void Drive(const Driver& driver, const Batch& batch, MatrixView labels,
           const std::function<Random(int)>& random, MatrixSpan actions) {
  const double weight = driver.policy != nullptr ? driver.expert_weight : 1;
  if (weight == 1) {
    actions = labels;
  } else if (driver.sample) {
    driver.policy->Sample(
        batch.observations(), [&](int slot) { return random(slot).For(0); }, actions);
  } else if (weight == 0 || driver.policy->spaces().action.discrete) {
    driver.policy->Act(batch.observations(), actions);
  } else {
    driver.policy->Evaluate(batch.observations(), actions);
  }

  for (int slot = 0; weight > 0 && weight < 1 && slot < batch.size(); ++slot) {
    if (!driver.policy->spaces().action.discrete) {
      actions[slot] = weight * labels[slot] + (1 - weight) * actions[slot];
    } else if (random(slot).For(1).Uniform() < weight) {
      actions[slot] = labels[slot];
    }
  }
  Table<> normal(driver.noise != nullptr ? 1 : 0, actions.cols());
  for (int slot = 0; driver.noise != nullptr && slot < batch.size(); ++slot) {
    random(slot).Normal(normal[0]);
    actions[slot] += driver.noise->view().lazyProduct(normal[0]);
  }
}

void RunBatch(const System& system, const Driver& driver, const Random& stream, int64_t first,
              std::span<Trajectory> trajectories) {
  const int slots = static_cast<int>(trajectories.size());
  const Space& limits = system.spaces().action;
  const std::unique_ptr<Batch> batch = system.Start(slots);
  const std::unique_ptr<Labeler> labeler =
      driver.expert != nullptr ? driver.expert->Start(slots) : nullptr;
  Table<> actions(slots, limits.size());
  Table<> labels(slots, limits.size());

  const auto observe = [&](int slot) {
    trajectories[slot].observations.Append(batch->observations()[slot]);
    trajectories[slot].states.Append(batch->states()[slot]);
  };
  int running = 0;
  for (int slot = 0; slot < slots; ++slot) {
    batch->Reset(slot, stream.For(first + slot));
    trajectories[slot] = EmptyTrajectory(system, labeler != nullptr);
    trajectories[slot].ending = batch->ending(slot);
    running += batch->running(slot) ? 1 : 0;
    observe(slot);
  }

  while (running > 0) {
    if (labeler) {
      labeler->Label(*batch, labels.span());
      limits.Clip(labels.span());
    }
    Drive(
        driver, *batch, labels.view(),
        [&](int slot) {
          return stream.For(first + slot).For(kActionStream).For(batch->steps(slot));
        },
        actions.span());
    limits.Clip(actions.span());
    batch->Step(actions.view());

    for (int slot = 0; slot < slots; ++slot) {
      Trajectory& trajectory = trajectories[slot];
      if (trajectory.ending != Ending::kRunning) continue;
      const bool bad_label = labeler && !IsTame(labels.view()[slot]);
      trajectory.ending = bad_label ? Ending::kDiverged : batch->ending(slot);
      running -= trajectory.ending != Ending::kRunning ? 1 : 0;
      if (trajectory.diverged()) continue;
      trajectory.actions.Append(actions.view()[slot]);
      if (labeler) trajectory.labels.Append(labels.view()[slot]);
      trajectory.rewards.push_back(batch->reward(slot));
      observe(slot);
    }
  }
}

}  // namespace

std::vector<Trajectory> Rollout(const System& system, const Driver& driver,
                                const Episodes& episodes) {
  std::vector<Trajectory> trajectories(episodes.count);
  const int64_t count = episodes.count;
  const int batches = static_cast<int>(
      std::min(count, std::max<int64_t>(Threads(), (count + kWidestBatch - 1) / kWidestBatch)));
  ParallelFor(batches, [&](int index) {
    const int64_t begin = count * index / batches;
    const int64_t end = count * (index + 1) / batches;
    RunBatch(system, driver, episodes.stream, episodes.first + begin,
             std::span(trajectories).subspan(begin, end - begin));
  });
  return trajectories;
}

std::vector<Episodes> Blocks(const System& system, const Episodes& episodes) {
  const int64_t size = BlockSize(system);
  std::vector<Episodes> blocks;
  for (int64_t done = 0; done < episodes.count; done += size) {
    blocks.push_back({.stream = episodes.stream,
                      .first = episodes.first + done,
                      .count = static_cast<int>(std::min(size, episodes.count - done))});
  }
  return blocks;
}

double EpisodeBytes(const System& system) {
  const Spaces& spaces = system.spaces();
  const double columns =
      1.0 + spaces.observation.size() + system.state_size() + (2.0 * spaces.action.size());
  return sizeof(double) * columns * (system.horizon() + 1.0);
}

double BlockBytes(const System& system) {
  return 2 * BlockSize(system) * EpisodeBytes(system);  // A growing vector may be half empty.
}

}  // namespace myna
