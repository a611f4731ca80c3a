#include "plugins/common/nn/rough_network.h"
#include "plugins/common/nn/every_target_test.h"
#include "plugins/common/nn/random_layers.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("a rough network is within 3% of the exact one, at any widths, wherever a row lies") {
  OnEveryTarget([] {
    Random random(0, "widths");
    for (int trial = 0; trial < 12; ++trial) {
      std::vector<int> widths(2 + (trial % 3));
      for (int& width : widths) width = 5 + random.Below(150);
      nn::Network network({.widths = widths, .activation = Activation::kRelu});
      nn::DrawLayers(network, random.For(trial));
      const Table<float> x(RandomRows(1 + random.Below(200), widths.front(), trial).view());
      Table<float> exact(x.rows(), widths.back());
      Table<float> found = exact;
      network.ForwardFloats(x.view(), exact.span());
      nn::RoughNetwork(network, Precision::kFloat32).Forward(x.view(), found.span());
      CHECK(found.view() == exact.view());

      const nn::RoughNetwork rough(network, Precision::kMixed);
      rough.Forward(x.view(), found.span());
      CHECK((found.view() - exact.view()).norm() < 0.03 * exact.view().norm());
      Table<float> last(1, widths.back());
      rough.Forward(x.view().bottomRows(1), last.span());
      CHECK(last[0] == found[x.rows() - 1]);
    }
  });
}

}  // namespace
}  // namespace myna::testing
