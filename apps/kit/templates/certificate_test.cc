#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("it keeps distances") {
  Rig rig;
  const auto certificate = rig.WithSystem("pendulum").Make<Certificate>("my_plugin");
  const Table<> x = RandomRows(2, 2);
  Table<> z(2, certificate->size());
  certificate->Embed(x.view(), z.span());
  CHECK((z[0] - z[1]).norm() == doctest::Approx((x[0] - x[1]).norm()));
}

}  // namespace
}  // namespace myna::testing
