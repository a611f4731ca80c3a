#include <iostream>

#include "apps/myna/commands.h"
#include "apps/myna/watched_run.h"
#include "apps/runner/text_table.h"
#include "apps/runner/trial.h"
#include "core/formatted.h"
#include "core/policy_file.h"

namespace myna {
namespace {

// A network like the teacher's last, unless another kind is asked for.
Config Student(Config teacher, const Config& changes) {
  const Config* asked = changes.Find("policy");
  if (asked != nullptr && (asked->If<std::string>() != nullptr || asked->Find("name") != nullptr ||
                           asked->Find("from") != nullptr))
    return {};
  while (const Config* members = teacher.Find("members"))
    teacher = Config(members->If<Config::List>()->back());
  return teacher;
}

int64_t Weights(const Policy& policy) {
  int64_t count = 0;
  for (const Graph graph = policy.ToGraph(); const Graph::Node& node : graph.nodes) {
    if (const auto* layer = std::get_if<Graph::Affine>(&node))
      count += std::ssize(layer->weights.values());
  }
  return count;
}

}  // namespace

int DistillCommand(CommandLine& line) {
  std::string path;
  bool json = false;
  line.Required("POLICY", path);
  line.Setting("seed", "N", "seed", "Keys every random number of the run.");
  line.Settings();
  WatchedRun run(line);
  line.Flag("json", json, "Print the comparison as JSON.");
  line.Parse();

  // Both policies are judged on the teacher's own task, against the expert that it imitated.
  Config judged;
  for (const char* key : {"seed", "system", "evaluation"}) {
    if (const Config* change = line.changes().Find(key)) judged.Set(key, *change);
  }
  const Trial teacher = LoadTrial(path, judged, line.registry());
  Context context = teacher.task->context();
  context.label = "`myna distill`";
  Config expert = Config::Named("policy");
  expert.Set("path", absolute(PolicyFileAt(path)).string());
  Config config = Config::Entries{{"seed", context.seed},
                                  {"system", context.RequireSystem().config()},
                                  {"expert", expert},
                                  {"policy", Student(teacher.policy->config(), line.changes())},
                                  {"learner", Config::Named("dagger")}};
  config.Merge(line.changes());
  Experiment experiment(config, line.registry());
  const Json result = run.Finish(experiment, config, "distilled");

  const SavedPolicy saved = LoadPolicy(run.folder(), line.registry());
  const std::unique_ptr<Policy>& student = saved.policy;
  // So that `myna stability` holds the student to the same certificate as its teacher.
  if (teacher.certificate && saved.trained_with.Find("certificate") == nullptr)
    SavePolicy(PolicyFileAt(run.folder()), *student, saved.trained_with, teacher.certificate.get());
  const Evaluation& evaluation = teacher.task->evaluation();
  const Scores before = evaluation.Score(*teacher.policy, teacher.certificate.get());
  const Scores after = evaluation.Score(*student, teacher.certificate.get());
  if (json) {
    const auto side = [](const Policy& policy, const Scores& scores) {
      return Json{{"weights", Weights(policy)},
                  {"diverged", scores.own.diverged},
                  {"metrics", scores.learner}};
    };
    std::cout << Dump({{"before", side(*teacher.policy, before)},
                       {"after", side(*student, after)},
                       {"against_teacher", result.at("metrics")},
                       {"cost", result.at("cost")}},
                      /*indented=*/true);
  } else {
    TextRows rows{
        {"", "before", "after"},
        {"weights", std::to_string(Weights(*teacher.policy)), std::to_string(Weights(*student))},
        {"diverged episodes", std::to_string(before.own.diverged),
         std::to_string(after.own.diverged)}};
    const auto headline = [](const Json& summary) {
      return Formatted("{:#.4g}", Headline(summary));
    };
    for (const auto& [name, summary] : before.learner.items())
      rows.push_back({name, headline(summary), headline(after.learner.at(name))});
    std::cout << Formatted("Medians over {} test episodes:\n{}", before.episodes,
                           FormatTable(rows, 1));
  }
  (json ? std::cerr : std::cout) << Formatted("The distilled policy is in {}\n",
                                              run.folder().string());
  return 0;
}

}  // namespace myna
