#include "apps/data/sheet_reader.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <limits>
#include <map>
#include <regex>
#include <set>

#include "apps/data/catalog.h"
#include "apps/data/pairing.h"
#include "core/formatted.h"
#include "core/parallel.h"

namespace myna {
namespace {

// Few enough rows to stay in the cache while their columns are filled one by one.
constexpr int64_t kBlockRows = 1024;

}  // namespace

SheetReader::SheetReader(const Sheet& sheet, const Roles& roles, const DataSource& source,
                         int own_series, const DataSource& actions_source)
    : sheet_(sheet),
      roles_(roles),
      source_(source),
      own_series_(own_series),
      actions_source_(actions_source) {
  const std::vector<Pick> used = roles_.All();
  const auto length = [&](const Pick& pick) { return sheet.series[pick.series].rows; };
  const Pick& leader = !roles.actions.empty()
                           ? roles.actions[0]
                           : roles.reward.value_or(roles.terminated.value_or(used[0]));
  for (const Pick& pick : used) {  // One that is unreadable may know no length, and says why.
    const Series& series = sheet.series[pick.series];
    if (series.rows == 0) series.read(0, Table<>(0, series.width).span());
  }
  rows_ = length(leader);
  // One row more is a last observation only where it cannot be a lost row.
  extra_observation_ = !sheet.episode.empty() && length(used[0]) == rows_ + 1;
  for (size_t k = 0; k < used.size(); ++k) {
    if (length(used[k]) == rows_ + (extra_observation_ && k < roles.observations.size() ? 1 : 0))
      continue;
    throw Error(
        used[k], -1,
        Formatted("has {} rows, but column {}{} has {}", length(used[k]), leader.name,
                  leader.series < own_series ? "" : " of " + actions_source.path.string(), rows_));
  }
  if (rows_ == 0) throw Error(leader, -1, "has no rows");
  if (rows_ >= std::numeric_limits<int>::max())
    throw Error(leader, -1, "has more than the limit of 2^31 - 2 rows");
}

double SheetReader::bytes() const {
  std::map<int, int> widths;
  for (const Pick& pick : roles_.All()) widths[pick.series] = sheet_.series[pick.series].width;
  double columns = 0;
  for (const auto& [series, width] : widths) columns += width;
  return sizeof(double) * columns * static_cast<double>(rows_);
}

bool SheetReader::marked() const {
  return !sheet_.episode.empty() || roles_.episode || roles_.starts || roles_.ends ||
         roles_.truncated || !roles_.next_observations.empty();
}

bool SheetReader::cut_by_ends() const {
  return sheet_.episode.empty() && !roles_.episode && !roles_.starts;
}

void SheetReader::CheckPairing(std::vector<std::string>& notes) const {
  CheckPairedRows(sheet_, own_series_, roles_, source_, actions_source_, notes);
}

RowPlaces SheetReader::PlacesOf(const Pick& pick) const {
  return {.sheet = (pick.series < own_series_ ? source_ : actions_source_).path.string() +
                   (sheet_.episode.empty() ? "" : ", " + sheet_.episode),
          .place = sheet_.series[pick.series].place};
}

InputError SheetReader::Error(const Pick& pick, int64_t row, std::string_view complaint) const {
  const RowPlaces places = PlacesOf(pick);
  return InputError(Formatted("{}: column {} {}.", row >= 0 ? places.Of(row) : places.sheet,
                              pick.name, complaint));
}

void SheetReader::Copy(const std::vector<Pick>& picks, int64_t first, MatrixSpan into) const {
  Table<> whole;
  for (size_t k = 0; k < picks.size();) {
    const Series& series = sheet_.series[picks[k].series];
    if (series.width == 1) {
      series.read(first, {&into(0, k++), into.rows(), 1, into.outerStride()});
      continue;
    }
    whole = {into.rows(), series.width};
    series.read(first, whole.span());
    for (const int same = picks[k].series; k < picks.size() && picks[k].series == same; ++k)
      into.col(k) = whole.view().col(picks[k].column);
  }
}

void SheetReader::RequireNumber(const Pick& pick, int64_t row, double value) const {
  constexpr size_t kLongestQuote = 40;
  if (std::abs(value) <= kDivergence) return;
  const Series& series = sheet_.series[pick.series];
  const std::string text = series.text ? series.text(row).substr(0, kLongestQuote) : "";
  if (std::regex_match(text, std::regex(R"([-+]?[1-9]\d{0,2}[.,]\d{3})")))
    throw Error(
        pick, row,
        Formatted(
            R"(is "{}", whose mark may be decimal or may part thousands. Say which is )"
            R"(decimal: demonstrations.format = {{ name = "csv", decimal = "point" }}, or "comma")",
            text));
  if (!text.empty())
    throw Error(pick, row, Formatted("must be a finite number, but is \"{}\"", Printable(text)));
  throw Error(pick, row,
              std::isnan(value) ? "is empty or NaN"
                                : Formatted("must lie within 1e18 of zero, but is {}", value));
}

void SheetReader::CopyNumbers(const std::vector<Pick>& picks, int64_t first,
                              MatrixSpan into) const {
  if (into.size() == 0) return;
  Copy(picks, first, into);
  if (IsTame({into.data(), into.size()})) return;
  for (Eigen::Index i = 0; i < into.rows(); ++i) {
    for (Eigen::Index j = 0; j < into.cols(); ++j) RequireNumber(picks[j], first + i, into(i, j));
  }
}

std::vector<double> SheetReader::Whole(const std::optional<Pick>& pick) const {
  std::vector<double> values(pick ? rows_ : 0);
  if (pick) Copy({*pick}, 0, {values.data(), rows_, 1});
  return values;
}

// The rows whose every action, reward and flag is missing.
std::vector<bool> SheetReader::BlankRows() const {
  std::vector<Pick> outcomes = roles_.actions;
  for (const auto& pick : {roles_.reward, roles_.terminated, roles_.truncated, roles_.ends}) {
    if (pick) outcomes.push_back(*pick);
  }
  std::vector<bool> blank(rows_);
  if (outcomes.empty()) return blank;
  const std::vector<double> first = Whole(outcomes[0]);
  Table<> row(1, std::ssize(outcomes));
  for (int64_t r = 0; r < rows_; ++r) {
    if (!std::isnan(first[r])) continue;
    Copy(outcomes, r, row.span());
    blank[r] =
        row.view().array().isNaN().all() && std::ranges::none_of(outcomes, [&](const Pick& pick) {
          const auto& text = sheet_.series[pick.series].text;
          return text && !text(r).empty();
        });
  }
  return blank;
}

std::vector<bool> SheetReader::Flags(const std::optional<Pick>& pick,
                                     const std::vector<bool>& blank) const {
  std::vector<bool> flags(rows_);
  const std::vector<double> values = Whole(pick);
  for (int64_t r = 0; r < std::ssize(values); ++r) {
    if (blank[r]) continue;
    RequireNumber(*pick, r, values[r]);
    if (values[r] != 0 && values[r] != 1)
      throw Error(*pick, r, Formatted("must be 0, 1, true or false, but is {}", values[r]));
    flags[r] = values[r] == 1;
  }
  return flags;
}

std::vector<double> SheetReader::EpisodeIds() const {
  if (!roles_.episode) return {};
  const Series& series = sheet_.series[roles_.episode->series];
  std::vector<double> ids(rows_, std::nan(""));
  try {
    ids = Whole(roles_.episode);
  } catch (const UnreadableError&) {
    if (!series.labels) throw;
  }
  const auto exact = [](double id) { return std::abs(id) < 0x1p53 && id == std::floor(id); };
  if ((series.labels || series.text) && !std::ranges::all_of(ids, exact)) {
    std::vector<std::string> labels =
        series.labels ? series.labels() : std::vector<std::string>(rows_);
    std::map<std::string_view, double> numbers;
    for (int64_t r = 0; r < rows_; ++r) {
      if (!series.labels) labels[r] = series.text(r);
      if (!labels[r].empty()) ids[r] = numbers.try_emplace(labels[r], numbers.size()).first->second;
    }
    if (const std::string& last = labels.back();
        (rows_ == 1 || last != labels[rows_ - 2]) &&
        (boost::istarts_with(last, "total") || boost::iequals(last, "sum") ||
         boost::iequals(last, "average") || boost::iequals(last, "mean")))
      throw Error(*roles_.episode, rows_ - 1,
                  Formatted("is \"{}\", so the row looks like a summary. Remove it", last));
  }
  std::set<double> seen;
  for (int64_t r = 0; r < rows_; ++r) {
    if (std::isnan(ids[r])) RequireNumber(*roles_.episode, r, ids[r]);
    if ((r == 0 || ids[r] != ids[r - 1]) && !seen.insert(ids[r]).second)
      throw Error(
          *roles_.episode, r,
          "returns to an earlier episode. Each episode's rows must be together, and in order");
  }
  return ids;
}

// The rows whose next observation is not the following row's observation.
std::vector<bool> SheetReader::Jumps() const {
  std::vector<bool> jumps(rows_);
  for (int64_t first = 0; first + 1 < rows_; first += kBlockRows) {
    Table<> next(std::min(kBlockRows, rows_ - 1 - first), std::ssize(roles_.observations));
    Table<> following = next;
    CopyNumbers(roles_.next_observations, first, next.span());
    CopyNumbers(roles_.observations, first + 1, following.span());
    // The two may have been rounded differently, as to float32.
    const auto a = next.view().array();
    const auto b = following.view().array();
    const Eigen::ArrayXXd slack =
        (1e-4 * (b.colwise().maxCoeff() - b.colwise().minCoeff())).replicate(b.rows(), 1);
    const Eigen::ArrayX<bool> differ =
        ((a - b).abs() > slack && a.cast<float>().cast<double>() != b &&
         b.cast<float>().cast<double>() != a)
            .rowwise()
            .any();
    for (int64_t i = 0; i < next.rows(); ++i) jumps[first + i] = differ[i];
  }
  return jumps;
}

// The first of these that the sheet has decides: its being one episode, ids, starts, ends.
std::vector<SheetReader::Span> SheetReader::Cut(const std::vector<bool>& blank,
                                                const std::vector<bool>& ends,
                                                const std::vector<int64_t>& restarts,
                                                std::optional<int> episode_length) const {
  const std::vector<double> ids = EpisodeIds();
  const std::vector<bool> starts = Flags(roles_.starts, blank);
  const bool by_ends = cut_by_ends();
  const bool by_jumps = by_ends && !roles_.ends && !roles_.truncated &&
                        !roles_.next_observations.empty() && std::ranges::count(blank, true) == 0;
  std::vector<bool> jumps = by_jumps ? Jumps() : std::vector<bool>(rows_);
  for (const int64_t row : restarts) jumps[row] = true;
  std::vector<Span> spans;
  int64_t first = 0;
  for (int64_t r = 0; r < rows_; ++r) {
    const auto boundary = [&] {
      return r + 1 == rows_ || (roles_.episode ? ids[r + 1] != ids[r] : starts[r + 1]);
    };
    if (!boundary() && !(by_ends && ends[r]) && !jumps[r] && r + 1 - first != episode_length)
      continue;
    if (!boundary() && blank[r + 1]) ++r;
    spans.push_back({.first = first, .end = r + 1, .final_row = blank[r] && r > first});
    first = r + 1;
  }
  return spans;
}

// A flag that stays true makes an episode of each row after the end.
void SheetReader::HandleHeldFlags(const std::vector<bool>& ends, const Pick& flag, bool trim,
                                  std::vector<Span>& spans, std::vector<std::string>& notes) const {
  const auto held = [&](const Span& span) {
    return span.first > 0 && ends[span.first] && ends[span.first - 1];
  };
  const auto first = std::ranges::find_if(spans, held);
  if (first == spans.end()) return;
  if (!trim || std::ranges::count(ends, false) == 0) {
    notes.push_back(Formatted(
        "{}: column {} stays true after an episode's end, which makes {} episodes of one step. If "
        "the recording ran on, set demonstrations.trim = true to drop them.",
        PlacesOf(flag).Of(first->first), flag.name, std::ranges::count_if(spans, held)));
    return;
  }
  std::vector<Span> kept;
  for (const Span& span : spans) {
    if (!held(span)) {
      kept.push_back(span);
    } else if (!kept.back().final_row) {  // The first such row holds the last observation.
      ++kept.back().end;
      kept.back().final_row = true;
    }
  }
  spans = std::move(kept);
}

// Next observations that were made by shifting a column are empty on an episode's last row.
bool SheetReader::HasNextObservation(int64_t row) const {
  if (roles_.next_observations.empty()) return false;
  Table<> next(1, std::ssize(roles_.next_observations));
  Copy(roles_.next_observations, row, next.span());
  return !next.view().array().isNaN().all();
}

void SheetReader::NoteDisorder(const Clock& clock, const std::vector<Span>& spans,
                               std::vector<std::string>& notes) const {
  for (const Span& span : spans) {
    const std::optional<int64_t> row = clock.FirstFall(span.first, span.end);
    if (!row) continue;
    notes.push_back(Formatted(
        "{}: column {} goes back within an episode. The rows were taken in the file's order; sort "
        "them if that is wrong, or mark the episodes.",
        PlacesOf(roles_.observations[0]).Of(*row), clock.name));
    return;
  }
}

SheetReader::Outcome SheetReader::Read(const DataOptions& options, Dataset& data,
                                       std::vector<Provenance>& origins) const {
  for (const Pick& pick : roles_.All()) {  // The first call loads, and is not thread-safe.
    const Series& series = sheet_.series[pick.series];
    if (pick != roles_.episode) series.read(0, Table<>(0, series.width).span());
  }
  const std::vector<bool> blank = BlankRows();
  const std::vector<bool> terminated = Flags(roles_.terminated, blank);
  const std::vector<bool> truncated = Flags(roles_.truncated, blank);
  const std::vector<bool> done = Flags(roles_.ends, blank);
  // d3rlpy may flag a termination a row early, and LeRobot `done` too.
  const bool early_terminations = roles_.ends && roles_.ends->name == "episode_terminals";
  std::vector<bool> ends(rows_);
  for (int64_t r = 0; r < rows_; ++r)
    ends[r] =
        truncated[r] || (done[r] && !roles_.episode) || (terminated[r] && !early_terminations);
  const std::optional<Clock> clock = Clock::In(sheet_.series, rows_);
  const std::vector<int64_t> restarts =
      clock && !marked() && !options.episode_length && !options.episode ? clock->Restarts()
                                                                        : std::vector<int64_t>();
  if (!restarts.empty())
    data.notes.push_back(
        Formatted("An episode was taken to begin wherever column {} starts again.", clock->name));
  std::vector<Span> spans = Cut(blank, ends, restarts, options.episode_length);
  const auto flag_at = [&](int64_t row) {
    return *(truncated[row] ? roles_.truncated : terminated[row] ? roles_.terminated : roles_.ends);
  };
  if (const auto twice = std::ranges::adjacent_find(ends, std::logical_and());
      twice != ends.end() && cut_by_ends())
    HandleHeldFlags(ends, flag_at(twice - ends.begin() + 1), options.trim, spans, data.notes);
  if (clock) NoteDisorder(*clock, spans, data.notes);
  for (Span& span : spans) {
    const int64_t last = span.end - (span.final_row ? 2 : 1);
    const int64_t end =
        std::find(ends.begin() + span.first, ends.begin() + last, true) - ends.begin();
    if (end == last) continue;
    if (!options.trim) {
      throw Error(
          flag_at(end), end,
          "ends the episode, but more of its rows follow. Set demonstrations.trim = true to drop "
          "them, or demonstrations.terminated = [] and truncated = [] to keep them");
    }
    span = {.first = span.first, .end = end + 2, .final_row = true};
  }

  const auto of_observations = std::make_shared<const RowPlaces>(PlacesOf(roles_.observations[0]));
  const auto of_actions = roles_.actions.empty()
                              ? nullptr
                              : std::make_shared<const RowPlaces>(PlacesOf(roles_.actions[0]));
  for (const Span& span : spans)
    origins.push_back({.observations = of_observations,
                       .actions = of_actions,
                       .first_row = span.first,
                       .rewarded = roles_.reward.has_value()});
  std::vector<Trajectory>& episodes = data.episodes;
  const size_t before = episodes.size();
  episodes.resize(before + spans.size());
  const auto read = [&](const Span& span, Trajectory& episode) {
    const int64_t steps = span.end - span.first - (span.final_row ? 1 : 0);
    const int64_t last = span.first + steps - 1;
    const int64_t seen = steps + (span.final_row || extra_observation_ ? 1 : 0);
    episode.observations = {HasNextObservation(last) ? steps + 1 : seen,
                            std::ssize(roles_.observations)};
    episode.actions = {steps, std::ssize(roles_.actions)};
    episode.rewards.resize(steps);
    for (int64_t t = 0; t < seen; t += kBlockRows) {
      const int64_t count = std::min(kBlockRows, steps - t);
      CopyNumbers(roles_.observations, span.first + t,
                  episode.observations.span().middleRows(t, std::min(kBlockRows, seen - t)));
      CopyNumbers(roles_.actions, span.first + t, episode.actions.span().middleRows(t, count));
      if (roles_.reward)
        CopyNumbers({*roles_.reward}, span.first + t, {episode.rewards.data() + t, count, 1});
    }
    if (episode.observations.rows() > seen)
      CopyNumbers(roles_.next_observations, last, episode.observations.span().bottomRows(1));
    // Where time-outs have a flag of their own, any other end is a termination.
    const bool stopped = terminated[last] ||
                         (done[last] && roles_.truncated && !roles_.terminated && !truncated[last]);
    episode.ending = stopped                                ? Ending::kTerminated
                     : truncated[last] || roles_.terminated ? Ending::kTruncated
                                                            : Ending::kRunning;
  };

  // The first fault in the file is the one to report, whichever thread meets it.
  constexpr int kTasks = 64;
  std::array<std::exception_ptr, kTasks> faults;
  const int tasks = std::min<int>(kTasks, spans.size());
  ParallelFor(tasks, [&](int task) {
    try {
      for (size_t k = spans.size() * task / tasks; k < spans.size() * (task + 1) / tasks; ++k)
        read(spans[k], episodes[before + k]);
    } catch (const InputError&) {
      faults[task] = std::current_exception();
    }
  });
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
  return {.marked = marked() || !restarts.empty(),
          .period = clock ? clock->Period() : std::nullopt};
}

}  // namespace myna
