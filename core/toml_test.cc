#include <bit>
#include <cmath>

#include "core/toml.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

using doctest::Contains;

Config Parse(std::string_view text) { return ParseToml(text, {.name = "a.toml", .folder = "/"}); }

Config RandomConfig(Random& random, int depth) {
  const auto text = [&] {
    constexpr std::array kPieces{"a",  ".", " ", "\"", "'",    "\\", "\n",
                                 "\t", "é", "#", "=",  "\x01", "]"};
    std::string out;
    for (int i = random.Below(5); i > 0; --i) out += kPieces[random.Below(kPieces.size())];
    return out;
  };
  switch (depth == 0 ? 5 : random.Below(depth < 4 ? 6 : 4)) {
    case 0:
      return random.Below(2) == 0;
    case 1:
      return static_cast<int64_t>(random.Bits());
    case 2:
      return random.Below(3) == 0 ? random.Below(1000)
                                  : std::ldexp(random.Normal(), random.Below(2000) - 1000);
    case 3:
      return text();
    case 4: {
      Config::List list(random.Below(4));
      for (Config& element : list) element = RandomConfig(random, depth + 1);
      return list;
    }
    default: {
      Config table;
      for (int i = random.Below(5); i > 0; --i) table.Set(text(), RandomConfig(random, depth + 1));
      return table;
    }
  }
}

TEST_CASE("any config survives being written and parsed") {
  for (int seed = 0; seed < 500; ++seed) {
    Random random(seed, "config");
    const Config config = RandomConfig(random, 0);
    CAPTURE(ToToml(config));
    CHECK_FALSE(FirstDifference(Parse(ToToml(config)), config));
  }
}

TEST_CASE("a difference is named by its key") {
  CHECK(FirstDifference(Parse("a.b = 1\nc = 2"), Parse("c = 2\na.b = 1.5")) == "a.b");
  CHECK(FirstDifference(Parse("a.b = 1"), Parse("a.b = 1\na.c = 1")) == "a.c");
}

TEST_CASE("an assignment's value is TOML, or else a bare string") {
  const auto value = [](const char* text) { return InlineToml(ParseAssignment(text, "--set")); };
  CHECK(value("a.b=3") == "{a = {b = 3}}");
  CHECK(value("a=[1, 2.5]") == "{a = [1, 2.5]}");
  CHECK(value("a=runs/x=1.toml") == R"({a = "runs/x=1.toml"})");
  CHECK(Refusal([&] { value("a=[1, 2"); }) == Contains("not valid TOML"));
  CHECK(Refusal([&] { value("a"); }) == Contains("KEY=VALUE"));
  CHECK(Refusal([&] { value("a..b=1"); }) == Contains("KEY=VALUE"));
}

TEST_CASE("merging keeps what the other side does not name, whatever the letter case") {
  Config config = Parse("expert = 'cancel'\n[System]\nP = 1\nhorizon = 5");
  config.Merge(Parse("system.p = 2\nexpert.gain = 3"));
  CHECK(InlineToml(config) ==
        R"({expert = {name = "cancel", gain = 3}, System = {P = 2, horizon = 5}})");
}

TEST_CASE("broken, doubled and endlessly nested keys are refused") {
  CHECK(Refusal([] { Parse("a = 1\nb = = 2"); }) == Contains("a.toml:2"));
  CHECK(Refusal([] { Parse("p = 1\nP = 2"); }) == Contains("twice"));
  for (const std::string part : {"a.", "'a,'."}) {
    for (const int depth : {40, 200000}) {
      std::string key;
      for (int i = 0; i < depth; ++i) key += part;
      CHECK(Refusal([&] { Parse(key + "a = 1"); }) == Contains("deeper than 32"));
    }
  }
}

}  // namespace
}  // namespace myna::testing
