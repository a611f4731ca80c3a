#include "plugins/common/nn/buffer.h"

#include <utility>

namespace myna::nn {
namespace {

thread_local std::vector<Buffer> pool;

}  // namespace

Scratch::Scratch(std::size_t floats) {
  if (!pool.empty()) {
    buffer_ = std::move(pool.back());
    pool.pop_back();
  }
  if (buffer_.size() < floats) buffer_.resize(floats);
}

Scratch::~Scratch() { pool.push_back(std::move(buffer_)); }

Block Scratch::Take(int rows, int columns) {
  const Block block{
      .data = buffer_.data() + used_, .rows = rows, .columns = columns, .stride = Stride(columns)};
  used_ += rows * block.stride;
  return block;
}

}  // namespace myna::nn
