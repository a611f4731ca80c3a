#pragma once

#include <memory>
#include <string>

namespace myna {

/// Shows progress on stderr: a bar with the time left on a terminal, and otherwise a line for each
/// tenth of the work.
class Progress {
 public:
  Progress();
  ~Progress();

  /// `done` runs to 1. The time left is judged from the first call on.
  void Update(double done, const std::string& status);

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace myna
