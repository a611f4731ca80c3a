#include <cmath>
#include <optional>
#include <vector>

#include "core/control_affine.h"
#include "core/known_goal.h"
#include "core/memory.h"
#include "core/plugin.h"
#include "core/settable_state.h"
#include "core/system.h"
#include "plugins/common/control/start_region.h"
#include "plugins/common/nn/network.h"

namespace myna {
namespace {

constexpr int kDisturbanceWidth = 32;
constexpr double kDisturbanceDeviation = 0.5;

nn::Shape DisturbanceShape(int dimension) {
  nn::Shape shape{.widths = {dimension, kDisturbanceWidth, kDisturbanceWidth, dimension},
                  .bias = false};
  RequireMemory(TrainingBytes(shape), "system.dimension");
  return shape;
}

/// Equation (5.2) of the stability paper, element by element, with s = |x|^p:
///   x' = x − 0.5 x s / (1 + 0.5 s) + (h(x) + u) / (1 + s).
class TunableIgs final : public System,
                         public ControlAffine,
                         public SettableState,
                         public KnownGoal,
                         public KnownSpreads {
 public:
  struct Options {
    double p = 1;
    int dimension = 10;
    int horizon = 100;
    std::optional<int64_t> seed;

    void Declare(Schema& schema) {
      schema.Add("p", p, "The larger it is, the more slowly the expert's loop forgets an error.")
          .Above(0);
      schema.Add("dimension", dimension, "Size of the state and of the action.")
          .AtLeast(1)
          .AtMost(1e6);
      schema.Add("horizon", horizon, "Steps in an episode.").AtLeast(1);
      schema.Add("seed", seed, "Draws the disturbance h. By default, the run's seed.").AtLeast(0);
    }
  };

  TunableIgs(Options& options, const Context& context)
      : System({.spaces = {.observation = Space::Unbounded(options.dimension),
                           .action = Space::Unbounded(options.dimension)},
                .horizon = options.horizon,
                .fields = {{.name = "state", .size = options.dimension},
                           {.name = "disturbance", .size = options.dimension}}}),
        p_(options.p),
        whole_p_(p_ == std::floor(p_) && p_ <= 8 ? static_cast<int>(p_) : 0),
        h_(DisturbanceShape(options.dimension)) {
    options.seed = options.seed.value_or(context.seed);
    Random random(*options.seed, "system");
    std::vector<float> weights(h_.parameters().size());
    for (float& weight : weights)
      weight = static_cast<float>(kDisturbanceDeviation * random.Normal());
    h_.SetParameters(weights);
  }

  std::unique_ptr<Batch> Start(int slots) const override {
    return std::make_unique<Episodes>(*this, slots);
  }

  bool rewarded() const override { return false; }
  std::vector<double> goal_state() const override {
    return std::vector(spaces().action.size(), 0.0);
  }
  std::vector<double> start_spreads() const override {
    return std::vector(spaces().action.size(), 1.0);
  }
  void Place(Batch& batch, MatrixView x) const override { static_cast<Episodes&>(batch).Place(x); }

  bool diagonal_gain() const override { return true; }
  void Gain(VectorView x, MatrixSpan g) const override {
    for (Eigen::Index i = 0; i < x.size(); ++i) g(0, i) = 1 / (1 + Power(x[i]));
  }

 private:
  class Episodes final : public Batch {
   public:
    Episodes(const TunableIgs& system, int slots)
        : Batch(system, slots), system_(system), n_(system.spaces().action.size()) {}

    void Place(MatrixView x) {
      mutable_observations() = x;
      ShowFields(0, size());
    }

   private:
    void Begin(int slot, Random& random) override {
      random.Normal(mutable_observations()[slot]);
      ShowFields(slot, 1);
    }

    void Advance(MatrixView actions) override {
      for (int slot = 0; slot < size(); ++slot) {
        if (!running(slot)) continue;
        double* x = mutable_observations()[slot].data();
        const double* h = states()[slot].data() + n_;
        const double* u = actions[slot].data();
        for (int i = 0; i < n_; ++i) {
          const double s = system_.Power(x[i]);
          // The drift, rearranged so that it stays finite where s overflows.
          x[i] = (x[i] / (1 + (0.5 * s))) + ((h[i] + u[i]) / (1 + s));
        }
      }
      ShowFields(0, size());
    }

    void ShowFields(int first, int count) {
      const MatrixView x = observations().middleRows(first, count);
      mutable_states().block(first, 0, count, n_) = x;
      system_.h_.Forward(x, mutable_states().block(first, n_, count, n_));
    }

    const TunableIgs& system_;
    int n_;
  };

  double Power(double x) const {
    if (whole_p_ == 0) return std::pow(std::abs(x), p_);
    double s = x;  // std::pow would take most of a step's time.
    for (int i = 1; i < whole_p_; ++i) s *= x;
    return std::abs(s);
  }

  double p_;
  int whole_p_;  // 0 unless p is a small whole number.
  nn::Network h_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(
    myna::TunableIgs, "tunable_igs",
    "A nonlinear system whose stability is tuned by p, with a random disturbance to cancel.")
