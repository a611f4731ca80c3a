#include "apps/runner/stability.h"

#include <unistd.h>

#include <iostream>

#include "apps/myna/commands.h"
#include "apps/runner/stability_text.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/policy_file.h"
#include "core/toml.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHeader =
    "# The worst start that `myna stability` found. Run it again with --replay.\n";

// Refuses to replace anything but an earlier counterexample.
fs::path CounterexamplePath(const fs::path& policy, const std::optional<std::string>& out) {
  const fs::path file =
      out ? fs::path(*out) : PolicyFileAt(policy).replace_extension("counterexample.toml");
  if (exists(file) && !ReadFile(file, size_t{64} << 20).starts_with(kHeader)) {
    throw InputError(Formatted(
        "{} exists and is not a counterexample. Choose another file with --out.", file.string()));
  }
  if (exists(policy) && access(absolute(file).parent_path().c_str(), W_OK) != 0) {
    throw InputError(
        Formatted("{} cannot be written. Choose another file with --out.", file.string()));
  }
  return file;
}

}  // namespace

int StabilityCommand(CommandLine& line) {
  std::string policy;
  std::optional<std::string> out;
  std::optional<std::string> replay;
  bool json = false;
  line.Required("POLICY", policy);
  line.Setting("certificate", "NAME", "certificate.name",
               "Another certificate than the one it was trained with.");
  line.Setting("seed", "N", "seed", "Redraws the starts and the search, but not the system.");
  line.Settings();
  line.Value("out", "FILE", out, "Where to save the worst start. By default, beside the policy.");
  line.Value("replay", "FILE", replay, "Run a saved start again, and do nothing else.");
  line.Flag("json", json, "Print the findings as JSON.");
  line.Parse();

  if (replay) {
    const Json findings = Replay(policy, ReadToml(*replay), line.changes(), line.registry());
    std::cout << (json ? Dump(findings, /*indented=*/true) : FormatReplay(findings));
    return 0;
  }
  const fs::path file = CounterexamplePath(policy, out);
  StabilityReport report = AnalyzeStability(policy, line.changes(), line.registry());
  ReplaceFile(file, std::string(kHeader) + ToToml(report.counterexample));
  report.findings["counterexample_file"] = file.string();
  std::cout << (json ? Dump(report.findings, /*indented=*/true)
                     : Formatted("{}The worst start is in {}, for --replay.\n",
                                 FormatStability(report.findings), file.string()));
  return 0;
}

}  // namespace myna
