#pragma once

#include <span>
#include <string>

#include "core/config.h"
#include "plugins/metrics/counterexample/survey.h"

namespace myna {

// The tables that README.md describes.

/// Describes one run: its `start`, its `path`, and how much it grew as `value`.
Config Describe(const Attempt& attempt, const Requirement& requirement);

/// Sums up the runs. The first `sampled` of `nominal` are from independent starts, as are all of
/// `disturbed`, which is empty if the system has no disturbances.
Config Summarize(std::span<const Attempt> nominal, int sampled, std::span<const Attempt> disturbed,
                 const Requirement& requirement, const Space& limits);

/// Names the worst run's fault, in the light of the others.
std::string Cause(const Attempt& worst, std::span<const Attempt> nominal,
                  const Requirement& requirement);

}  // namespace myna
