#include "plugins/common/supervised/shuffler.h"

#include <numeric>
#include <utility>

namespace myna {

Shuffler::Shuffler(int samples, int batch_size, Random stream, int64_t first_step)
    : batch_size_(batch_size),
      stream_(stream),
      random_(stream),
      epoch_(first_step / (samples / batch_size)),
      dealt_(samples),
      order_(samples) {
  for (int64_t step = 0; step < first_step % (samples / batch_size); ++step) Next();
}

// Fisher-Yates, a batch at a time.
std::span<const int> Shuffler::Next() {
  const int samples = static_cast<int>(order_.size());
  if (samples - dealt_ < batch_size_) {
    std::iota(order_.begin(), order_.end(), 0);
    random_ = stream_.For(epoch_++);
    dealt_ = 0;
  }
  const int first = std::exchange(dealt_, dealt_ + batch_size_);
  const int last = dealt_;
  for (int i = first; i < last; ++i) std::swap(order_[i], order_[i + random_.Below(samples - i)]);
  return std::span(order_).subspan(first, batch_size_);
}

}  // namespace myna
