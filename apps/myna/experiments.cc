#include <iostream>

#include "apps/kit/new_folder.h"
#include "apps/myna/commands.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/loader.h"

namespace myna {

int ExperimentsCommand(CommandLine& line) {
  std::optional<std::string> out;
  line.Optional("DIR", out);
  line.Parse();
  const std::filesystem::path shipped = InstallPrefix() / "share/myna/experiments";
  const std::filesystem::path folder = out.value_or("experiments");
  Files files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(shipped)) {
    if (entry.is_regular_file())
      files[entry.path().lexically_relative(shipped)] = ReadFile(entry.path(), -1);
  }
  WriteNewFolder(folder, files);
  std::cout << Formatted("Wrote {} files. Try `myna run {}`.\n", files.size(),
                         (folder / "quickstart.toml").string());
  return 0;
}

}  // namespace myna
