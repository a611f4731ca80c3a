#include <string>

#include "core/toml.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

Config Search(const std::string& system, const char* expert = "zero",
              const std::string& options = "") {
  Rig rig;
  return Findings(rig.WithSystem(system).WithExpert(expert), "counterexample" + options);
}

TEST_CASE("even slow growth is falsified, and its start replays to the same growth") {
  const std::string system = "linear; a = [[0.5, 0], [0, 1.001]]; b = [1, 1]";
  const Config found = Search(system);
  CHECK(NumberAt(found, "falsified") == 1);
  CHECK_FALSE(FirstDifference(
      found, Search(system, "zero", "; start = " + InlineToml(*found.Find("start")))));
}

TEST_CASE("growth is found in a coordinate of tiny units, and where it is very slow") {
  CHECK(NumberAt(Search("linear; a = [[1.5, 0], [0, 0.5]]; b = [[1e-3, 0], [0, 1]]; input_limit = "
                        "1; start_deviation = [1e-3, 1e3]"),
                 "falsified") == 1);
  CHECK(NumberAt(Search("linear; a = 1.00005; b = 1"), "falsified") == 1);
  Rig rig;  // The origin is unstable, and the loop settles a thousandth from it.
  rig.WithSystem(
      "linear; a = [[0.5, 0], [0, 0.5]]; b = [1e-3, 0]; input_limit = 1; start_deviation = [1e-3, "
      "1e3]");
  CHECK(NumberAt(Findings(rig, "counterexample", Feedback(rig, Eigen::RowVector2d(1000, 0)).get()),
                 "falsified") == 1);
}

TEST_CASE("a long transient, a rotation and polynomial decay are not") {
  for (const char* system : {"linear; a = [[0.9995, 1], [0, 0.9995]]; b = [1, 1]",
                             "linear; a = [[0, 1], [-1, 0]]; b = [1, 1]", "scalar_igs; p = 5"}) {
    CHECK(NumberAt(Search(system), "falsified") == 0);
  }
}

TEST_CASE("a saturated regulator is falsified only if the starts reach past what it can hold") {
  // With |u| ≤ 1 the state escapes from beyond 1.
  CHECK(NumberAt(Search("linear; a = 2; b = 1; input_limit = 1; start_deviation = 0.6", "lqr"),
                 "falsified") == 1);
  CHECK(NumberAt(Search("linear; a = 2; b = 1; input_limit = 1; start_deviation = 0.2", "lqr"),
                 "falsified") == 0);
}

}  // namespace
}  // namespace myna::testing
