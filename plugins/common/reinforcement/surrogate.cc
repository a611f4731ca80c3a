#include "plugins/common/reinforcement/surrogate.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "plugins/common/nn/softmax.h"

namespace myna {

ClippedSurrogate::ClippedSurrogate(const Experience& experience, std::vector<float> advantages,
                                   std::span<const float> log_deviations, double clip,
                                   double entropy_weight)
    : experience_(experience),
      advantages_(std::move(advantages)),
      log_deviations_(log_deviations),
      clip_(static_cast<float>(clip)),
      entropy_weight_(static_cast<float>(entropy_weight)),
      drawn_(experience.size()),
      deviation_gradients_(experience.size(), std::ssize(log_deviations)) {
  Table<float> unused(1, experience.outputs.columns());
  for (int row = 0; row < experience.size(); ++row)
    drawn_[row] = LogProbability(row, experience.outputs[row], unused[0]);
}

float ClippedSurrogate::LogProbability(int row, const Column<const float>& outputs,
                                       Column<float> gradient) const {
  const auto action = experience_.actions[row];
  if (log_deviations_.empty()) {
    const int choice = static_cast<int>(action[0]);
    const float normalizer = nn::Softmax(outputs, gradient);
    gradient = -gradient;
    gradient[choice] += 1;
    return outputs[choice] - normalizer;
  }
  float sum = 0;
  for (Eigen::Index j = 0; j < action.size(); ++j) {
    const float inverse = std::exp(-log_deviations_[j]);
    const float z = (action[j] - outputs[j]) * inverse;
    sum -= (z * z / 2) + log_deviations_[j];
    gradient[j] = z * inverse;
    deviation_gradients_[row][j] = (z * z) - 1;
  }
  return sum;
}

double ClippedSurrogate::Evaluate(Tile& tile) const {
  double sum = 0;
  Table<float> p(entropy_weight_ > 0 ? 1 : 0, tile.outputs.cols());
  for (int i = 0; i < std::ssize(tile.rows); ++i) {
    const int row = tile.rows[i];
    // The cap keeps a wildly unlikely action finite. It is far outside any clip.
    const float ratio = std::exp(
        std::min(LogProbability(row, tile.outputs[i], tile.gradients[i]) - drawn_[row], 20.0F));
    const float plain = ratio * advantages_[row];
    const float clipped = std::clamp(ratio, 1 - clip_, 1 + clip_) * advantages_[row];
    const float slope = plain <= clipped ? -plain : 0;
    sum -= std::min(plain, clipped);
    tile.gradients[i] *= slope;
    if (!log_deviations_.empty()) {
      deviation_gradients_[row] = slope * deviation_gradients_[row].array() - entropy_weight_;
      for (const float log_deviation : log_deviations_) sum -= entropy_weight_ * log_deviation;
    } else if (entropy_weight_ > 0) {
      const auto log_p = tile.outputs[i].array() - nn::Softmax(tile.outputs[i], p[0]);
      const float entropy = -(p[0].array() * log_p).sum();
      sum -= entropy_weight_ * entropy;
      tile.gradients[i].array() += entropy_weight_ * p[0].array() * (log_p + entropy);
    }
  }
  return sum;
}

void ClippedSurrogate::AddDeviationGradient(std::span<const int> rows,
                                            std::span<float> gradient) const {
  if (gradient.empty()) return;
  for (const int row : rows)
    Column<float>(gradient.data(), std::ssize(gradient)) += deviation_gradients_[row];
}

}  // namespace myna
