#include "core/impostors.h"

namespace myna {

std::string KnownImpostor(std::string_view head) {
  if (head.starts_with("version https://git-lfs"))
    return "a Git LFS pointer, and not the file that it stands for. Fetch that with `git lfs pull`";
  if (head.size() > 1 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5 &&
      !head.substr(2).starts_with(std::string(4, '\0')))
    return "a Python pickle. Opening one runs code, so Myna never does. Load it in Python, and "
           "save its arrays with numpy.savez";
  // The name of a zip's first member starts at byte 30.
  if (head.starts_with("PK\3\4") && head.size() > 34 && head[26] == 4 &&
      head.substr(30, 4) == "data")
    return "a Stable-Baselines3 agent. It holds pickles, which Myna never opens. Load it in "
           "Python, and convert it with myna.from_sb3";
  const auto has = [&](std::string_view part) { return head.find(part) != std::string_view::npos; };
  const bool zip = head.starts_with("PK\3\4") && head.size() > 34;
  const std::string_view member = zip ? head.substr(30) : "";
  if (head.starts_with("\xD0\xCF\x11\xE0") || (zip && has("opendocument.spreadsheet")) ||
      member.starts_with("[Content_Types].xml") || member.starts_with("_rels/") ||
      member.starts_with("docProps/") || member.starts_with("xl/"))
    return "a workbook or another Office file. Save it as CSV";
  return "";
}

}  // namespace myna
