
#include "core/certificate.h"
#include "tests/support/drifter.h"

namespace myna::testing {
namespace {

// Returns the share of fresh pairs on which the fitted V fails to decrease under x' = A x.
double Failures(const Eigen::Matrix2d& a, const char* spec, double spread = 1) {
  const auto certificate = DrifterRig({}).Make<Certificate>(spec);
  const Table<> x = RandomRows(2000, 2);
  dynamic_cast<LearnedCertificate&>(*certificate)
      .Fit(x.view(), Table<>(x.view() * a.transpose()).view());
  const Table<> fresh(spread * RandomRows(1000, 2, 1).view());
  Table<> before(1000, certificate->size());
  Table<> after = before;
  certificate->Embed(fresh.view(), before.span());
  certificate->Embed(Table<>(fresh.view() * a.transpose()).view(), after.span());
  double share = 0;
  for (int i = 0; i < 1000; i += 2)
    share += (after[i] - after[i + 1]).norm() > (before[i] - before[i + 1]).norm() ? 0.002 : 0;
  return share;
}

TEST_CASE("it learns a metric in which a stable shear contracts") {
  const Eigen::Matrix2d shear{{0.8, 1}, {0, 0.8}};
  CHECK(Failures(shear, "neural; steps = 1") > 0.15);
  CHECK(Failures(shear, "neural") < 0.02);
}

TEST_CASE("no metric can hide an unstable fixed point") {
  CHECK(Failures(1.1 * Eigen::Matrix2d::Identity(), "neural", 0.01) == doctest::Approx(1));
}

}  // namespace
}  // namespace myna::testing
