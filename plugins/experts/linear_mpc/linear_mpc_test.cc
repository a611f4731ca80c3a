#include <algorithm>

#include "core/formatted.h"
#include "plugins/common/control/model.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

// A cart whose position, speed and force are in units of `unit`.
std::vector<Trajectory> Drive(const std::string& expert, double input_limit, double unit = 1) {
  Rig rig;
  rig.WithSystem(
      Formatted("linear; a = [[1, 0.2], [0, 1]]; b = [0.02, 0.2]; horizon = 40; input_limit = "
                "{}; start_deviation = [{}, {}]",
                input_limit * unit, unit, 0.1 * unit));
  return rig.WithExpert(expert).Play(nullptr, 10);
}

TEST_CASE("where no limit binds, it is the regulator") {
  CHECK(Drive("linear_mpc; state_limit = 100", 100)[0].actions.view().isApprox(
      Drive("lqr", 100)[0].actions.view()));
}

TEST_CASE("it rides its limits without passing them, in any units") {
  const auto usual = Drive("linear_mpc; state_limit = [inf, 0.4]", 0.5);
  for (const double unit : {1e-3, 1.0, 1e3}) {
    double fastest = 0;
    const auto runs =
        Drive(Formatted("linear_mpc; state_limit = [inf, {}]", 0.4 * unit), 0.5, unit);
    for (size_t i = 0; i < runs.size(); ++i) {
      REQUIRE(runs[i].steps() == 40);
      CHECK(runs[i].actions.view().isApprox(unit * usual[i].actions.view(), 1e-3));
      fastest = std::max(fastest, runs[i].states.view().col(1).cwiseAbs().maxCoeff() / unit);
    }
    CHECK(fastest == doctest::Approx(0.4).epsilon(1e-4));
  }
}

TEST_CASE("a limit that can be kept is kept, however costly that is") {
  Rig rig;
  rig.WithSystem(
      "linear; a = [[1, 0.1], [0, 1]]; b = [0.005, 0.1]; q = [100, 1]; horizon = 30; "
      "start_deviation = [30, 0.01]");
  for (const Trajectory& run :
       rig.WithExpert("linear_mpc; state_limit = [inf, 0.1]").Play(nullptr, 5)) {
    CHECK(run.states.view().col(1).cwiseAbs().maxCoeff() < 0.1001);
  }
}

TEST_CASE("infeasible starts are refused, unless the limits are soft") {
  CHECK(Refusal([] { Drive("linear_mpc; state_limit = 0.5", 0.5); }) ==
        doctest::Contains("The MPC is infeasible from"));
  for (const Trajectory& run : Drive("linear_mpc; state_limit = 0.5; soft = true", 0.5))
    CHECK(run.state(40).norm() < 0.05);
}

TEST_CASE("just past where the limits can be kept, it still pushes its hardest") {
  Rig rig;
  rig.WithSystem("linear; a = [[1]]; b = [1]; r = 1e4; input_limit = 0.1");
  rig.WithExpert("linear_mpc; horizon = 3; state_limit = 1; soft = true");
  const Table<> x(Eigen::VectorXd::LinSpaced(101, 1.1, 1.1002));
  const Table<> u = Model(rig.context, "").Label({.expert = rig.context.expert}, x.view()).actions;
  CHECK(u.view().maxCoeff() < -0.099);
}

TEST_CASE("from outside its limits it comes back as fast as it can, and does not linger") {
  Rig rig;  // The position would gain by the speed's staying high.
  rig.WithSystem("linear; a = [[1, 0.1], [0, 1]]; b = [0, 0.1]; q = [100, 0]; input_limit = 1");
  rig.WithExpert("linear_mpc; state_limit = [inf, 0.5]; soft = true");
  const Model model(rig.context, "");
  Table<> x(Eigen::RowVector2d(-100, 1));
  for (int t = 1; t <= 8; ++t) {
    x = model.Next({.expert = rig.context.expert}, x.view());
    CHECK(x[0][1] == doctest::Approx(std::max(1 - (0.1 * t), 0.5)).epsilon(1e-5));
  }
}

TEST_CASE("a state limit that never binds changes nothing, whatever its size") {
  const auto usual = Drive("linear_mpc", 0.3);
  for (const char* limit : {"1e2", "1e4", "1e12"}) {
    const auto runs = Drive(Formatted("linear_mpc; state_limit = {}", limit), 0.3);
    for (size_t i = 0; i < runs.size(); ++i)
      CHECK(runs[i].actions.view().isApprox(usual[i].actions.view(), 1e-9));
  }
}

}  // namespace
}  // namespace myna::testing
