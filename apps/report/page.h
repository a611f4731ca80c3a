#pragma once

#include <deque>
#include <string>
#include <vector>

#include "apps/report/chart.h"
#include "apps/study/findings.h"

namespace myna {

struct Section {
  std::string title;
  std::vector<std::string> paragraphs{};
  std::vector<std::string> warnings{};
  std::vector<TitledTable> tables{};
  std::vector<Chart> charts{};
  std::string preformatted{};

  bool empty() const {
    return warnings.empty() && tables.empty() && charts.empty() && preformatted.empty() &&
           paragraphs.empty();
  }
};

/// All its strings are plain text, and may hold anything.
struct Page {
  std::string title;
  std::deque<Section> sections{};
};

/// Returns one HTML file that needs no other, and no network. Empty sections are left out.
std::string Render(const Page& page);

/// Whether these bytes are a page by a Myna that did not seal its files.
bool IsUnsealedReport(std::string_view bytes);

}  // namespace myna
