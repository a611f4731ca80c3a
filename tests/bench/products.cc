// Times the widest product of the GAIL paper's reward network in Myna's kernels, oneDNN and
// libxsmm, and prints a line of "library type GFLOP/s" for each. Every library gets its weights in
// the layout that it likes best. The numbers are zeros, which take as long as any.

#include <libxsmm.h>

#include <algorithm>
#include <chrono>
#include <dnnl.hpp>
#include <functional>
#include <iostream>
#include <string_view>

#include "core/formatted.h"
#include "plugins/common/nn/buffer.h"

namespace myna::nn {
namespace {

constexpr int kRows = 64;
constexpr int kInputs = 1024;
constexpr int kOutputs = 512;

void Time(std::string_view what, int rows, const std::function<void()>& multiply) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int repeat = 0; repeat < 300; ++repeat) {
    const Clock::time_point start = Clock::now();
    multiply();
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  std::cout << Formatted("{} {:.0f}\n", what, 2e-9 * rows * kInputs * kOutputs / best.count());
}

void TimeOurs() {
  Buffer a(kRows * Stride(kInputs));
  Buffer b(kInputs * Stride(kOutputs));
  Buffer c(kRows * Stride(kOutputs));
  const auto product = [&](int packing) {
    return Product{
        .a = a.data(),
        .a_row = Stride(kInputs),
        .a_step = 1,
        .b = {.data = b.data(),
              .rows = kInputs / packing,
              .columns = kOutputs,
              .stride = Stride(kOutputs)},
        .start = nullptr,
        .start_stride = 0,
        .c = {.data = c.data(), .rows = kRows, .columns = kOutputs, .stride = Stride(kOutputs)}};
  };
  const Kernels& kernels = BestKernels();
  Time("Myna float32", kRows, [&] { kernels.multiply(product(1)); });
  if (kernels.multiply_pairs != nullptr)
    Time("Myna bfloat16", kRows, [&] { kernels.multiply_pairs(product(2)); });
  if (kernels.multiply_quads == nullptr) return;
  Time("Myna int8", kRows, [&] {
    kernels.multiply_quads(product(4), a.data(), {.mean = b.data(), .scale = b.data()}, 0);
  });
}

void TimeOneDnn(std::string_view type, dnnl::memory::data_type input,
                dnnl::memory::data_type weight) {
  using Tag = dnnl::memory::format_tag;
  constexpr int kManyRows = 4 * kRows;  // Its calls cost more.
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const dnnl::matmul::primitive_desc plan(
      engine, {{kManyRows, kInputs}, input, Tag::ab}, {{kInputs, kOutputs}, weight, Tag::any},
      {{kManyRows, kOutputs}, dnnl::memory::data_type::f32, Tag::ab}, {}, /*allow_empty=*/true);
  if (!plan) return;
  const auto zeros = [&](const dnnl::memory::desc& layout) {
    const dnnl::memory memory(layout, engine);
    std::fill_n(static_cast<char*>(memory.get_data_handle()), layout.get_size(), 0);
    return memory;
  };
  const std::unordered_map<int, dnnl::memory> arguments{
      {DNNL_ARG_SRC, zeros(plan.src_desc())},
      {DNNL_ARG_WEIGHTS, zeros(plan.weights_desc())},
      {DNNL_ARG_DST, zeros(plan.dst_desc())}};
  const dnnl::matmul matmul(plan);
  Time(Formatted("oneDNN {}", type), kManyRows, [&] {
    matmul.execute(stream, arguments);
    stream.wait();
  });
}

// It is column-major, so the weights come first. They are in panels of 64 outputs.
template <class Weight, class Input, class Sum, class Dispatch>
void TimeXsmm(std::string_view type, const Dispatch& dispatch) {
  constexpr int kPanel = 64;
  Buffer a(kRows * Stride(kInputs));
  Buffer b(kInputs * kOutputs);
  Buffer c(kRows * Stride(kOutputs));
  const int a_stride = Stride(kInputs);
  const int c_stride = Stride(kOutputs);
  const int flags = LIBXSMM_GEMM_FLAG_BETA_0 | (sizeof(Input) < 4 ? LIBXSMM_GEMM_FLAG_VNNI_A : 0);
  const int prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
  const auto multiply = dispatch(kPanel, kRows, kInputs, &kPanel, &a_stride, &c_stride, nullptr,
                                 nullptr, &flags, &prefetch);
  if (multiply == nullptr) return;
  Time(Formatted("libxsmm {}", type), kRows, [&] {
    for (int column = 0; column < kOutputs; column += kPanel) {
      multiply(reinterpret_cast<Weight*>(b.data()) + (column * kInputs),
               reinterpret_cast<Input*>(a.data()), reinterpret_cast<Sum*>(&c[column]));
    }
  });
}

}  // namespace
}  // namespace myna::nn

int main() try {
  using namespace myna::nn;
  using Type = dnnl::memory::data_type;
  TimeOurs();
  TimeOneDnn("float32", Type::f32, Type::f32);
  TimeOneDnn("bfloat16", Type::bf16, Type::bf16);
  TimeOneDnn("int8", Type::u8, Type::s8);
  // Its own detection passes over what AMD's processors have.
  if (BestKernels().multiply_pairs != nullptr) libxsmm_set_target_arch("cpx");
  TimeXsmm<float, float, float>("float32", libxsmm_smmdispatch);
  TimeXsmm<libxsmm_bfloat16, libxsmm_bfloat16, float>("bfloat16", libxsmm_bsmmdispatch);
  TimeXsmm<char, unsigned char, int>("int8", libxsmm_subimmdispatch);
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
