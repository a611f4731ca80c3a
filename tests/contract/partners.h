#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/support/rig.h"

namespace myna::testing {

/// The one plugin that `myna plugin check` is given.
struct Subject {
  Kind kind;
  std::string spec;
  std::string system{};  ///< The Spec of the system to try it on, if one was chosen.
};
std::optional<Subject>& OnlySubject();

/// Returns a Spec for each plugin of a kind that is being checked.
std::vector<std::string> Every(Kind kind);

/// Returns a plugin's Spec with those of some more options, such as "steps = 9", that it has.
std::string WithAny(Kind kind, std::string spec, const std::vector<std::string>& options);

/// Returns a rig with a system, an expert and a policy, all on their defaults, that the plugin
/// fits. Fails the test if there is none.
Rig PartnersOf(Kind kind, const std::string& name);

/// What to tell the author of a plugin that fails a test.
using Cure = doctest::description;

}  // namespace myna::testing
