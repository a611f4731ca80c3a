#pragma once

#include <exception>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.h"
#include "core/random.h"
#include "plugins/common/python/workers.h"

namespace myna {

/// The user's environment or expert, whose episodes cannot affect each other whatever state the
/// code keeps.
class Bridge {
 public:
  /// A batch of episodes. An answer is valid until the next call, and faults are as for Worker.
  class Session {
   public:
    /// Starts an episode whose every random number follows from `random`. For an environment it
    /// returns the first observation.
    std::span<const double> Begin(int slot, Random random);
    /// Does that for several slots in one message.
    std::span<const double> Begin(std::span<const std::pair<int, Random>> episodes);
    /// Gives each of `slots` its own row of `inputs`, and returns a row for each of them.
    MatrixView Step(std::span<const int> slots, MatrixView inputs);

   private:
    friend class Bridge;
    Session(const Bridge& bridge, int slots);

    const Bridge& bridge_;
    int slots_;
    Workers::Loan worker_;
    std::vector<double> request_;
  };

  /// Imports what `target` names, and fills in `options.code_checksum`. `kind` and `arguments` are
  /// worker.py's.
  Bridge(PythonOptions& options, const std::string& kind, const std::string& target,
         std::vector<std::string> arguments, const Context& context);

  /// What the code says of its spaces. See `describe` in myna_bridge.
  const std::vector<double>& facts() const { return facts_; }

  /// Finds the least isolation that the code needs, unless the options chose one. `inputs` gives
  /// two rows for each step: one of an episode, and one of another. If the code fails meanwhile,
  /// Start throws that fault.
  /// @throws InputError, with the remedy, if no isolation is enough.
  void Probe(const std::function<Table<>()>& inputs);
  /// What Probe found that no isolation can fix.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Thread-safe. The session must not outlive this.
  Session Start(int slots) const;

 private:
  Workers workers_;
  std::string label_;
  Isolation isolation_;
  bool checked_;
  std::vector<double> facts_;
  std::vector<std::string> warnings_;
  std::exception_ptr fault_;
};

}  // namespace myna
