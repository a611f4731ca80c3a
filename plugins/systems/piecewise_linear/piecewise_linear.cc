#include "core/plugin.h"
#include "plugins/common/control/driven_map.h"
#include "plugins/common/control/matrix_options.h"

namespace myna {
namespace {

/// The first example of Proposition 3.4 of the stability paper, with two cells.
class PiecewiseLinear final : public DrivenMap {
 public:
  struct Options : EpisodeOptions {
    // They differ only in the first column, so the map is continuous. Both have norm below 1.
    Table<> a_positive{Eigen::Matrix2d{{0.8, 0.3}, {-0.3, 0.8}}};
    Table<> a_negative{Eigen::Matrix2d{{0.4, 0.3}, {0.2, 0.8}}};

    void Declare(Schema& schema) {
      schema.Add("a_positive", a_positive, "A where the first state is at least 0.");
      schema.Add("a_negative", a_negative, "A where it is below 0.");
      EpisodeOptions::Declare(schema);
    }
  };

  PiecewiseLinear(Options& options, const Context& /*context*/)
      : DrivenMap(options.a_positive.rows(), 1, options),
        positive_(options.a_positive),
        negative_(options.a_negative) {
    RequireShape(positive_, state_size(), state_size(), "system.a_positive", "square");
    RequireShape(negative_, state_size(), state_size(), "system.a_negative",
                 "as system.a_positive is");
  }

  void Drift(VectorView x, VectorSpan f) const override {
    f = (x[0] >= 0 ? positive_ : negative_).view().lazyProduct(x);
  }

 private:
  Table<> positive_;
  Table<> negative_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::PiecewiseLinear, "piecewise_linear",
            "x' = A x + u, with one A on each side of a plane.")
