#include <filesystem>

#include "core/exporter.h"
#include "core/files.h"
#include "core/format.h"
#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

TEST_CASE("a format does not take noise for its own, and throws if it is made to read that" *
          Cure("Recognize only your own extension or first bytes, and throw from Read on anything "
               "else.")) {
  const auto path = std::filesystem::path(std::getenv("TEST_TMPDIR")) / "noise.bin";
  Random random(0, "noise");
  std::string bytes(4096, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random.Below(200));
  ReplaceFile(path, bytes);
  const DataSource source{.path = path, .extension = ".bin", .head = bytes, .size_limit = 1e9};
  for (const std::string& name : Every(Format::kKind)) {
    CAPTURE(name);
    const auto format = Rig().Make<Format>(name);
    CHECK_FALSE(format->Recognizes(source));
    CHECK_THROWS(format->Read(source));
  }
}

TEST_CASE("an exporter takes every policy, and its bytes depend on the policy alone" *
          Cure("Write the weights, and no time or address.")) {
  for (const std::string& name : Every(Exporter::kKind)) {
    for (const std::string& policy : Plugins().Names(Policy::kKind)) {
      CAPTURE(name);
      CAPTURE(policy);
      const auto exported = [&](int seed) {
        Rig rig(seed);
        rig.WithSystem("pendulum").WithPolicy(policy);
        return rig.Make<Exporter>(name)->Export({.policy = *rig.context.policy, .name = "policy"});
      };
      CHECK((exported(0) == exported(0)));
      CHECK((exported(0) != exported(1)));
    }
  }
}

}  // namespace
}  // namespace myna::testing
