
#include "tests/support/drifter.h"
#include "tests/support/reference.h"

namespace myna::testing {
namespace {

TEST_CASE("the options set the layers") {
  const Rig rig = DrifterRig({});
  const auto policy = rig.Make<Policy>("mlp; hidden = [5, 3]");
  CHECK(dynamic_cast<Trainable&>(*policy).parameter_count() == (3 * 5) + (6 * 3) + (4 * 2));
}

TEST_CASE("without biases a ReLU policy is positively homogeneous, even once it is calibrated") {
  const auto policy = DrifterRig({}).Make<Policy>("mlp; activation = 'relu'; bias = false");
  Table<> x = RandomRows(20, 2);
  x.span().array() += 3;
  dynamic_cast<Trainable&>(*policy).Calibrate(Narrowed(x).view(), Narrowed(x).view());
  const Table<> once = Actions(*policy, x);
  x.span() *= 4;
  CHECK(Actions(*policy, x).view().isApprox(4 * once.view(), 1e-5));
}

TEST_CASE("the action is zero at the origin by default just where the expert settles there") {
  struct Biased final : FeedbackExpert {
    void Act(VectorView /*state*/, VectorSpan action) const override { action.setOnes(); }
  };
  const auto anchored = [](const Rig& rig) {
    return *rig.Make<Policy>("mlp")->config().Find("zero_at_origin")->If<bool>();
  };
  Rig rig = DrifterRig({.noise = 1});
  CHECK(anchored(rig));
  CHECK_FALSE(anchored(rig.WithExpert(std::make_unique<Biased>())));
  CHECK_FALSE(anchored(Rig().WithSystem("tunable_igs").WithExpert("cancel")));
}

TEST_CASE("calibration takes out the units of the data, and copes with a constant column") {
  const auto actions = [](double scale) {
    const auto policy = DrifterRig({}).Make<Policy>("mlp; zero_at_origin = false");
    Table<> x = RandomRows(50, 2);
    x.span().col(0) = scale * (x.view().col(0).array() + 5);
    x.span().col(1).setConstant(0.1 * scale);
    dynamic_cast<Trainable&>(*policy).Calibrate(Narrowed(x).view(),
                                                Narrowed(RandomRows(50, 2, 1)).view());
    return Actions(*policy, x);
  };
  CHECK(actions(1e-4).view().isApprox(actions(1e5).view(), 1e-4));
}

}  // namespace
}  // namespace myna::testing
