#pragma once

#include <string>
#include <vector>

#include "tests/support/rig.h"

namespace myna::testing {

/// Returns a Spec for each of a kind's plugins, and fails the test if there are none.
std::vector<std::string> Every(Kind kind);

/// Returns a rig with a system, an expert and a policy, all on their defaults, that the plugin
/// fits. Fails the test if there is none.
Rig PartnersOf(Kind kind, const std::string& name);

}  // namespace myna::testing
