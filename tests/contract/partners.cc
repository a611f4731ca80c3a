#include "tests/contract/partners.h"

#include <stdexcept>

#include "core/metric.h"

namespace myna::testing {

std::vector<std::string> Every(Kind kind) {
  std::vector<std::string> names = Plugins().Names(kind);
  REQUIRE_FALSE(names.empty());
  return names;
}

Rig PartnersOf(Kind kind, const std::string& name) {
  const bool is_expert = kind.name == Expert::kKind.name;
  for (const std::string& expert : is_expert ? std::vector{name} : Every(Expert::kKind)) {
    for (const std::string& system : Every(System::kKind)) {
      try {
        Rig rig;
        rig.WithSystem(system).WithExpert(expert).WithPolicy("mlp; hidden = [8]");
        if (kind.name == Learner::kKind.name) rig.Make<Learner>(name);
        if (kind.name == Metric::kKind.name) rig.Make<Metric>(name);
        if (kind.name == Certificate::kKind.name) rig.Make<Certificate>(name);
        return rig;
      } catch (const MismatchError&) {  // NOLINT(bugprone-empty-catch): try the next.
      }
    }
  }
  throw std::runtime_error(name + " fits no system and expert");
}

}  // namespace myna::testing
