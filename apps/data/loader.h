#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/data/data_options.h"
#include "apps/data/formats.h"
#include "apps/data/gaps.h"
#include "apps/data/provenance.h"
#include "apps/data/roles.h"
#include "apps/data/units.h"
#include "core/dataset.h"

namespace myna {

/// Pools the episodes of some files, as they stand there.
class Loader {
 public:
  /// `spaces` are the system's, or null.
  Loader(const DataOptions& options, const Registry& registry, const Spaces* spaces);

  /// Call it once. @throws InputError if a file cannot be read, or does not fit those before it.
  Dataset Read();

  /// One for each episode.
  const std::vector<Provenance>& origins() const { return origins_; }
  /// Whether no episode can be several joined.
  bool marked() const { return marked_; }
  /// Whether a file's episodes are told apart only by their terminations.
  bool lacks_timeouts() const { return lacks_timeouts_; }

 private:
  void ReadFile(const DataSource& source, const DataSource& actions_source);
  Document Open(const DataSource& source, Gaps& gaps, Units& units);
  void AdoptColumns(Roles& roles, const Sheet& sheet, const DataSource& source);
  void AdoptSpace(std::optional<Space> space, const std::vector<Pick>& actions,
                  const DataSource& source);
  void AdoptRate(std::optional<double> rate, std::optional<double> period,
                 const DataSource& source);

  const DataOptions& options_;
  const Spaces* spaces_;
  FormatFinder finder_;
  Dataset data_;
  std::vector<Provenance> origins_;
  std::optional<Roles> first_;  // The first sheet's columns are everyone's.
  std::vector<std::string> unused_;
  Units units_;
  std::string rate_source_;
  std::optional<double> period_;
  std::string period_source_;
  double bytes_ = 0;
  bool marked_ = true;
  bool lacks_timeouts_ = false;
};

}  // namespace myna
