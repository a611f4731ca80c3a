#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "apps/runner/stopwatch.h"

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

/// The same for work that is often quick. It shows nothing until that has taken half a second.
class LateProgress {
 public:
  explicit LateProgress(std::string status) : status_(std::move(status)) {}

  void operator()(double done) {
    if (!progress_ && done < 1 && clock_.seconds() > 0.5) progress_.emplace();
    if (progress_) progress_->Update(done, status_);
  }

 private:
  std::string status_;
  Stopwatch clock_;
  std::optional<Progress> progress_;
};

}  // namespace myna
