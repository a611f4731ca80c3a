#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/component.h"
#include "core/policy.h"

namespace myna {

/// A policy to hand to another runtime. The names are a user's text, and may hold anything.
struct Deployment {
  const Policy& policy;
  std::string name;
  std::vector<std::string> observation_names{};  ///< One for each column, or none.
  std::vector<std::string> action_names{};
};

/// Writes what Policy::Act computes, from the policy's graph alone.
class Exporter : public Component {
 public:
  static constexpr Kind kKind{.name = "exporter", .folder = "exporters"};

  /// Returns the bytes of one file.
  virtual std::string Export(const Deployment& deployment) const = 0;
  /// Whether a file that starts with these bytes is one of its own, which it may replace.
  virtual bool Recognizes(std::string_view /*head*/) const { return false; }
};

}  // namespace myna
