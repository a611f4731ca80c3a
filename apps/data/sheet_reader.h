#pragma once

#include <optional>
#include <vector>

#include "apps/data/clock.h"
#include "apps/data/provenance.h"
#include "apps/data/roles.h"
#include "core/dataset.h"

namespace myna {

/// Cuts a sheet into episodes, and reads them.
class SheetReader {
 public:
  /// Series from `own_series` on come from `actions_source`.
  /// @throws InputError if the series differ in length.
  SheetReader(const Sheet& sheet, const Roles& roles, const DataSource& source, int own_series,
              const DataSource& actions_source);

  /// The bytes that reading will unpack.
  double bytes() const;
  /// With actions from a file of their own, calls CheckPairedRows.
  void CheckPairing(std::vector<std::string>& notes) const;
  /// What reading found out, besides the episodes.
  struct Outcome {
    bool marked;                   ///< Whether the sheet says where every episode ends.
    std::optional<double> period;  ///< By its clock.
  };
  /// Appends the episodes, their origins and any notes.
  /// @throws InputError, naming the row and column, for a cell that is missing or is not a number.
  Outcome Read(const DataOptions& options, Dataset& data, std::vector<Provenance>& origins) const;

 private:
  /// Rows `first` to `end`, of which the last may hold only a final observation.
  struct Span {
    int64_t first;
    int64_t end;
    bool final_row;
  };

  bool marked() const;
  bool cut_by_ends() const;
  RowPlaces PlacesOf(const Pick& pick) const;
  InputError Error(const Pick& pick, int64_t row, std::string_view complaint) const;
  std::vector<double> Whole(const std::optional<Pick>& pick) const;
  void Copy(const std::vector<Pick>& picks, int64_t first, MatrixSpan into) const;
  void CopyNumbers(const std::vector<Pick>& picks, int64_t first, MatrixSpan into) const;
  void RequireNumber(const Pick& pick, int64_t row, double value) const;
  std::vector<double> EpisodeIds() const;
  std::vector<bool> Flags(const std::optional<Pick>& pick, const std::vector<bool>& blank) const;
  std::vector<bool> BlankRows() const;
  std::vector<bool> Jumps() const;
  std::vector<Span> Cut(const std::vector<bool>& blank, const std::vector<bool>& ends,
                        const std::vector<int64_t>& restarts,
                        std::optional<int> episode_length) const;
  void HandleHeldFlags(const std::vector<bool>& ends, const Pick& flag, bool trim,
                       std::vector<Span>& spans, std::vector<std::string>& notes) const;
  bool HasNextObservation(int64_t row) const;
  void NoteDisorder(const Clock& clock, const std::vector<Span>& spans,
                    std::vector<std::string>& notes) const;

  const Sheet& sheet_;
  const Roles& roles_;
  const DataSource& source_;
  int own_series_;
  const DataSource& actions_source_;
  int64_t rows_ = 0;
  bool extra_observation_ = false;
};

}  // namespace myna
