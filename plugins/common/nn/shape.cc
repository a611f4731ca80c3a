#include "plugins/common/nn/shape.h"

namespace myna::nn {

std::vector<int> Widths(int inputs, std::vector<int> hidden, int outputs) {
  hidden.insert(hidden.begin(), inputs);
  hidden.push_back(outputs);
  return hidden;
}

}  // namespace myna::nn
