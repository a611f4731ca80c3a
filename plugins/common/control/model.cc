#include "plugins/common/control/model.h"

#include <algorithm>
#include <limits>

#include "core/parallel.h"

namespace myna {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr Eigen::Index kBatchRows = 64;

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
      if (!IsTame(tame.view()[slot]))
        tame[slot].setZero();  // No plugin should have to cope with it.
    }
    settable_.Place(*batch, tame.view());
    visit(*batch, first);
  });
}

void Model::Act(const Driver& driver, const Batch& batch, MatrixSpan actions) const {
  if (driver.policy != nullptr) {
    driver.policy->Act(batch.observations(), actions);
  } else {
    driver.expert->Start(batch.size())->Label(batch, actions);
  }
  system_.spaces().action.Clip(actions);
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
    Act(driver, batch, out.actions.span().middleRows(first, batch.size()));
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
    Act(driver, batch, u.span());
    Step(batch, x.middleRows(first, batch.size()), u.view(),
         next.span().middleRows(first, batch.size()));
  });
  return next;
}

bool Model::RestsAtOrigin(const Expert& expert) const {
  const Table<> origin(1, size());
  const Labelled there = Label({.expert = &expert}, origin.view());
  return there.observations.view().isZero(0) && there.actions.view().isZero(0) &&
         Next(origin.view(), there.actions.view()).view().isZero(0);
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

std::vector<double> Model::StartSizes() const {
  return TypicalSizes(Starts({.stream = Random(0, "sizes"), .count = 256}).view());
}

Table<> Model::Visited(const std::vector<Trajectory>& trajectories) const {
  Table<> visited(0, size());
  for (const Trajectory& trajectory : trajectories) {
    for (int t = 0; t < trajectory.steps(); ++t) visited.Append(state_(trajectory.states[t]));
  }
  return visited;
}

std::vector<double> TypicalSizes(MatrixView x) {
  std::vector<double> sizes(x.cols());
  for (Eigen::Index j = 0; j < x.cols(); ++j) {
    const double norm = x.col(j).norm();
    sizes[j] = norm > 0 ? norm / std::sqrt(x.rows()) : 1;
  }
  return sizes;
}

Table<> Jacobian(const std::function<Table<>(MatrixView)>& map, VectorView x, VectorView steps) {
  const Eigen::Index n = x.size();
  Table<> points(x.transpose().replicate(2 * n, 1));
  points.span().topRows(n).diagonal() += steps;
  points.span().bottomRows(n).diagonal() -= steps;
  const Table<> values = map(points.view());
  return Table<>((values.view().topRows(n) - values.view().bottomRows(n)).transpose() *
                 (2 * steps).cwiseInverse().asDiagonal());
}

}  // namespace myna
