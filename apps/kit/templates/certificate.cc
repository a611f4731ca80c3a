#include "core/certificate.h"
#include "core/plugin.h"
#include "core/system.h"

namespace myna {
namespace {

class Euclidean final : public Certificate {
 public:
  struct Options {
    double rate = 0.99;

    void Declare(Schema& schema) {
      schema.Add("rate", rate, "By which neighbours must near each other in a step.")
          .Above(0)
          .AtMost(1);
    }
  };

  Euclidean(Options& options, const Context& context)
      : size_(context.RequireSystem().Bind("state", context).size), rate_(options.rate) {}

  int size() const override { return size_; }
  void Embed(MatrixView x, MatrixSpan z) const override { z = x; }
  double rate() const override { return rate_; }
  bool incremental() const override { return true; }

 private:
  int size_;
  double rate_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Euclidean, "my_plugin", "Contraction in the plain distance between states.")
