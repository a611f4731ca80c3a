#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/myna/command_line.h"
#include "apps/runner/requirements.h"

namespace myna {

/// The flag --require, by which a command's figures decide its exit status.
class Gate {
 public:
  explicit Gate(CommandLine& line);

  /// Call it after CommandLine::Parse, and before the work.
  void Read() { requirements_.emplace(texts_); }
  /// Says on stderr which requirements fail, and returns the exit status.
  int Check(const Json& json) const;

 private:
  std::vector<std::string> texts_;
  std::optional<Requirements> requirements_;
};

}  // namespace myna
