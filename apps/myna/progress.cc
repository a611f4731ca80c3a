#include "apps/myna/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <optional>

#include "apps/runner/stopwatch.h"
#include "core/formatted.h"

namespace myna {
namespace {

namespace option = indicators::option;

constexpr int kBarWidth = 20;
constexpr int kTicks = 1000;

std::string Duration(double seconds) {
  if (seconds < 100) return Formatted("{:.0f} s", std::ceil(seconds));
  if (seconds < 6000) return Formatted("{:.0f} min", seconds / 60);
  return Formatted("{:.1f} h", seconds / 3600);
}

// A line that wraps cannot be redrawn.
size_t RoomAfterBar() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return std::max((size.ws_col > 0 ? size.ws_col : 80) - kBarWidth - 4, 0);
}

}  // namespace

struct Progress::Data {
  std::unique_ptr<indicators::ProgressBar> bar;
  Stopwatch clock;
  std::optional<double> first;
  double shown = 0;
};

Progress::Progress() : data_(std::make_unique<Data>()) {
  if (isatty(STDERR_FILENO) == 0) return;
  data_->bar = std::make_unique<indicators::ProgressBar>(
      option::BarWidth{kBarWidth}, option::MaxProgress{kTicks}, option::Stream{std::cerr});
}

Progress::~Progress() {
  if (data_->bar && data_->first && !data_->bar->is_completed()) std::cerr << "\n";
}

void Progress::Update(double done, const std::string& status) {
  Data& data = *data_;
  const bool starting = !data.first;
  const double first = data.first.value_or(done);
  data.first = first;
  std::string text = Formatted("{:3.0f}%  {}", std::floor(100 * done), status);
  if (done > first && done < 1) {
    text += Formatted(", {} left", Duration(data.clock.seconds() * (1 - done) / (done - first)));
  }
  if (data.bar) {
    text.resize(RoomAfterBar(), ' ');
    data.bar->set_option(option::PostfixText{text});
    data.bar->set_progress(static_cast<size_t>(done * kTicks));
  } else if (starting || std::floor(10 * done) > std::floor(10 * data.shown)) {
    std::cerr << text << "\n";
    data.shown = done;
  }
}

}  // namespace myna
