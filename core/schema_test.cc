#include <filesystem>
#include <optional>

#include "core/schema.h"
#include "core/toml.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

struct Example {
  enum class Mode : uint8_t { kFast, kExact };

  Example() {
    schema.Add("alpha", alpha, "").Above(0).AtMost(1);
    schema.Add("count", count, "").AtLeast(1);
    schema.Add("widths", widths, "").AtLeast(1);
    schema.Add("file", file, "");
    schema.Choice("mode", mode, {"fast", "exact"}, "");
  }

  doctest::String Read(const std::string& text) const {
    return Refusal([&] {
      schema.Read(*ParseToml("[x]\n" + text, {.name = "a.toml", .folder = "/data"}).Find("x"),
                  "example");
    });
  }

  double alpha = 0.5;
  int count = 3;
  std::vector<int> widths;
  std::optional<std::filesystem::path> file;
  Mode mode = Mode::kFast;
  Schema schema;
};

TEST_CASE_FIXTURE(Example, "options take what is given, and keep their defaults otherwise") {
  CHECK(InlineToml(schema.Write()) == R"({alpha = 0.5, count = 3, widths = [], mode = "fast"})");
  CHECK(Read("alpha = 1\ncount = 1e3\nMODE = 'Exact'\nfile = 'in/../b.csv'") == "");
  CHECK(InlineToml(schema.Write()) ==
        R"({alpha = 1.0, count = 1000, widths = [], file = "/data/b.csv", mode = "exact"})");
}

TEST_CASE_FIXTURE(Example,
                  "an error names the place, the key, what was expected and what was found") {
  CHECK(Read("alpah = 1") ==
        R"(a.toml:2: x.alpah is not an option of example. Did you mean "alpha"?)");
  CHECK(Read("alpha = 0") == "a.toml:2: x.alpha must be above 0 and at most 1, but is 0.");
  CHECK(Read("alpha = nan") == "a.toml:2: x.alpha must be a number, but is nan.");
  CHECK(Read("alpha = inf") == "a.toml:2: x.alpha must be finite, but is inf.");
  CHECK(Read("count = 2.5") == "a.toml:2: x.count must be a whole number, but is 2.5.");
  CHECK(Read("count = 4294967297") == doctest::Contains("between"));
  CHECK(Read("count = 1e300") == doctest::Contains("between"));
  CHECK(Read("widths = [4,\n0]") == "a.toml:3: x.widths[1] must be at least 1, but is 0.");
  CHECK(Read("mode = 'zzz'") == R"(a.toml:2: x.mode cannot be "zzz". Choose from: fast, exact.)");
}

}  // namespace
}  // namespace myna::testing
