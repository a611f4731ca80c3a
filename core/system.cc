#include "core/system.h"

#include <utility>

#include "core/formatted.h"

namespace myna {

System::System(SystemSpec spec) : spec_(std::move(spec)) {
  if (spec_.horizon < 1) throw std::invalid_argument("a system's horizon must be at least 1");
  for (const Field& field : spec_.fields) state_size_ += field.size;
}

Columns System::Bind(std::string_view field, const Context& context) const {
  int first = 0;
  std::string names;
  for (const Field& candidate : spec_.fields) {
    if (candidate.name == field) return {.first = first, .size = candidate.size};
    first += candidate.size;
    names += Formatted("{}\"{}\"", names.empty() ? "" : ", ", candidate.name);
  }
  throw context.Mismatch(
      *this, Formatted("a state field \"{}\"", field),
      Formatted("Its fields are {}. Choose a system and a partner that fit; `myna describe` "
                "says what each needs.",
                names.empty() ? "none" : names));
}

Batch::Batch(const System& system, int slots)
    : horizon_(system.horizon()),
      slots_(slots),
      observations_(slots, system.spaces().observation.size()),
      states_(slots, system.state_size()) {}

Batch::~Batch() = default;

void Batch::Reset(int slot, Random episode) {
  slots_[slot] = {.random = episode, .ending = Ending::kRunning};
  Begin(slot, episode);
  if (Diverged(slot)) slots_[slot].ending = Ending::kDiverged;
}

void Batch::Step(MatrixView actions) {
  for (int i = 0; i < size(); ++i) {
    if (!running(i)) continue;
    slots_[i].reward = 0;
    if (!IsTame(actions[i])) slots_[i].ending = Ending::kDiverged;
  }
  Advance(actions);
  for (int i = 0; i < size(); ++i) {
    if (!running(i)) continue;
    Slot& slot = slots_[i];
    ++slot.steps;
    if (Diverged(i)) {
      slot.ending = Ending::kDiverged;
    } else if (slot.terminated) {
      slot.ending = Ending::kTerminated;
    } else if (slot.truncated || slot.steps == horizon_) {
      slot.ending = Ending::kTruncated;
    }
  }
}

void Batch::Report(int slot, double reward, bool terminated) {
  slots_[slot].reward = reward;
  slots_[slot].terminated = terminated;
}

bool Batch::Diverged(int slot) const {
  return !IsTame(observations_[slot]) || !IsTame(states_[slot]);
}

}  // namespace myna
