#include "plugins/common/supervised/samples.h"
#include "plugins/common/nn/column_scales.h"

#include <utility>
#include <vector>

namespace myna {

Samples::Samples(const Spaces& spaces, Layout layout)
    : zero_(Origin::Zero(spaces)),
      observation_size_(spaces.observation.size()),
      action_size_(spaces.action.size()),
      discrete_(spaces.action.discrete),
      layout_(std::move(layout)),
      table_(0, observation_size_ + action_size_ + (gain() ? gain()->size() : 0)),
      states_(0, layout_.state ? layout_.state->size : 0) {}

void Samples::Add(MatrixView observations, MatrixView states, MatrixView labels) {
  const Eigen::Index count = labels.rows();
  table_.Resize(rows() + count);
  Rows<float> added = table_.span().bottomRows(count);
  added.leftCols(observation_size_) =
      (observations.rowwise() - View(origin().observation).transpose()).cast<float>();
  added.middleCols(observation_size_, action_size_) = MeasureActions(labels).view().cast<float>();
  std::vector<double> g(gain() ? gain()->size() : 0);
  for (Eigen::Index i = 0; i < count; ++i) {
    if (layout_.state) states_.Append((*layout_.state)(states[i]));
    if (!gain()) continue;
    gain()->Write(states[i], g.data());
    added[i].tail(gain()->size()) = View(g).cast<float>();
  }
}

void Samples::Reserve(int rows) {
  table_.Reserve(rows);
  states_.Reserve(rows);
}

void Samples::Clear() {
  table_.Resize(0);
  states_.Resize(0);
}

double Samples::BytesPerSample() const {
  return static_cast<double>(
      group() * ((sizeof(float) * table_.columns()) + (sizeof(double) * states_.columns())));
}

Table<> Samples::RestoreActions(MatrixView rows) const {
  return Table<>(rows.rowwise() + View(origin().action).transpose());
}

Table<> Samples::MeasureActions(MatrixView rows) const {
  return Table<>(rows.rowwise() - View(origin().action).transpose());
}

void Samples::WeighBySpread(const Samples& from) {
  if (weights_.rows() > 0) return;
  const std::vector<float> spreads =
      nn::MeasureColumns({from.labels(), origin().action}, /*centre=*/true, from.observations())
          .scale;
  weights_ = Table<float>(Column<const float>(spreads.data(), action_size_).cwiseInverse());
}

void Samples::Save(Archive out) const {
  out.Put("weights", weights_);
  out.Put("rows", table_);
  out.Put("states", states_);
}

void Samples::Load(const Archive& in) {
  in.Get("weights", weights_);
  in.Get("rows", table_);
  in.Get("states", states_);
}

}  // namespace myna
