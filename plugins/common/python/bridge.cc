#include "plugins/common/python/bridge.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/checksum.h"
#include "core/formatted.h"

namespace myna {
namespace {

std::vector<std::string> Prefixed(std::vector<std::string> arguments, const std::string& kind,
                                  const std::string& target) {
  arguments.insert(arguments.begin(), {kind, target});
  return arguments;
}

}  // namespace

Bridge::Session::Session(const Bridge& bridge, int slots)
    : bridge_(bridge), slots_(slots), worker_(bridge.workers_.Borrow()) {}

std::span<const double> Bridge::Session::Begin(int slot, Random random) {
  return Begin(std::array{std::pair{slot, random}});
}

std::span<const double> Bridge::Session::Begin(std::span<const std::pair<int, Random>> episodes) {
  request_ = {static_cast<double>(bridge_.isolation_), bridge_.checked_ ? 1.0 : 0.0,
              static_cast<double>(slots_)};
  for (auto [slot, random] : episodes) {
    request_.push_back(slot);
    request_.push_back(static_cast<double>(random.Bits() >> 33));  // Some libraries take 31 bits.
  }
  return worker_->Ask(Worker::Request::kBegin, request_);
}

MatrixView Bridge::Session::Step(std::span<const int> slots, MatrixView inputs) {
  request_ = {static_cast<double>(slots.size())};
  request_.insert(request_.end(), slots.begin(), slots.end());
  for (const int slot : slots) std::ranges::copy(inputs[slot], std::back_inserter(request_));
  const std::span<const double> answer = worker_->Ask(Worker::Request::kStep, request_);
  return {answer.data(), std::ssize(slots), std::ssize(answer) / std::ssize(slots)};
}

Bridge::Bridge(PythonOptions& options, const std::string& kind, const std::string& target,
               std::vector<std::string> arguments, const Context& context)
    : workers_(options, Prefixed(std::move(arguments), kind, target), context),
      label_(context.label),
      isolation_(options.isolation.value_or(Isolation::kNone)),
      checked_(!options.isolation) {
  const bool names_module = target.find(':') != std::string::npos;
  const auto describe = [&] {
    const Workers::Loan worker = workers_.Borrow();
    const auto answer =
        worker->Ask(Worker::Request::kDescribe, std::array{names_module ? 1.0 : 0.0});
    facts_.assign(answer.begin() + 2, answer.end());
    return std::pair{static_cast<uint32_t>(answer[0]), answer[1] != 0};
  };
  auto [checksum, wrote_files] = describe();
  if (wrote_files) {  // It may have filled a cache, which every later import reads.
    workers_.Clear();
    checksum = describe().first;
  }
  if (options.code_checksum == kAnyChecksum) return;
  options.code_checksum.reset();
  if (names_module) options.code_checksum = Formatted("{:08x}", checksum);
}

void Bridge::Probe(const std::function<Table<>()>& inputs) try {
  if (!checked_) return;
  const Table<> rows = inputs();
  if (rows.rows() == 0) return;
  std::vector request{static_cast<double>(rows.columns())};
  std::ranges::copy(rows.values(), std::back_inserter(request));
  const Workers::Loan worker = workers_.Borrow();
  const std::span<const double> found = worker->Ask(Worker::Request::kProbe, request);
  isolation_ = static_cast<Isolation>(found[0]);
  if (found[1] == 0) {
    warnings_.push_back(
        Formatted("The {} gives other results each time from the same seed, so this run cannot be "
                  "repeated. It draws on something outside Python's and NumPy's generators, such "
                  "as the clock, a file or another program.",
                  label_));
  }
  if (found[2] != 0) {
    warnings_.push_back(
        Formatted("The {} has memory: it gives the same observation different actions, after "
                  "different steps. Each episode has its own, so the expert's figures hold. But a "
                  "policy sees one observation, and may be unable to copy it. Add what it "
                  "remembers to the observation.",
                  label_));
  }
  if (found[3] != 0) {
    warnings_.push_back(
        Formatted("The {} keeps state across resets that changes later episodes, such as wear or a "
                  "curriculum. Episodes run apart, so only the first episode's situation is ever "
                  "played. Set that state in reset, from self.np_random if it should vary.",
                  label_));
  }
} catch (const InputError&) {
  throw;
} catch (const std::runtime_error&) {
  fault_ = std::current_exception();
}

Bridge::Session Bridge::Start(int slots) const {
  if (fault_) std::rethrow_exception(fault_);
  return {*this, slots};
}

}  // namespace myna
