#include "plugins/common/supervised/jacobian_matching.h"

namespace myna {

double JacobianMatching::Add(Tile& tile) const {
  const Rows<const float> labels = samples_.labels();
  Eigen::VectorXf weights = Eigen::VectorXf::Ones(labels.cols());
  std::ranges::copy(samples_.weights(), weights.begin());
  double sum = 0;
  for (int x = 0, y = 1; y < std::ssize(tile.rows); x += 2, y += 2) {
    const auto gap =
        ((tile.outputs[y] - tile.outputs[x]) - (labels[tile.rows[y]] - labels[tile.rows[x]]))
            .cwiseProduct(weights);
    const float norm = gap.norm();
    if (norm <= ImitationLoss::kFloor) continue;
    sum += norm;
    tile.gradients[y] += (scale_ / norm) * gap.cwiseProduct(weights);
    tile.gradients[x] -= (scale_ / norm) * gap.cwiseProduct(weights);
  }
  return scale_ * sum;
}

}  // namespace myna
