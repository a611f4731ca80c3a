#include <iostream>

#include "apps/data/check.h"
#include "apps/myna/commands.h"
#include "apps/myna/data_request.h"
#include "apps/runner/json.h"
#include "core/formatted.h"

namespace myna {

int CheckCommand(CommandLine& line) {
  DataRequest request(line, "FILE");
  bool json = false;
  line.Flag("json", json, "Print the findings as JSON.");
  line.Parse();
  if (line.changes().Find("system") == nullptr)
    throw InputError(
        "`myna data check` needs a system to replay the steps through. Name one with --system.");
  const Dataset data = request.Load();
  const DataCheck check = CheckData(data, request.options(), *request.system());
  using Method = DataCheck::Method;
  const bool checked = check.method != Method::kNone;

  if (json) {
    Json findings = Json::array();
    for (const Finding& finding : check.findings) findings.push_back(finding.text);
    std::cout << Dump(
        {{"max_step_error", Number(check.max_step_error)},
         {"findings", findings},
         {"misleading", check.misleading()},
         {"checked", checked},
         {"method",
          checked ? Json(check.method == Method::kReplay ? "replay" : "effects") : Json()},
         {"replayed_steps", check.replayed_steps},
         {"mismatched_steps", check.mismatched_steps},
         {"replayed_return", Number(check.replayed_return)},
         {"episodes", data.episodes.size()},
         {"steps", data.steps()},
         {"notes", data.notes}},
        /*indented=*/true);
  } else {
    PrintNotes(data.notes);
    if (check.method == Method::kEffects) {
      std::cout << Formatted(
          "No step can be replayed through {}, so the actions' effects were compared with those in "
          "short rollouts of it.\n",
          request.system()->label());
    } else if (checked) {
      std::cout << Formatted(
          "Replayed {} steps of {} episodes through {}. The largest error is {:.2g}, and the mean "
          "return {}.\n",
          check.replayed_steps, data.episodes.size(), request.system()->label(),
          check.max_step_error,
          std::isnan(check.replayed_return) ? "is not known"
                                            : Formatted("{:.6g}", check.replayed_return));
    }
    for (const Finding& finding : check.findings)
      std::cout << Formatted("  {}: {}\n", finding.misleading ? "fault" : "noted", finding.text);
    std::cout << (check.misleading() ? "As they are, the data would mislead a learner.\n"
                  : !checked         ? "Nothing was checked but the data's form.\n"
                  : check.method == Method::kEffects
                      ? "The actions have the system's order and signs. Their sizes, and the "
                        "physics, were not checked.\n"
                      : "Nothing was found that would mislead a learner.\n");
  }
  return check.misleading() || !checked ? 1 : 0;
}

}  // namespace myna
