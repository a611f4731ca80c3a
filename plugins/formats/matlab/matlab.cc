#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "core/format.h"
#include "core/plugin.h"
#include "plugins/common/storage/numpy_arrays.h"
#include "plugins/common/storage/stacks/stacks.h"
#include "plugins/formats/matlab/variables.h"

namespace myna {
namespace {

bool IsMatrix(const Variable& variable) {
  return variable.load && variable.shape.size() == 2 && variable.shape[0] * variable.shape[1] > 1;
}

// Returns the length that most of the matrices have along an axis, give or take a last observation.
// Of two such, the steps are the longer. Observations and actions decide alone if there are any.
int64_t StepsOf(const std::vector<Variable>& variables) {
  std::vector<std::vector<int64_t>> named;
  std::vector<std::vector<int64_t>> shapes;
  for (const Variable& variable : variables) {
    if (!IsMatrix(variable)) continue;
    shapes.push_back(variable.shape);
    const std::string last = variable.name.substr(variable.name.rfind('/') + 1);
    if (IsObservationName(last) || IsActionName(last)) named.push_back(variable.shape);
  }
  std::map<int64_t, int> votes;
  for (const std::vector<int64_t>& shape : named.empty() ? shapes : named) {
    for (const int64_t length : std::set(shape.begin(), shape.end()))
      votes[length] += length > 1 ? 1 : 0;
  }
  std::pair<int, int64_t> best{0, 0};
  for (const auto& [length, count] : votes) {
    const auto longer = votes.find(length + 1);
    if (count > 0)
      best = std::max(best, {count + (longer != votes.end() ? longer->second : 0), length});
  }
  return best.second;
}

// A vector has one axis here, though MATLAB gives it two.
ShapedArray Shaped(const Variable& variable) {
  std::vector<int64_t> shape = variable.shape;
  if (shape.size() == 2 && std::ranges::min(shape) == 1) shape = {shape[0] * shape[1]};
  const auto series = [&variable, shape](size_t row_axes) {
    const auto split = shape.begin() + static_cast<int64_t>(row_axes);
    const int64_t rows = std::accumulate(shape.begin(), split, int64_t{1}, std::multiplies());
    const int64_t width = std::accumulate(split, shape.end(), int64_t{1}, std::multiplies());
    if (width > std::numeric_limits<int>::max())
      throw std::runtime_error("an array's rows are too long.");
    return Series::Lazy(variable.name, rows, static_cast<int>(width),
                        [load = variable.load, shape](MatrixSpan all) {
                          const std::span values(all.data(), static_cast<size_t>(all.size()));
                          load(values);
                          ToRowMajor(shape, values);
                        });
  };
  return {.name = variable.name, .shape = shape, .real = true, .series = series};
}

// MATLAB's users often put the episodes last. They are taken to be first only if the observations
// and actions agree on that axis, and differ in their last or are longest in their second.
bool MayHaveEpisodesFirst(const std::vector<ShapedArray>& arrays) {
  std::set<int64_t> firsts;
  std::set<int64_t> lasts;
  bool longest = true;
  for (const ShapedArray& array : arrays) {
    if (!IsObservationName(array.name) && !IsActionName(array.name)) continue;
    if (array.shape.size() < 2) return false;
    firsts.insert(array.shape[0]);
    lasts.insert(array.shape.size() > 2 ? array.shape[2] : 1);
    longest = longest && array.shape[1] == std::ranges::max(array.shape);
  }
  return firsts.size() == 1 && (lasts.size() > 1 || longest);
}

class Matlab final : public Format {
 public:
  enum class Axis : uint8_t { kRows, kColumns };
  struct Options {
    std::optional<Axis> steps;
    std::optional<bool> stacked;

    void Declare(Schema& schema) {
      schema.Choice("steps", steps, {"rows", "columns"},
                    "Which way the steps run in a matrix. By default, the shapes decide.");
      schema.Add("stacked", stacked, kStackedHelp);
    }
  };

  Matlab(Options& options, const Context& /*context*/)
      : axis_(options.steps), stacked_(options.stacked) {}

  bool Recognizes(const DataSource& source) const override {
    return source.head.starts_with("MATLAB ") ||
           (!source.head.empty() && source.extension == ".mat");
  }

