#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iostream>
#include <system_error>

#include "apps/myna/commands.h"
#include "apps/myna/number_rows.h"
#include "core/formatted.h"
#include "core/parallel.h"
#include "core/policy_file.h"

namespace myna {
namespace {

constexpr size_t kBlockBytes = size_t{1} << 20;
constexpr size_t kLongestLine = size_t{64} << 20;
constexpr int kRowsPerTask = 256;

void Answer(const Policy& policy, Precision precision, std::string_view lines, int64_t first_line) {
  Table<> observations(0, policy.spaces().observation.size());
  ParseRows(lines, first_line, observations);
  const int rows = static_cast<int>(observations.rows());
  std::vector<std::string> texts((rows + kRowsPerTask - 1) / kRowsPerTask);
  ParallelFor(static_cast<int>(texts.size()), [&](int task) {
    const int first = task * kRowsPerTask;
    Table<> actions(std::min(kRowsPerTask, rows - first), policy.spaces().action.size());
    policy.Act(observations.view().middleRows(first, actions.rows()), actions.span());
    if (!actions.view().allFinite()) {
      throw InputError(
          Formatted("stdin: a row from line {} on is too large for the policy's arithmetic.",
                    first_line + first));
    }
    texts[task] = FormatRows(actions.view(), precision);
  });
  for (const std::string& text : texts) std::cout << text;
  std::cout.flush();
}

}  // namespace

// Whatever whole lines have arrived are answered at once, so a simulator can talk to it over pipes.
int ActCommand(CommandLine& line) {
  std::string path;
  line.Required("POLICY", path);
  line.Parse();
  const SavedPolicy saved = LoadPolicy(path, line.registry());
  const Precision precision = NeededPrecision(saved.policy->ToGraph());

  std::string block(kBlockBytes, '\0');
  std::string pending;
  int64_t next_line = 1;
  while (const ssize_t count = read(STDIN_FILENO, block.data(), block.size())) {
    if (count < 0) {
      throw InputError(
          Formatted("stdin cannot be read: {}.", std::generic_category().message(errno)));
    }
    for (ssize_t i = 0; i + 1 < count; ++i) {
      if (block[i] == '\r' && block[i + 1] != '\n')
        block[i] = '\n';  // As Excel for Mac ends lines.
    }
    const std::string_view arrived(block.data(), count);
    const size_t whole = arrived.rfind('\n') + 1;  // 0 if there is no line end.
    if (whole > 0) {
      pending += arrived.substr(0, whole);
      Answer(*saved.policy, precision, pending, next_line);
      next_line += std::ranges::count(pending, '\n');
      pending.clear();
    }
    pending += arrived.substr(whole);
    if (pending.size() > kLongestLine) {
      throw InputError(
          Formatted("stdin:{}: the line is longer than the limit of 64 MB.", next_line));
    }
  }
  Answer(*saved.policy, precision, pending, next_line);
  return 0;
}

}  // namespace myna
