#include <format>
#include <iostream>

#include "apps/myna/commands.h"
#include "core/exporter.h"
#include "core/files.h"
#include "core/policy_file.h"

namespace myna {
namespace {

std::vector<std::string> Names(const Config& trained_with, std::string_view key,
                               const Space& space) {
  const Config* columns = trained_with.Find("columns");
  if (columns == nullptr || columns->Find(key) == nullptr) return {};
  auto names = OptionType<std::vector<std::string>>::Read(*columns->Find(key));
  return std::ssize(names) == space.size() ? names : std::vector<std::string>();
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
  line.Parse();
  if (!format || !out)
    throw InputError(std::format("`myna export` needs --format and --out. {}",
                                 Suggest("", line.registry().Names(Exporter::kKind))));

  const std::filesystem::path path = absolute(std::filesystem::path(*out));
  const auto exporter = line.registry().Make<Exporter>(Config::Named(*format), {});
  const SavedPolicy saved = LoadPolicy(policy, line.registry());
  if (is_directory(path) || path.extension() == ".safetensors" ||
      (exists(path) && equivalent(path, PolicyFileAt(policy))))
    throw InputError(std::format(
        "--out is {}, which is a folder or a saved policy. Name a file for the export.", *out));
  const Spaces& spaces = saved.policy->spaces();
  const std::string bytes = exporter->Export(
      {.policy = *saved.policy,
       .name = name.value_or(path.stem()),
       .observation_names = Names(saved.trained_with, "observations", spaces.observation),
       .action_names = Names(saved.trained_with, "actions", spaces.action)});
  create_directories(path.parent_path());
  ReplaceFile(path, bytes);
  std::cout << std::format("Wrote {}\n", *out);
  return 0;
}

}  // namespace myna
