#include <cmath>
#include <numbers>
#include <vector>

#include "core/plugin.h"
#include "plugins/common/adversarial/feature_reward.h"

namespace myna {
namespace {

class Fourier final : public FeatureReward {
 public:
  struct Options : FeatureReward::Options {
    int features = 512;
    double bandwidth = 1;

    Options() { ridge = 0.1; }
    void Declare(Schema& schema) {
      schema.Add("features", features, "Random cosines.").AtLeast(1);
      schema
          .Add("bandwidth", bandwidth,
               "The kernel's length, as a share of a typical standardised observation's norm.")
          .Above(0);
      FeatureReward::Options::Declare(schema);
    }
  };

  Fourier(Options& options, const Context& context)
      : FeatureReward(options, {options.features}, context) {
    Random random(context.seed, "reward");
    const double deviation =
        1 / (options.bandwidth * std::sqrt(context.spaces->observation.size()));
    std::vector<float> parameters(network().parameters().size());
    for (float& weight : parameters) weight = static_cast<float>(deviation * random.Normal());
    for (float& phase : network().shape().Bias(0, parameters))
      phase = static_cast<float>(random.Uniform(0, 2 * std::numbers::pi));
    network().SetParameters(parameters);
  }

 private:
  void Activate(std::span<float> values) const override {
    Column<float> x(values.data(), std::ssize(values));
    x = x.array().cos();
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Fourier, "fourier",
            "Linear in random Fourier features, which stand for a Gaussian kernel.")
