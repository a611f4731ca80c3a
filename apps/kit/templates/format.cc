#include <cstring>

#include "core/files.h"
#include "core/format.h"
#include "core/plugin.h"

namespace myna {
namespace {

// Each step is three floats: two observations, and an action.
class RawLog final : public Format {
 public:
  using Options = NoOptions;

  RawLog(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    return source.extension == ".my_plugin";
  }

  Document Read(const DataSource& source) const override {
    const std::string bytes = ReadFile(source.path, static_cast<size_t>(source.size_limit));
    constexpr size_t kStep = 3 * sizeof(float);
    if (bytes.size() % kStep != 0) throw source.Error("ends in the middle of a step.");
    Table<float> steps(static_cast<int64_t>(bytes.size() / kStep), 3);
    std::memcpy(steps.values().data(), bytes.data(), bytes.size());
    const auto columns = [&](const char* name, int first, int width) {
      return Series::Lazy(name, steps.rows(), width, [=](MatrixSpan into) {
        into = steps.view().middleCols(first, width).cast<double>();
      });
    };
    return {.sheets = {{.series = {columns("observations", 0, 2), columns("actions", 2, 1)}}}};
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::RawLog, "my_plugin", "A robot's raw log of one episode.")
