#include <algorithm>
#include <fstream>
#include <iostream>

#include "apps/myna/commands.h"
#include "apps/runner/trial.h"
#include "core/exporter.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/policy_file.h"

namespace myna {
namespace {

bool IsExport(const std::filesystem::path& path, const Registry& registry) {
  std::string head(256, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return std::ranges::any_of(registry.Names(Exporter::kKind), [&](const std::string& name) {
    return registry.Make<Exporter>(Config::Named(name), {})->Recognizes(head);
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
  bool force = false;
  line.Flag("force", force, "Replace a file that is not an earlier export.");
  line.Parse();
  if (!format || !out)
    throw InputError(Formatted("`myna export` needs --format and --out. {}",
                               Suggest("", line.registry().Names(Exporter::kKind))));

  const std::filesystem::path path = absolute(std::filesystem::path(*out));
  const auto exporter = line.registry().Make<Exporter>(Config::Named(*format), {});
  const SavedPolicy saved = LoadPolicy(policy, line.registry());
  if (!force && exists(path) && !IsExport(path, line.registry()))
    throw InputError(
        Formatted("{} exists, and Myna did not export it. Choose another path, or "
                  "add --force.",
                  *out));
  const Spaces& spaces = saved.policy->spaces();
  const std::string bytes = exporter->Export(
      {.policy = *saved.policy,
       .name = name.value_or(path.stem()),
       .observation_names = ColumnNames(saved.trained_with, "observations", spaces.observation),
       .action_names = ColumnNames(saved.trained_with, "actions", spaces.action)});
  create_directories(path.parent_path());
  ReplaceFile(path, bytes);
  std::cout << Formatted("Wrote {}\n", *out);
  return 0;
}

}  // namespace myna
