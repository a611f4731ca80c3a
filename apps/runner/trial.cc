#include "apps/runner/trial.h"

#include <boost/algorithm/string/predicate.hpp>
#include <utility>

#include "apps/data/data_options.h"
#include "apps/runner/expert_training.h"
#include "apps/runner/identity.h"
#include "core/policy_file.h"

namespace myna {
namespace {

// Returns "" if the config does not name the component.
std::string NameIn(const Config& config, std::string_view kind) {
  const Config* component = config.Find(kind);
  if (component == nullptr) return "";
  const Config table = OptionType<Config>::Read(*component);
  const Config* name = table.Find("name");
  return name != nullptr ? OptionType<std::string>::Read(*name) : "";
}

// The data may be far away by now, so they are read only if something might look at them.
bool KeepsDemonstrations(const Config& config, const Config& changes, bool other_system) {
  const Config* shown = config.Find("demonstrations");
  if (shown == nullptr || other_system) return false;
  if (shown->Find("path") == nullptr)
    return changes.Find("expert") == nullptr && changes.Find("system") == nullptr;
  if (config.Find("system") == nullptr || changes.Find("demonstrations") != nullptr) return true;
  const Config* evaluation = changes.Find("evaluation");
  std::error_code unreachable;
  return evaluation != nullptr && evaluation->Find("metrics") != nullptr &&
         exists(OptionType<PathList>::Read(*shown->Find("path")).items[0], unreachable);
}

// What the policy was trained on is a fact. Other files are read in the same way, and are all held
// out.
void ChangeDemonstrations(const Config& change, const Config* trained, Config& config) {
  if (change.Find("path") == nullptr) {
    Config rest = change;
    rest.Erase("held_out");
    if (trained != nullptr && !FirstDifference(rest, Config())) return;
    throw change.Error(
        "cannot change what a saved policy was trained on. Set demonstrations.path to test it on "
        "other data.");
  }
  Config fresh = trained != nullptr && trained->Find("path") != nullptr ? *trained : Config();
  for (const char* key : {"checksum", "episodes", "actions_path"}) fresh.Erase(key);
  fresh.Merge(change);
  fresh.Set("holdout", 1.0);
  config.Set("demonstrations", fresh);
}

}  // namespace

Trial LoadTrial(const std::filesystem::path& path, const Config& changes,
                const Registry& registry) {
  SavedPolicy saved = LoadPolicy(path, registry);
  saved.trained_with = Relocated(saved.trained_with);
  Config config = saved.trained_with;
  const auto replaced = [&](std::string_view kind) {
    const std::string name = NameIn(changes, kind);
    return !name.empty() && !boost::iequals(name, NameIn(saved.trained_with, kind));
  };
  if (replaced("system")) config.Erase("system");
  if (replaced("system") || replaced("expert")) config.Erase("expert");
  if (!KeepsDemonstrations(config, changes, replaced("system"))) config.Erase("demonstrations");
  config.Erase("columns");
  config.Erase("learner");
  config.Erase("certificate");
  config.Merge(changes);
  if (const Config* shown = changes.Find("demonstrations"))
    ChangeDemonstrations(*shown, saved.trained_with.Find("demonstrations"), config);

  TaskOptions options;
  Schema schema;
  options.Declare(schema);
  schema.Read(config, "a saved policy's task");
  std::unique_ptr<Task> task;
  try {
    task = std::make_unique<Task>(options, registry);
  } catch (const MismatchError&) {
    // A changed system may be beyond the saved expert, and the policy can still be tried on it.
    if (!options.expert || changes.Find("expert") != nullptr) throw;
    options.expert.reset();
    options.demonstrations.reset();
    task = std::make_unique<Task>(options, registry);
  }
  task->RequireFit(saved, path);
  if (NeedsTraining(*task)) {
    const Config* trained = saved.trained_with.Find("expert");
    if (trained != nullptr && !replaced("system") &&
        !FirstDifference(WithoutCode(*trained), WithoutCode(task->expert()->config())))
      task->expert()->Load(saved.expert_state);
    Unwatched unwatched;
    TrainExpert(*task, {}, unwatched);
  }
  std::unique_ptr<Certificate> certificate;
  if (const Config* trained = saved.trained_with.Find("certificate");
      trained != nullptr && !replaced("system")) {
    try {
      certificate = registry.Make<Certificate>(*trained, task->context());
    } catch (const MismatchError&) {  // NOLINT(bugprone-empty-catch): the changes left it behind.
    }
    try {
      if (certificate) certificate->Load(saved.certificate_state);
    } catch (const InputError&) {  // The state has another size than it was trained on.
      certificate.reset();
    }
  }
  return {.policy = std::move(saved.policy),
          .task = std::move(task),
          .certificate = std::move(certificate),
          .trained_with = saved.trained_with};
}

}  // namespace myna