  Document Read(const DataSource& source) const override {
    const std::vector<Variable> variables = ReadVariables(source);
    Document document;
    std::vector<ShapedArray> arrays;
    for (const Variable& variable : variables) {
      if (variable.load && std::ranges::count(variable.shape, 0) == 0) {
        arrays.push_back(Shaped(variable));
      } else {
        document.left_out.push_back(variable.name);
      }
    }
    if (stacked_ ? !*stacked_
                 : !MayHaveEpisodesFirst(arrays) || !IsStacked(arrays, "matlab", source))
      return ReadMatrices(variables);
    AddStackedEpisodes(arrays, source, document);
    return document;
  }

 private:
  Document ReadMatrices(const std::vector<Variable>& variables) const {
    // Each element of a structure or cell array may be an episode, with a length of its own.
    const auto element = [](const Variable& variable) {
      return variable.name.substr(0, variable.name.find_last_of(")}") + 1);
    };
    std::map<std::string, std::vector<Variable>> elements;
    for (const Variable& variable : variables) elements[element(variable)].push_back(variable);
    std::map<std::string, int64_t> steps;
    for (const auto& [name, members] : elements) steps[name] = StepsOf(members);
    // A short episode's shapes may fit either way, so the longest says how the file is laid out.
    std::map<std::string, std::pair<int64_t, bool>> by_columns;
    const auto role = [&](const Variable& variable) {
      return variable.name.substr(element(variable).size());
    };
    for (const Variable& variable : variables) {
      if (!IsMatrix(variable)) continue;
      const int64_t count = steps[element(variable)];
      const auto fits = [&](int64_t length) { return length == count || length == count + 1; };
      const std::vector<int64_t>& shape = variable.shape;
      const bool across = shape[0] == 1 || (shape[1] > 1 && !fits(shape[0]) && fits(shape[1]));
      by_columns[role(variable)] = std::max(by_columns[role(variable)], {count, across});
    }

    Document document{.sheets = {{}}};
    for (const Variable& variable : variables) {
      const std::vector<int64_t>& shape = variable.shape;
      // Text such as action_units must not be taken for a column.
      const bool remark = variable.name.find('_') != std::string::npos &&
                          (IsObservationName(variable.name) || IsActionName(variable.name));
      if (variable.load ? shape.size() != 2 : !remark) {
        document.sheets[0].series.push_back(Series::Unreadable(
            variable.name, 0,
            "is not a matrix of real numbers. Save a table with table2struct(T, 'ToScalar', true), "
            "and episodes as a structure array. For episodes by steps by columns, set "
            "demonstrations.format = { name = \"matlab\", stacked = true }"));
      } else if (!variable.load || !by_columns.contains(role(variable)) ||
                 shape[0] * shape[1] == 0) {
        document.left_out.push_back(variable.name);
      } else {
        const bool matrix = shape[0] > 1 && shape[1] > 1;
        document.sheets[0].series.push_back(
            SeriesOf(variable, axis_ && matrix ? axis_ == Axis::kColumns
                                               : by_columns[role(variable)].second));
      }
    }
    return document;
  }

  static Series SeriesOf(const Variable& variable, bool by_columns) {
    const int64_t rows = variable.shape[by_columns ? 1 : 0];
    const int64_t width = variable.shape[by_columns ? 0 : 1];
    if (width > std::numeric_limits<int>::max())
      throw std::runtime_error("a matrix's rows are too long.");
    Series series = Series::Lazy(variable.name, rows, static_cast<int>(width),
                                 [load = variable.load, by_columns](MatrixSpan all) {
                                   Table<> stored(by_columns ? all.rows() : all.cols(),
                                                  by_columns ? all.cols() : all.rows());
                                   load(stored.values());
                                   if (by_columns) {
                                     all = stored.view();
                                   } else {
                                     all = stored.view().transpose();
                                   }
                                 });
    if (width == 1) series.labels = variable.labels;
    return series;
  }

  std::optional<Axis> axis_;
  std::optional<bool> stacked_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Matlab, "matlab", "A MAT-file's matrices, structures and cell arrays.")
