#include <numeric>
#include <string>

#include "plugins/common/nn/every_target_test.h"
#include "plugins/common/supervised/imitation_loss.h"
#include "tests/support/drifter.h"
#include "tests/support/reference.h"

namespace myna::testing {
namespace {

// `weigh` turns an action's error at a state into the vector whose norm is the loss.
void CheckLoss(const Rig& rig, bool weighted,
               const std::function<Eigen::VectorXd(VectorView, Eigen::VectorXd)>& weigh) {
  const Trajectory run = rig.Play(nullptr, 1)[0];
  Samples samples(*rig.context.spaces,
                  {.gain = weighted ? std::optional(InputGain(rig.context, "")) : std::nullopt});
  samples.Add(run.observations.view().topRows(run.steps()), run.states.view(), run.labels.view());
  const int m = rig.context.spaces->action.size();
  std::vector<int> rows(run.steps());
  std::iota(rows.rbegin(), rows.rend(), 0);
  const auto reference = [&](std::span<const float> flat) {
    double sum = 0;
    for (int i = 0; i < std::ssize(rows); ++i) {
      const Rows<const float> outputs(flat.data(), run.steps(), m);
      sum += weigh(run.states[rows[i]], outputs[i].cast<double>() - run.labels[rows[i]]).norm();
    }
    return sum;
  };
  const Table<float> outputs = Narrowed(RandomRows(run.steps(), m));
  OnEveryTarget([&] {
    Table<float> gradients = outputs;
    Tile tile{.rows = rows, .outputs = outputs.view(), .gradients = gradients.span()};
    CHECK(ImitationLoss(samples).Evaluate(tile) == doctest::Approx(reference(outputs.values())));
    CHECK(GradientError(reference, {outputs.values().begin(), outputs.values().end()},
                        gradients.values()) < 1e-5);
  });
}

TEST_CASE("the loss is the unsquared norm, plain or weighted by a diagonal g(x)") {
  for (const int n : {1, 3, 16, 21}) {
    Rig rig;
    rig.WithSystem("tunable_igs; p = 2; horizon = 37; dimension = " + std::to_string(n))
        .WithExpert("cancel");
    CheckLoss(rig, false, [](VectorView, Eigen::VectorXd e) { return e; });
    CheckLoss(rig, true, [n](VectorView x, const Eigen::VectorXd& e) -> Eigen::VectorXd {
      return e.array() / (1 + x.head(n).array().square());
    });
  }
}

TEST_CASE("the loss can be weighted by a full g(x)") {
  CheckLoss(DrifterRig({}), true, [](VectorView, const Eigen::VectorXd& e) {
    return Eigen::Vector2d((2 * e[0]) + e[1], e[1]);
  });
}

TEST_CASE("a perfect fit has zero gradient, and no NaN") {
  const Rig rig = DrifterRig({});
  Samples samples(*rig.context.spaces, {});
  const Table<> row = RandomRows(1, 2);
  samples.Add(row.view(), row.view(), row.view());
  Table<float> gradients(1, 2);
  const std::vector<int> rows{0};
  Tile tile{.rows = rows, .outputs = samples.labels().topRows(1), .gradients = gradients.span()};
  CHECK(ImitationLoss(samples).Evaluate(tile) == 0);
  CHECK(gradients.view().isZero(0));
}

}  // namespace
}  // namespace myna::testing
