
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

using doctest::Contains;

TEST_CASE("a step is A x + B u within the input limit, at the cost x'Qx + u'Ru") {
  Rig rig;
  rig.WithSystem(
      "linear; a = [[1, 2], [0, 0.5]]; b = [0, 3]; q = [2, 0]; r = 5; input_limit = 0.01");
  const Trajectory run = rig.Play(Feedback(rig, Eigen::RowVector2d(1000, 0)).get(), 1)[0];
  const VectorView x = run.states[0];
  const double u = std::copysign(0.01, x[0]);
  CHECK(run.states[1].isApprox(Eigen::Vector2d(x[0] + (2 * x[1]), (0.5 * x[1]) + (3 * u))));
  CHECK(run.rewards[0] == doctest::Approx((-2 * x[0] * x[0]) - (5 * u * u)));
}

TEST_CASE("starts and noise have the deviations that were asked for") {
  Rig rig;
  rig.WithSystem(
         "linear; a = [[0, 0], [0, 0]]; b = [1, 1]; horizon = 1; noise = [0.1, 0]; start_deviation "
         "= [1, 3]")
      .WithExpert("zero");
  Eigen::Matrix2d squares = Eigen::Matrix2d::Zero();
  for (const Trajectory& run : rig.Play(nullptr, 4000))
    squares += run.states.view().cwiseAbs2() / 4000;
  CHECK(squares.row(0).isApprox(Eigen::RowVector2d(1, 9), 0.08));
  CHECK(squares.row(1).isApprox(Eigen::RowVector2d(0.01, 0), 0.08));
}

TEST_CASE("matrices of the wrong shape or sign are named") {
  const auto refusal = [](const std::string& options) {
    return Refusal([&] { Rig().WithSystem("linear; " + options); });
  };
  CHECK(refusal("a = [[1, 2]]; b = 1") ==
        Contains("system.a must be 1 by 1 (square), but is 1 by 2"));
  CHECK(refusal("a = [[1, 2], [3]]; b = 1") ==
        Contains("a[1] has 1 numbers, but the first row has 2"));
  CHECK(refusal("a = [[1, 0], [0, 1]]; b = [[1, 2]]") == Contains("system.b must be 2 by 2"));
  CHECK(refusal("a = 1") == Contains("go together"));
  CHECK(refusal("a = []; b = []") == Contains("at least one number"));
  CHECK(refusal("r = 0") == Contains("system.r must be positive definite"));
  CHECK(refusal("states = 2; q = [[1, 2], [0, 1]]") == Contains("symmetric"));
  CHECK(refusal("input_limit = [1, 2, 3]") == Contains("one number or a list of 2, but has 3"));
}

}  // namespace
}  // namespace myna::testing
