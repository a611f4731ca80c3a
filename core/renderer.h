#pragma once

#include <string>
#include <vector>

#include "core/component.h"
#include "core/drawable.h"

namespace myna {

/// One controller's episode.
struct Take {
  std::string label;
  std::vector<std::vector<double>>
      poses;           ///< One for each step. After the last, the puppet stays still.
  std::string ending;  ///< What to add to the label from then on.
};

class Renderer : public Component {
 public:
  static constexpr Kind kKind{.name = "renderer", .folder = "renderers"};

  /// Returns the bytes of a file that shows the takes side by side. If they hold kSeal
  /// (core/files.h), a later film may replace the file until it is edited.
  virtual std::string Film(const Puppet& puppet, const std::vector<Take>& takes) const = 0;
};

}  // namespace myna
