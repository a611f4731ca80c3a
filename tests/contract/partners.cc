#include "tests/contract/partners.h"

#include <algorithm>
#include <stdexcept>

#include "core/files.h"
#include "core/metric.h"
#include "core/optimizer.h"
#include "core/policy_file.h"

namespace myna::testing {

namespace {

// The one expert that has no defaults.
std::string PlaysSaved(const Rig& rig) {
  const std::string file = std::string(std::getenv("TEST_TMPDIR")) + "/expert.safetensors";
  SavePolicy(file, *rig.Make<Policy>("mlp"), {});
  return "policy; path = '" + file + "'";
}

// The one system that has none.
std::string Swings() {
  const std::string file = std::string(std::getenv("TEST_TMPDIR")) + "/swing.xml";
  ReplaceFile(
      file,
      R"(<mujoco><worldbody><body><joint name="a" axis="0 1 0"/><geom size=".1" pos="1 0 0"/></body>
    </worldbody><actuator><motor joint="a"/></actuator></mujoco>)");
  return "mujoco; horizon = 20; push_every = 10; push_force = [1, 2]; path = '" + file + "'";
}

}  // namespace

std::vector<std::string> Every(Kind kind) {
  std::vector<std::string> names = Plugins().Names(kind);
  REQUIRE_FALSE(names.empty());
  if (const auto robot = std::ranges::find(names, "mujoco"); robot != names.end())
    *robot = Swings();
  return names;
}

Rig PartnersOf(Kind kind, const std::string& name) {
  const bool is_expert = kind.name == Expert::kKind.name;
  for (const std::string& expert : is_expert ? std::vector{name} : Every(Expert::kKind)) {
    for (const std::string& system : Every(System::kKind)) {
      try {
        Rig rig;
        rig.WithSystem(system);
        rig.WithExpert(expert == "policy" ? PlaysSaved(rig) : expert)
            .WithPolicy("mlp; hidden = [8]");
        if (kind.name == Learner::kKind.name) rig.WithDemonstrations(2).Make<Learner>(name);
        if (kind.name == Metric::kKind.name) rig.WithDemonstrations(2).Make<Metric>(name);
        if (kind.name == Certificate::kKind.name) rig.Make<Certificate>(name);
        if (kind.name == Optimizer::kKind.name) rig.Make<Optimizer>(name);
        return rig;
      } catch (const MismatchError&) {  // NOLINT(bugprone-empty-catch): try the next.
      }
    }
  }
  throw std::runtime_error(name + " fits no system and expert");
}

}  // namespace myna::testing
