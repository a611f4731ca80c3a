
#include "core/certificate.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

Eigen::MatrixXd MatrixOf(const Certificate& certificate) {
  Table<> root(certificate.size(), certificate.size());
  certificate.Embed(Table<>(Eigen::MatrixXd::Identity(root.rows(), root.rows())).view(),
                    root.span());
  return root.view() * root.view().transpose();
}

TEST_CASE("for any other expert than a regulator, X solves equation (A.1) up to its scale") {
  const Eigen::Matrix2d loop{{0.5, -0.25}, {0, 0.75}};
  const Eigen::Matrix2d x = MatrixOf(*DrifterRig({}).Make<Certificate>("quadratic; epsilon = 1"));
  const Eigen::Matrix2d residual = (0.875 * 0.875 * x) - loop.transpose() * x * loop;
  CHECK(residual(0, 0) > 0);
  CHECK(residual.isApprox(residual(0, 0) * Eigen::Matrix2d::Identity(), 1e-6));
}

TEST_CASE(
    "a user's matrix is kept, scaled so that a unit action moves the root of V by at most 1") {
  Rig rig;
  rig.WithSystem("linear; a = [[0, 0], [0, 0]]; b = [0, 2]").WithExpert("zero");
  CHECK(MatrixOf(*rig.Make<Certificate>("quadratic; matrix = [[2, 1], [1, 4]]"))
            .isApprox(Eigen::Matrix2d{{2, 1}, {1, 4}} / 16));
  CHECK(Refusal([&] { rig.Make<Certificate>("quadratic; matrix = [1, -1]"); }) ==
        doctest::Contains("positive definite"));
}

TEST_CASE("a loop that is not exponentially stable has none to derive") {
  Rig rig;
  rig.WithSystem("tunable_igs").WithExpert("cancel");
  CHECK(Refusal([&] { rig.Make<Certificate>("quadratic"); }) == doctest::Contains("\"neural\""));
}

}  // namespace
}  // namespace myna::testing
