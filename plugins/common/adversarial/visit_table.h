#pragma once

#include <span>

#include "core/reward.h"
#include "core/trajectory.h"

namespace myna {

/// The steps of some episodes, kept for a reward to look at.
class VisitTable {
 public:
  /// An episode that terminates sits in the absorbing state until `horizon`, so never if that is 0.
  VisitTable(const Spaces& spaces, Origin origin, int horizon = 0)
      : origin_(std::move(origin)),
        horizon_(horizon),
        limits_(spaces.action),
        observations_(0, spaces.observation.size()),
        actions_(0, spaces.action.size()) {}

  VisitTable& Add(std::span<const Trajectory> episodes) {
    for (const Trajectory& episode : episodes) {
      const int steps = episode.steps();
      for (Table<float>* table : {&observations_, &actions_}) table->Resize(table->rows() + steps);
      observations_.span().bottomRows(steps) =
          Narrow(episode.observations.view().topRows(steps), origin_.observation).view();
      if (Table<> actions = episode.actions; actions.columns() > 0) {
        limits_.Clip(actions.span());
        actions_.span().bottomRows(steps) = Narrow(actions.view(), origin_.action).view();
      }
      if (episode.ending == Ending::kTerminated) owed_ += std::max(horizon_ - steps, 0);
    }
    return *this;
  }

  int64_t rows() const { return observations_.rows(); }
  Visits visits() const {
    return {.observations = observations_.view(),
            .actions = actions_.view(),
            .absorbed = owed_ / (owed_ + static_cast<double>(rows())),
            .origin = &origin_};
  }

 private:
  Origin origin_;
  int horizon_;
  Space limits_;
  Table<float> observations_;
  Table<float> actions_;
  double owed_ = 0;
};

}  // namespace myna
