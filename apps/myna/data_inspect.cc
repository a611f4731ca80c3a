#include <algorithm>
#include <iostream>

#include "apps/data/roles.h"
#include "apps/myna/commands.h"
#include "apps/myna/data_request.h"
#include "apps/runner/json.h"
#include "apps/runner/text_table.h"
#include "core/formatted.h"

namespace myna {

int InspectCommand(CommandLine& line) {
  DataRequest request(line, "FILE");
  bool json = false;
  line.Flag("json", json, "Print the summary as JSON.");
  line.Parse();
  const Dataset data = request.Load();

  double total = 0;
  for (const Trajectory& episode : data.episodes) total += View(episode.rewards).sum();
  const double mean =
      data.rewarded ? total / static_cast<double>(data.episodes.size()) : std::nan("");
  const auto [shortest, longest] =
      std::ranges::minmax_element(data.episodes, {}, &Trajectory::steps);
  const auto ended = [&](Ending ending) {
    return std::ranges::count(data.episodes, ending, &Trajectory::ending);
  };
  const int choices =
      data.action_space && data.action_space->discrete ? data.action_space->outputs() : 0;
  if (json) {
    std::cout << Dump({{"episodes", data.episodes.size()},
                       {"steps", data.steps()},
                       {"observation_size", data.observation_names.size()},
                       {"action_size", data.action_names.size()},
                       {"mean_return", Number(mean)},
                       {"choices", choices > 0 ? Json(choices) : Json()},
                       {"shortest", shortest->steps()},
                       {"longest", longest->steps()},
                       {"terminated", ended(Ending::kTerminated)},
                       {"truncated", ended(Ending::kTruncated)},
                       {"observations", data.observation_names},
                       {"actions", data.action_names},
                       {"rate", data.rate ? Json(*data.rate) : Json()},
                       {"notes", data.notes}},
                      /*indented=*/true);
    return 0;
  }
  PrintNotes(data.notes);
  std::cout << FormatTable(
      {{"episodes", Formatted("{}, of {} to {} steps", data.episodes.size(), shortest->steps(),
                              longest->steps())},
       {"steps", Formatted("{}{}", data.steps(),
                           data.rate ? Formatted(", at {} a second", *data.rate) : "")},
       {"endings",
        Formatted("{} terminated, {} truncated, {} not known", ended(Ending::kTerminated),
                  ended(Ending::kTruncated), ended(Ending::kRunning))},
       {"mean return", data.rewarded ? Formatted("{:.6g}", mean) : "no rewards"},
       {"observations",
        Formatted("{}: {}", data.observation_names.size(), ListOf(data.observation_names))},
       {"actions", Formatted("{}: {}{}", data.action_names.size(), ListOf(data.action_names),
                             choices > 0 ? Formatted(", one of {} choices", choices) : "")}});
  return 0;
}

}  // namespace myna
