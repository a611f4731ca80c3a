
#include "plugins/common/control/model.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

TEST_CASE("a model steps the nominal dynamics, clips actions, and keeps a wild row to itself") {
  const Rig rig = DrifterRig({.growth = 3, .noise = 5, .limit = 1});
  const Table<> x(Eigen::Matrix<double, 3, 2>{{1, 2}, {std::nan(""), 0}, {8, -2}});
  const Table<> next = Model(rig.context, "").Next({.expert = rig.context.expert}, x.view());
  CHECK(next[0] == Eigen::Vector2d(3 - 0.5 - 0.5, 6 - 0.5));
  CHECK(next[1].array().isInf().all());
  CHECK(next[2] == Eigen::Vector2d(24 - 2 + 0.5, -6 + 0.5));
}

}  // namespace
}  // namespace myna::testing
