#include "apps/runner/stability.h"

#include <unistd.h>

#include <iostream>

#include "apps/myna/commands.h"
#include "apps/myna/gate.h"
#include "apps/myna/print_result.h"
#include "apps/myna/progress.h"
#include "apps/runner/paper_text.h"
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

fs::path CounterexamplePath(const fs::path& policy, const std::optional<std::string>& out,
                            bool force) {
  const fs::path file =
      out ? fs::path(*out) : PolicyFileAt(policy).replace_extension("counterexample.toml");
  RequireReplaceable(file, force,
                     [](std::string_view bytes) { return bytes.starts_with(kHeader); });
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
  bool paper = false;
  bool force = false;
  line.Required("POLICY", policy);
  line.Setting("system", "NAME", "system.name", "Another system than the one it was trained on.");
  line.Setting("expert", "NAME", "expert.name", "Another expert to compare with.");
  line.Setting("certificate", "NAME", "certificate.name",
               "Another certificate than the one it was trained with.");
  line.Setting("seed", "N", "seed", "Redraws the starts and the search, but not the system.");
  line.Settings();
  line.Value("out", "FILE", out, "Where to save the worst start. By default, beside the policy.");
  line.Flag("force", force, "Replace that file even if Myna did not write it.");
  line.Value("replay", "FILE", replay, "Run a saved start again, and do nothing else.");
  line.Flag("json", json, "Print the findings as JSON.");
  line.Flag("paper", paper,
            "Add the stability paper's gains and bounds, whatever the learner was.");
  Gate gate(line);
  line.Parse();
  gate.Read();
  const auto finish = [&](const Json& findings) {
    for (const std::string warning : findings.at("warnings")) Warn(warning);
    return std::max(gate.Check(findings), findings.at("falsified") == true ? 1 : 0);
  };

  if (replay) {
    const Json findings = Replay(policy, ReadToml(*replay), line.changes(), line.registry());
    std::cout << (json ? Dump(findings, /*indented=*/true) : FormatReplay(findings));
    return finish(findings);
  }
  const fs::path file = CounterexamplePath(policy, out, force);
  const StabilityAnalysis analysis(policy, line.changes(), line.registry());
  LateProgress searching("searching the starts");
  Json findings = analysis.Search(std::ref(searching));
  ReplaceFile(file, Sealed(Formatted("{}# {}\n{}", kHeader, kSeal,
                                     ToToml(analysis.Counterexample(findings)))));
  findings["counterexample_file"] = file.string();
  if (!json) std::cout << FormatStability(findings) << std::flush;
  if (paper || analysis.paper_applies()) {
    LateProgress measuring("measuring the paper's gains");
    analysis.AddPaper(findings, std::ref(measuring));
    measuring(1);
    if (!json) std::cout << FormatPaper(findings);
  }
  std::cout << (json ? Dump(findings, /*indented=*/true)
                     : Formatted("The worst start is in {}, for --replay.\n", file.string()));
  return finish(findings);
}

}  // namespace myna
