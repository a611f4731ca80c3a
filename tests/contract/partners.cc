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

std::vector<std::string> Installed(Kind kind) {
  std::vector<std::string> names = Plugins().Names(kind);
  // These need Python, so the end-to-end tests check them.
  std::erase(names, "gymnasium");
  std::erase(names, "python");
  if (const auto robot = std::ranges::find(names, "mujoco"); robot != names.end())
    *robot = Swings();
  if (names.empty()) throw std::runtime_error("no plugin of the kind was found");
  return names;
}

}  // namespace

std::optional<Subject>& OnlySubject() {
  static std::optional<Subject> subject;
  return subject;
}

std::vector<std::string> Every(Kind kind) {
  const std::optional<Subject>& only = OnlySubject();
  if (!only) return Installed(kind);
  if (only->kind.name != kind.name) return {};
  return {only->spec};
}

std::string WithAny(Kind kind, std::string spec, const std::vector<std::string>& options) {
  const Description plugin = Plugins().Describe(kind, spec.substr(0, spec.find(';')));
  for (const std::string& option : options) {
    const std::string key = option.substr(0, option.find(' '));
    if (std::ranges::count(plugin.schema.options(), key, &Option::name) > 0 &&
        Spec(spec).Find(key) == nullptr)
      spec += "; " + option;
  }
  return spec;
}

Rig PartnersOf(Kind kind, const std::string& name) {
  const std::optional<Subject>& only = OnlySubject();
  const std::vector<std::string> systems =
      only && !only->system.empty() ? std::vector{only->system} : Installed(System::kKind);
  std::string mismatch;
  const bool is_expert = kind.name == Expert::kKind.name;
  for (const std::string& expert : is_expert ? std::vector{name} : Installed(Expert::kKind)) {
    for (const std::string& system : systems) {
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
      } catch (const MismatchError& error) {
        mismatch = error.what();
      }
    }
  }
  throw std::runtime_error(
      "it fits no system and expert. Choose one with --system, or give its options with --set. The "
      "last try gave: " +
      mismatch);
}

}  // namespace myna::testing
