#include "apps/myna/gate.h"

#include <iostream>

namespace myna {

Gate::Gate(CommandLine& line) {
  line.Repeated("require", "'KEY <= N'", texts_,
                "Exit 1 unless this figure of the JSON is at most N; or with >=, at least N.");
}

int Gate::Check(const Json& json) const {
  const std::vector<std::string> failures = requirements_.value().Failures(json);
  for (const std::string& failure : failures) std::cerr << "myna: " << failure << "\n";
  return failures.empty() ? 0 : 1;
}

}  // namespace myna
