#include "plugins/common/nn/shape.h"

#include <cmath>
#include <limits>

namespace myna::nn {

std::vector<int> Widths(int inputs, std::vector<int> hidden, int outputs) {
  hidden.insert(hidden.begin(), inputs);
  hidden.push_back(outputs);
  return hidden;
}

void MeasureColumns(Rows<const float> rows, bool centre, std::vector<float>& mean,
                    std::vector<float>& scale) {
  const auto count = static_cast<double>(rows.rows());
  Eigen::RowVectorXd middle = Eigen::RowVectorXd::Zero(rows.cols());
  Eigen::RowVectorXd fourths = middle;
  for (Eigen::Index i = 0; centre && i < rows.rows(); ++i) middle += rows.row(i).cast<double>();
  middle /= count;
  for (Eigen::Index i = 0; i < rows.rows(); ++i)
    fourths += (rows.row(i).cast<double>() - middle).cwiseAbs2().cwiseAbs2();
  for (Eigen::Index j = 0; j < rows.cols(); ++j) {
    const double spread = std::sqrt(std::sqrt(fourths[j] / (3 * count)));
    // Dividing a constant column by its rounding noise would make any other value of it huge.
    const double noise = (std::numeric_limits<float>::epsilon() * std::abs(middle[j])) + 1e-30;
    mean[j] = static_cast<float>(middle[j]);
    scale[j] = spread > noise ? static_cast<float>(spread) : 1.0F;
  }
}

}  // namespace myna::nn
