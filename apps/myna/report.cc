#include <iostream>

#include "apps/myna/commands.h"
#include "apps/report/reports.h"
#include "apps/runner/run_folder.h"
#include "core/files.h"
#include "core/formatted.h"

namespace myna {

int ReportCommand(CommandLine& line) {
  namespace fs = std::filesystem;
  std::string folder;
  std::optional<std::string> out;
  bool with = false;
  bool without = false;
  line.Required("DIR", folder);
  line.Value("out", "FILE.html", out, "The page. By default, report.html in DIR.");
  line.Flag("stability", with, "Analyse stability, even on a system that names its own metrics.");
  line.Flag("no-stability", without, "Leave that out, which saves most of the time.");
  line.Settings();
  bool force = false;
  line.Flag("force", force, "Replace a file that is not an earlier report, or has been edited.");
  line.Parse();

  const fs::path file = out ? fs::path(*out) : fs::path(folder) / "report.html";
  if (!force && exists(file) && file.extension() != ".html")
    throw InputError(
        Formatted("{} exists and is not a page. Choose another file with --out, or add --force.",
                  file.string()));
  const bool study = exists(fs::path(folder) / kPlanFileName);
  if (!study && !exists(fs::path(folder) / kConfigFileName))
    throw InputError(Formatted("{} is not the folder of a run or a study.", folder));
  RequireReplaceable(file, force, IsUnsealedReport);
  const RerunOptions rerun{.changes = line.changes(),
                           .stability = with || without ? std::optional(!without) : std::nullopt};
  const std::string html =
      Render((study ? StudyReport : RunReport)(folder, rerun, line.registry()));
  create_directories(absolute(file).parent_path());
  ReplaceFile(file, html);
  std::cout << Formatted("Wrote {}\n", file.string());
  return 0;
}

}  // namespace myna
