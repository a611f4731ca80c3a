#include <algorithm>
#include <iostream>

#include "apps/myna/commands.h"
#include "apps/runner/trial.h"
#include "core/exporter.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/policy_file.h"

namespace myna {
namespace {

bool IsExport(std::string_view bytes, const Registry& registry) {
  return std::ranges::any_of(registry.Names(Exporter::kKind), [&](const std::string& name) {
    return registry.Make<Exporter>(Config::Named(name), {})->Recognizes(bytes);
  });
}

}  // namespace

int ExportCommand(CommandLine& line) {
  std::string policy;
  std::optional<std::string> format;
  std::optional<std::string> out;
  std::optional<std::string> name;
  line.Required("POLICY", policy);
  line.Value("format", "NAME", format, "The exporter; see `myna list exporters`.");
  line.Value("out", "PATH", out, "The file to write.");
  line.Value("name", "NAME", name,
             "What the exported names start with. By default, the file's stem.");
  line.Setting("precision", "TYPE", "exporter.precision",
               "float or double. By default float, unless that is too coarse for the policy.");
  line.Settings();
  bool force = false;
  line.Flag("force", force, "Replace a file that is not an earlier export, or has been edited.");
  line.Parse();
  if (!format || !out)
    throw InputError(Formatted("`myna export` needs --format and --out. {}",
                               Suggest("", line.registry().Names(Exporter::kKind))));

  const std::filesystem::path path = absolute(std::filesystem::path(*out));
  Config options;
  Schema schema;
  schema.Add("exporter", options, "");
  schema.Read(line.changes(), "`myna export`");
  options.Set("name", *format);
  const auto exporter = line.registry().Make<Exporter>(options, {});
  const SavedPolicy saved = LoadPolicy(policy, line.registry());
  RequireReplaceable(*out, force,
                     [&](std::string_view bytes) { return IsExport(bytes, line.registry()); });
  const Spaces& spaces = saved.policy->spaces();
  const Deployment deployment{
      .policy = *saved.policy,
      .name = name.value_or(path.stem()),
      .observation_names = ColumnNames(saved.trained_with, "observations", spaces.observation),
      .action_names = ColumnNames(saved.trained_with, "actions", spaces.action)};
  const std::string bytes = Sealed(exporter->Export(deployment));
  create_directories(path.parent_path());
  ReplaceFile(path, bytes);
  for (const std::string& note : exporter->Notes(deployment))
    std::cerr << "myna: note: " << note << "\n";
  std::cout << Formatted("Wrote {}\n", *out);
  return 0;
}

}  // namespace myna
