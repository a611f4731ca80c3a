#include <algorithm>
#include <set>

#include "plugins/common/supervised/shuffler.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

TEST_CASE("an epoch deals no sample twice, and over many epochs each is dropped equally often") {
  Shuffler shuffler(11, 3, Random(0, ""), 0);
  std::vector<int> counts(11);
  for (int epoch = 0; epoch < 1100; ++epoch) {
    std::set<int> dealt;
    for (int step = 0; step < 3; ++step) {
      for (const int sample : shuffler.Next()) dealt.insert(sample);
    }
    REQUIRE(dealt.size() == 9);
    for (const int sample : dealt) ++counts.at(sample);
  }
  for (const int count : counts) CHECK(std::abs(count - 900) < 52);  // Four standard deviations.
}

TEST_CASE("dealing can start at any step") {
  Shuffler unbroken(11, 3, Random(0, ""), 0);
  for (int step = 0; step < 10; ++step) {
    CHECK(std::ranges::equal(Shuffler(11, 3, Random(0, ""), step).Next(), unbroken.Next()));
  }
}

}  // namespace
}  // namespace myna::testing
