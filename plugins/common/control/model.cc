#include "plugins/common/control/model.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/parallel.h"

namespace myna {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr Eigen::Index kBatchRows = 64;

std::unique_ptr<Labeler> LabelerFor(const Driver& driver, int slots) {
  return driver.policy != nullptr ? nullptr : driver.expert->Start(slots);
}

}  // namespace

Model::Model(const Context& context, std::string_view remedy)
    : system_(context.RequireSystem()),
      settable_(context.Require<const SettableState>(system_, remedy)),
      state_(system_.Bind("state", context)) {}

bool Model::Fits(const Context& context) {
  return dynamic_cast<const SettableState*>(context.system) != nullptr;
}

void Model::ForEachBatch(MatrixView x,
                         const std::function<void(Batch&, Eigen::Index)>& visit) const {
  ParallelFor(static_cast<int>((x.rows() + kBatchRows - 1) / kBatchRows), [&](int index) {
    const Eigen::Index first = index * kBatchRows;
    Table<> tame(x.middleRows(first, std::min(kBatchRows, x.rows() - first)));
    const auto batch = system_.Start(static_cast<int>(tame.rows()));
    for (int slot = 0; slot < batch->size(); ++slot) {
      batch->Reset(slot, Random::Silent());
      // No plugin should have to cope with it.
      if (!IsTame(tame.view()[slot])) tame[slot] = state_(batch->states()[slot]);
    }
    settable_.Place(*batch, tame.view());
    visit(*batch, first);
  });
}

void Model::Act(const Driver& driver, Labeler* labeler, const Batch& batch,
                MatrixSpan actions) const {
  if (driver.policy != nullptr) {
    driver.policy->Act(batch.observations(), actions);
  } else {
    labeler->Label(batch, actions);
  }
  system_.spaces().action.Clip(actions);
}

void Model::ActAfresh(const Driver& driver, const Batch& batch, MatrixSpan actions) const {
  Act(driver, LabelerFor(driver, batch.size()).get(), batch, actions);
}

void Model::Step(Batch& batch, MatrixView x, MatrixView u, MatrixSpan next) const {
  batch.Step(u);
  next = batch.states().middleCols(state_.first, state_.size);
  for (int slot = 0; slot < batch.size(); ++slot) {
    if (batch.ending(slot) == Ending::kDiverged || !IsTame(x[slot]))
      next[slot].setConstant(kInfinity);
  }
}

Model::Labelled Model::Label(const Driver& driver, MatrixView x) const {
  Labelled out{.observations = {x.rows(), system_.spaces().observation.size()},
               .states = {x.rows(), system_.state_size()},
               .actions = {x.rows(), system_.spaces().action.size()}};
  ForEachBatch(x, [&](const Batch& batch, Eigen::Index first) {
    out.observations.span().middleRows(first, batch.size()) = batch.observations();
    out.states.span().middleRows(first, batch.size()) = batch.states();
    ActAfresh(driver, batch, out.actions.span().middleRows(first, batch.size()));
  });
  return out;
}

Table<> Model::Next(MatrixView x, MatrixView u) const {
  Table<> next(x.rows(), x.cols());
  ForEachBatch(x, [&](Batch& batch, Eigen::Index first) {
    Table<> clipped(u.middleRows(first, batch.size()));
    system_.spaces().action.Clip(clipped.span());
    Step(batch, x.middleRows(first, batch.size()), clipped.view(),
         next.span().middleRows(first, batch.size()));
  });
  return next;
}

Table<> Model::Next(const Driver& driver, MatrixView x) const {
  Table<> next(x.rows(), x.cols());
  ForEachBatch(x, [&](Batch& batch, Eigen::Index first) {
    Table<> u(batch.size(), system_.spaces().action.size());
    ActAfresh(driver, batch, u.span());
    Step(batch, x.middleRows(first, batch.size()), u.view(),
         next.span().middleRows(first, batch.size()));
  });
  return next;
}

std::vector<double> Model::Rewards(MatrixView x, MatrixView u) const {
  std::vector<double> rewards(x.rows());
  ForEachBatch(x, [&](Batch& batch, Eigen::Index first) {
    Table<> clipped(u.middleRows(first, batch.size()));
    system_.spaces().action.Clip(clipped.span());
    batch.Step(clipped.view());
    for (int slot = 0; slot < batch.size(); ++slot) rewards[first + slot] = batch.reward(slot);
  });
  return rewards;
}

void Model::Simulate(const Driver& driver, MatrixView starts, std::span<const Random> disturbances,
                     const Watcher& watch) const {
  const Eigen::Index runs = starts.rows();
  const Eigen::Index batches =
      std::min(runs, std::max<Eigen::Index>(Threads(), (runs + kBatchRows - 1) / kBatchRows));
  ParallelFor(static_cast<int>(batches), [&](int index) {
    const int first = static_cast<int>(runs * index / batches);
    const int slots = static_cast<int>(runs * (index + 1) / batches) - first;
    const auto batch = system_.Start(slots);
    batch->LiftHorizon();
    for (int slot = 0; slot < slots; ++slot)
      batch->Reset(slot, disturbances.empty() ? Random::Silent() : disturbances[first + slot]);
    settable_.Place(*batch, starts.middleRows(first, slots));
    const auto labeler = LabelerFor(driver, slots);
    Table<> actions(slots, system_.spaces().action.size());
    std::vector<int> running(slots);
    std::iota(running.begin(), running.end(), 0);
    for (int step = 1; !running.empty(); ++step) {
      Act(driver, labeler.get(), *batch, actions.span());
      batch->Step(actions.view());
      std::erase_if(running, [&](int slot) {
        if (!watch(first + slot, step, state_(batch->states()[slot]), batch->ending(slot)))
          batch->Abandon(slot);
        return !batch->running(slot);
      });
    }
  });
}

Table<> Model::Starts(const Episodes& episodes) const {
  const auto batch = system_.Start(1);
  Table<> starts(0, size());
  for (int i = 0; i < episodes.count; ++i) {
    batch->Reset(0, episodes.stream.For(episodes.first + i));
    starts.Append(state_(batch->states()[0]));
  }
  return starts;
}

Table<> Model::Visited(const std::vector<Trajectory>& trajectories) const {
  Table<> visited(0, size());
  for (const Trajectory& trajectory : trajectories) {
    for (int t = 0; t < trajectory.steps(); ++t) visited.Append(state_(trajectory.states[t]));
  }
  return visited;
}

Table<> Jacobian(const std::function<Table<>(MatrixView)>& map, VectorView x, VectorView steps) {
  const Eigen::Index n = x.size();
  Table<> points(x.transpose().replicate(2 * n, 1));
  points.span().topRows(n).diagonal() += steps;
  points.span().bottomRows(n).diagonal() -= steps;
  const Table<> values = map(points.view());
  // Far from zero, the steps that were taken are not quite those that were asked for.
  const Eigen::VectorXd taken =
      points.view().topRows(n).diagonal() - points.view().bottomRows(n).diagonal();
  return Table<>((values.view().topRows(n) - values.view().bottomRows(n)).transpose() *
                 taken.cwiseInverse().asDiagonal());
}

}  // namespace myna
