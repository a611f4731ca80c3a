#include <algorithm>
#include <map>

#include "core/format.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/storage/hdf5_arrays.h"

namespace myna {
namespace {

/// Episode i has the arrays KEY_i, or KEY_i_j for the members of a tuple, and a flag terminated_i.
class D3rlpy final : public Format {
 public:
  using Options = NoOptions;

  D3rlpy(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    return LayoutOf(source) == Hdf5Layout::kD3rlpy;
  }

  Document Read(const DataSource& source) const override {
    const HighFive::Group root = OpenHdf5(source.path).getGroup("/");
    const auto keys = StringsOf(root.getDataSet("columns"));
    const auto episodes = root.getDataSet("num_episodes").read<int64_t>();
    std::vector<std::string> scalars;
    std::map<std::string, Series> arrays;
    for (const Series& series : SeriesIn(root, scalars)) arrays.emplace(series.name, series);
    arrays.erase("columns");

    Document document{.sheets = {}, .ordered = true};
    for (int64_t e = 0; e < episodes; ++e) {
      Sheet sheet{.series = {}, .episode = Formatted("episode {}", e)};
      const auto take = [&](const std::string& stored, std::string name) {
        auto found = arrays.extract(stored);
        if (found) sheet.series.emplace_back(std::move(found.mapped())).name = std::move(name);
        return !found.empty();
      };
      for (const std::string& key : keys) {
        if (take(Formatted("{}_{}", key, e), key)) continue;
        int member = 0;
        while (take(Formatted("{}_{}_{}", key, e, member), Formatted("{}/{}", key, member)))
          ++member;
      }
      const auto actions = std::ranges::find(sheet.series, "actions", &Series::name);
      if (actions == sheet.series.end() || actions->rows == 0)
        throw source.Error(
            Formatted("should have {} episodes, but has no actions_{}.", episodes, e));
      double terminated = 0;
      const HighFive::DataSet flag = root.getDataSet(Formatted("terminated_{}", e));
      if (flag.getElementCount() != 1)
        throw source.Error(Formatted("should have one flag in terminated_{}.", e));
      flag.read_raw(&terminated, HighFive::AtomicType<double>());
      sheet.series.push_back(
          Series::Lazy("terminated", actions->rows, 1,
                       [terminated](MatrixSpan all) { all(all.rows() - 1, 0) = terminated; }));
      document.sheets.push_back(std::move(sheet));
    }
    for (const auto& [name, series] : arrays) document.left_out.push_back(name);
    return document;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::D3rlpy, "d3rlpy", "A replay buffer that d3rlpy 2 dumped.")
