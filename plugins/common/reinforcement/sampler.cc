#include "plugins/common/reinforcement/sampler.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/formatted.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "plugins/common/control/steady_policy.h"

namespace myna {

Sampler::Sampler(int slots, int steps_per_slot, const Context& context)
    : system_(context.RequireSystem()), stream_(context.seed, "train") {
  const Spaces& spaces = system_.spaces();
  const double rows = static_cast<double>(slots) * steps_per_slot;
  const std::string cause = Formatted("A batch of {} slots by {} steps", slots, steps_per_slot);
  RequireMemory((rows * sizeof(double) *
                 (16.0 + (2.0 * spaces.observation.size()) + spaces.action.outputs())) +
                    (3.0 * sizeof(double) * slots * system_.horizon() * spaces.action.size()),
                cause);
  if (rows > std::numeric_limits<int>::max())
    throw InputError(cause + " is more than the limit of 2^31 - 1.");

  const int size = slots * steps_per_slot;
  slots_.assign(slots, {.applied = {0, spaces.action.size()}});
  experience_ = {.steps_per_slot = steps_per_slot,
                 .observations = {size, spaces.observation.size()},
                 .outputs = {size, spaces.action.outputs()},
                 .actions = {size, spaces.action.size()},
                 .next_observations = {size, spaces.observation.size()},
                 .rewards = std::vector<double>(size),
                 .endings = std::vector<Ending>(size),
                 .ages = std::vector<int>(size),
                 .returns = {}};
}

Random Sampler::Episode(int slot) const {
  return stream_.For(slot + (slots_[slot].episodes * std::ssize(slots_)));
}

// Each slot's first episode is cut short at random, so that a batch covers every phase of an
// episode.
int Sampler::Length(int slot) const {
  return slots_[slot].episodes == 0 ? 1 + Episode(slot).For(kLengthStream).Below(system_.horizon())
                                    : system_.horizon();
}

void Sampler::StartGroups() {
  const int64_t slots = std::ssize(slots_);
  const int count = static_cast<int>(std::min<int64_t>(Threads(), slots));
  for (int g = 0; g < count; ++g) {
    const int first = static_cast<int>(slots * g / count);
    auto batch = system_.Start(static_cast<int>(slots * (g + 1) / count) - first);
    // Each slot joins the replay just in time to end with the others.
    int longest = 0;
    for (int i = 0; i < batch->size(); ++i)
      longest = std::max<int>(longest, slots_[first + i].applied.rows());
    Table<> actions(batch->size(), system_.spaces().action.size());
    for (int left = longest; left >= 0; --left) {
      for (int i = 0; i < batch->size(); ++i) {
        const Table<>& applied = slots_[first + i].applied;
        if (applied.rows() == left) batch->Reset(i, Episode(first + i));
        if (applied.rows() >= left && left > 0) actions[i] = applied[applied.rows() - left];
      }
      if (left > 0) batch->Step(actions.view());
    }
    groups_.push_back({.first = first, .batch = std::move(batch)});
  }
}

void Sampler::Run(const Policy& policy, bool continuing, Group& group,
                  std::vector<double>& totals) {
  Batch& batch = *group.batch;
  Experience& e = experience_;
  const Space& space = system_.spaces().action;
  Table<> outputs(batch.size(), space.outputs());
  Table<> actions(batch.size(), space.size());
  const VectorView origin = View(policy.origin().observation);
  const VectorView action_origin = View(policy.origin().action);
  std::vector<double> output_origin = policy.origin().action;
  output_origin.resize(space.outputs());
  for (int t = 0; t < e.steps_per_slot; ++t) {
    const auto row_of = [&](int i) { return ((group.first + i) * e.steps_per_slot) + t; };
    policy.Evaluate(batch.observations(), outputs.span());
    for (int i = 0; i < batch.size(); ++i) {
      policy.Draw(outputs.view()[i],
                  Episode(group.first + i).For(kActionStream).For(batch.steps(i)), actions[i]);
      e.observations[row_of(i)] = (batch.observations()[i] - origin).cast<float>();
      e.outputs[row_of(i)] = (outputs[i] - View(output_origin)).cast<float>();
      e.actions[row_of(i)] = (actions[i] - action_origin).cast<float>();
    }
    space.Clip(actions.span());
    batch.Step(actions.view());

    for (int i = 0; i < batch.size(); ++i) {
      Slot& slot = slots_[group.first + i];
      if (batch.ending(i) == Ending::kDiverged) {
        throw std::runtime_error(
            "A training episode diverged, and its return is not defined. Limit the system's "
            "inputs or shorten its horizon; or, for a robot, use a smaller time step.");
      }
      const bool cut = batch.running(i) && batch.steps(i) == Length(group.first + i);
      e.next_observations[row_of(i)] = (batch.observations()[i] - origin).cast<float>();
      e.rewards[row_of(i)] = batch.reward(i);
      e.endings[row_of(i)] = cut ? Ending::kTruncated : batch.ending(i);
      e.ages[row_of(i)] = batch.steps(i);
      slot.total += batch.reward(i);
      slot.applied.Append(actions.view()[i]);
      if (e.endings[row_of(i)] == Ending::kRunning) continue;
      if (!cut) totals[row_of(i)] = slot.total;
      slot = {.episodes = slot.episodes + 1, .applied = {0, space.size()}};
      batch.Reset(i, Episode(group.first + i));
      if (!continuing || e.endings[row_of(i)] != Ending::kTerminated) continue;
      e.endings[row_of(i)] = Ending::kRunning;
      e.next_observations[row_of(i)] = (batch.observations()[i] - origin).cast<float>();
    }
  }
}

Table<> Sampler::Glance(const Policy& policy, bool continuing) {
  if (groups_.empty()) StartGroups();
  SteadyPolicy steady(policy.spaces(), {policy.deviations().begin(), policy.deviations().end()});
  Origin origin = Origin::Zero(policy.spaces());
  const VectorView first = groups_[0].batch->observations()[0];
  origin.observation.assign(first.begin(), first.end());
  steady.set_origin(origin);
  return Widen(Collect(steady, continuing).observations.view(), origin.observation);
}

const Experience& Sampler::Collect(const Policy& policy, bool continuing) {
  if (groups_.empty()) StartGroups();
  std::vector<double> totals(experience_.size(), std::nan(""));
  ParallelFor(static_cast<int>(groups_.size()),
              [&](int g) { Run(policy, continuing, groups_[g], totals); });
  std::erase_if(totals, [](double total) { return std::isnan(total); });
  experience_.returns = std::move(totals);
  steps_taken_ += experience_.size();
  return experience_;
}

void Sampler::Save(Archive out) const {
  out.PutInteger("steps_taken", steps_taken_);
  for (size_t i = 0; i < slots_.size(); ++i) {
    Archive slot = out.Scope(std::to_string(i));
    slot.PutInteger("episodes", slots_[i].episodes);
    slot.PutNumber("total", slots_[i].total);
    slot.Put("applied", slots_[i].applied);
  }
}

void Sampler::Load(const Archive& in) {
  steps_taken_ = in.GetInteger("steps_taken");
  for (size_t i = 0; i < slots_.size(); ++i) {
    const Archive slot = in.Scope(std::to_string(i));
    slots_[i].episodes = slot.GetInteger("episodes");
    slots_[i].total = slot.GetNumber("total");
    slot.Get("applied", slots_[i].applied);
  }
  groups_.clear();
}

}  // namespace myna
