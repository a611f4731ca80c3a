#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "plugins/common/python/code_options.h"

namespace myna {

/// A child process that runs worker.py, which describes the messages. Use it from one thread at a
/// time.
class Worker {
 public:
  enum class Request : uint8_t { kDescribe, kProbe, kBegin, kStep };

  Worker(std::vector<std::string> command, std::string label, double timeout);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Returns the answer, which is valid until the next call.
  /// @throws std::runtime_error, with Python's traceback, if it raises, hangs or dies.
  /// @throws InputError if the code runs, but cannot give a right result.
  std::span<const double> Ask(Request request, std::span<const double> numbers);
  bool sound() const { return sound_; }

 private:
  void Send(const void* data, size_t size);
  void Receive(void* data, size_t size);
  void Await(int16_t event);
  [[noreturn]] void Fail(bool hung);

  std::string label_;
  double timeout_;
  int socket_ = -1;
  int trace_;  // Where Python writes its stack if it crashes or is asked to.
  pid_t process_ = -1;
  bool sound_ = true;
  std::vector<double> message_;
};

/// Starting Python takes most of a second, so workers are kept and lent out. Thread-safe.
class Workers {
 public:
  /// It must not outlive its lender.
  using Loan = std::unique_ptr<Worker, std::function<void(Worker*)>>;

  /// `arguments` are worker.py's, after those that the options give.
  Workers(const PythonOptions& options, const std::vector<std::string>& arguments,
          const Context& context);

  Loan Borrow() const;
  /// Ends those that are not lent.
  void Clear() { idle_.clear(); }

 private:
  std::vector<std::string> command_;
  std::string label_;
  double timeout_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Worker>> idle_;
};

}  // namespace myna
