#include "plugins/common/python/workers.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>
#include <utility>

#include "core/files.h"
#include "core/formatted.h"
#include "core/loader.h"
#include "core/process.h"

namespace myna {
namespace {

constexpr size_t kLargestMessage = size_t{1} << 31;

std::string PathOf(int descriptor) { return Formatted("/proc/{}/fd/{}", getpid(), descriptor); }

// Gives a process two seconds to end by itself, and returns its status.
int Reap(pid_t process) {
  int status = 0;
  for (int waited = 0; waitpid(process, &status, WNOHANG) == 0; ++waited) {
    if (waited == 2000) kill(-process, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  kill(-process, SIGKILL);  // Whatever it started.
  return status;
}

}  // namespace

Worker::Worker(std::vector<std::string> command, std::string label, double timeout)
    : label_(std::move(label)), timeout_(timeout), trace_(memfd_create("traceback", MFD_CLOEXEC)) {
  std::array<int, 2> ends{};
  if (trace_ < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "Python cannot be started");
  command.push_back(PathOf(trace_));
  try {
    process_ = Spawn(command, {}, ends[1]);
  } catch (const std::system_error& error) {
    for (const int descriptor : {ends[0], ends[1], trace_}) close(descriptor);
    throw InputError(
        Formatted("{}: {}. Name your interpreter with the option python.", label_, error.what()));
  }
  close(ends[1]);
  socket_ = ends[0];
}

Worker::~Worker() {
  close(socket_);
  if (process_ > 0) Reap(process_);
  close(trace_);
}

void Worker::Fail(bool hung) {
  if (hung) kill(process_, SIGUSR1);
  const std::string ending = Failure(Reap(std::exchange(process_, -1)));
  const std::string stack = ReadFile(PathOf(trace_), kLargestMessage);
  throw std::runtime_error(Formatted(
      "{}: Python {}.{}{}", label_,
      hung ? Formatted("gave no answer in {} s. If it needs longer, raise the option timeout",
                       timeout_)
           : "is gone: " + (ending.empty() ? "its process exited" : ending),
      stack.empty() ? "" : "\n", stack));
}

void Worker::Await(int16_t event) {
  pollfd wanted{.fd = socket_, .events = event, .revents = 0};
  if (poll(&wanted, 1, static_cast<int>(1000 * timeout_)) == 0) Fail(/*hung=*/true);
}

void Worker::Send(const void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = send(socket_, static_cast<const char*>(data) + done, size - done,
                               MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) {
      done += count;
    } else if (errno == EAGAIN) {
      Await(POLLOUT);
    } else {
      Fail(/*hung=*/false);
    }
  }
}

void Worker::Receive(void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = recv(socket_, static_cast<char*>(data) + done, size - done, MSG_DONTWAIT);
    if (count > 0) {
      done += count;
    } else if (count < 0 && errno == EAGAIN) {
      Await(POLLIN);
    } else {
      Fail(/*hung=*/false);
    }
  }
}

std::span<const double> Worker::Ask(Request request, std::span<const double> numbers) {
  sound_ = false;
  message_ = {static_cast<double>(request), static_cast<double>(numbers.size_bytes())};
  message_.insert(message_.end(), numbers.begin(), numbers.end());
  Send(message_.data(), message_.size() * sizeof(double));

  std::array<double, 2> header{};
  Receive(header.data(), sizeof header);
  if (std::isnan(header[1]) || header[1] < 0 || header[1] > kLargestMessage) Fail(/*hung=*/false);
  const auto size = static_cast<size_t>(header[1]);
  message_.resize((size + sizeof(double) - 1) / sizeof(double));
  Receive(message_.data(), size);
  if (header[0] != 0) {
    constexpr double kRefusal = 2;
    const std::string text = Formatted(
        "{}: {}", label_, std::string_view(reinterpret_cast<const char*>(message_.data()), size));
    if (header[0] == kRefusal) throw InputError(text);
    throw std::runtime_error(text);
  }
  sound_ = true;
  return message_;
}

Workers::Workers(const PythonOptions& options, const std::vector<std::string>& arguments,
                 const Context& context)
    : label_(context.label), timeout_(options.timeout) {
  const char* usual = std::getenv("MYNA_PYTHON");
  command_ = {options.python     ? options.python->text()
              : usual != nullptr ? usual
                                 : "python3",
              InstallPrefix() / "share/myna/python/worker.py",
              options.folder ? options.folder->text() : ""};
  command_.insert(command_.end(), arguments.begin(), arguments.end());
}

Workers::Loan Workers::Borrow() const {
  const auto give_back = [this](Worker* lent) {
    std::unique_ptr<Worker> worker(lent);
    const std::scoped_lock lock(mutex_);
    if (worker->sound()) idle_.push_back(std::move(worker));
  };
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(std::make_unique<Worker>(command_, label_, timeout_));
  Loan loan(idle_.back().release(), give_back);
  idle_.pop_back();
  return loan;
}

}  // namespace myna
