#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/format.h"
#include "core/registry.h"

namespace myna {

/// Finds the format of each file, and loads no more plugins than that takes.
class FormatFinder {
 public:
  /// `format` overrides the search.
  FormatFinder(const Registry& registry, const std::optional<Config>& format, double size_limit);

  /// Returns the sources that some paths stand for. A folder that is in no format stands for its
  /// files, or else its folders that are in one, in natural order, and a note names any that are
  /// left out.
  /// @throws InputError if a path cannot be read, or is in no known format.
  std::vector<DataSource> Expand(const std::vector<std::filesystem::path>& paths,
                                 std::vector<std::string>& notes);
  Document Read(const DataSource& source);

 private:
  std::vector<DataSource> Within(const DataSource& folder, std::vector<std::string>& notes);
  InputError Unknown(const DataSource& source) const;
  const Format* Find(const DataSource& source);

  const Registry& registry_;
  std::unique_ptr<Format> given_;
  double size_limit_;
  std::map<std::string, std::unique_ptr<Format>> made_;  // Null if it does not load.
  std::string failures_;
};

}  // namespace myna
