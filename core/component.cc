#include "core/component.h"

#include "core/demonstrations.h"
#include "core/formatted.h"

namespace myna {
namespace {

template <class T>
T& Present(T* part, const std::string& label, std::string_view need, std::string_view kind) {
  if (part != nullptr) return *part;
  throw MismatchError(
      Formatted("{0} needs {1}, but the experiment has none. Name one under [{2}] or with --{2}; "
                "`myna list {2}` shows the choices.",
                label, need, kind));
}

}  // namespace

Component::~Component() = default;

const Spaces& Context::RequireSpaces() const {
  return Present(spaces, label, "a system to take its sizes from", "system");
}

const System& Context::RequireSystem() const {
  if (system == nullptr && demonstrations != nullptr) {
    throw MismatchError(Formatted(
        "{} needs a system to run episodes on, but the experiment has only demonstrations. Name "
        "one under [system] or with --system. Without one, the learner bc works.",
        label));
  }
  return Present(system, label, "a system", "system");
}

const Expert& Context::RequireExpert() const {
  if (expert == nullptr && demonstrations != nullptr) {
    throw MismatchError(Formatted(
        "{} needs an expert that it can query, but the experiment has only demonstrations. Name "
        "one under [expert] or with --expert. Without one, the learners bc and gail work.",
        label));
  }
  return Present(expert, label, "an expert that it can query", "expert");
}

Demonstrations& Context::RequireDemonstrations() const {
  if (demonstrations == nullptr) {
    throw MismatchError(Formatted(
        "{} needs demonstrations, but the experiment has none. Set demonstrations.path to a file "
        "of them; or name an expert, and set demonstrations.episodes to have it record them.",
        label));
  }
  demonstrations->Claim();
  return *demonstrations;
}

Policy& Context::RequirePolicy() const { return Present(policy, label, "a policy", "policy"); }

MismatchError Context::Mismatch(const Component& partner, std::string_view need,
                                std::string_view remedy) const {
  return MismatchError(
      Formatted("{} needs {}, which {} does not have. {}", label, need, partner.label(), remedy));
}

}  // namespace myna
