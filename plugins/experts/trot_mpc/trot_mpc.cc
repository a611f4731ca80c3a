#include <memory>
#include <vector>

#include "core/expert.h"
#include "core/plugin.h"
#include "plugins/common/control/failed_plans.h"
#include "plugins/experts/trot_mpc/stance_planner.h"

namespace myna {
namespace {

class TrotMpc final : public Expert {
 public:
  struct Options {
    double height = 0.4;

    void Declare(Schema& schema) {
      schema.Add("height", height, "The trunk's target above its standing feet, in metres.")
          .Above(0);
    }
  };

  TrotMpc(Options& options, const Context& context) : height_(options.height) {
    for (const auto& [name, field] : {std::pair{"standing", &standing_},
                                      {"attitude", &attitude_},
                                      {"spin", &spin_},
                                      {"velocity", &velocity_},
                                      {"command", &command_},
                                      {"feet", &feet_},
                                      {"mass", &mass_},
                                      {"inertia", &inertia_}})
      *field = context.RequireSystem().Bind(name, context);
  }

  std::unique_ptr<Labeler> Start(int /*slots*/) const override {
    return std::make_unique<Planning>(*this);
  }

  std::vector<std::string> warnings() const override {
    return failed_.Warnings(label(), "its last iterate");
  }

 private:
  class Planning final : public Labeler {
   public:
    explicit Planning(const TrotMpc& expert) : expert_(expert) {}

    void Label(const Batch& batch, MatrixSpan actions) override {
      for (int slot = 0; slot < batch.size(); ++slot) {
        if (!batch.running(slot)) continue;
        Eigen::Matrix<double, 3, 4> forces;
        if (!PlanStance(expert_.StanceOf(batch.states()[slot]), forces)) expert_.failed_.Note();
        actions[slot] = forces.reshaped();
      }
    }

   private:
    const TrotMpc& expert_;
  };

  Stance StanceOf(VectorView fields) const {
    Stance stance{};
    const VectorView standing = standing_(fields);
    for (int leg = 0; leg < 4; ++leg) stance.standing[leg] = standing[leg] != 0;
    stance.feet = feet_(fields).reshaped(3, 4);
    const double height = -stance.feet.row(2).dot(standing) / standing.sum();
    stance.pose_error << attitude_(fields).head<2>(), 0, 0, 0, height - height_;
    stance.rate_error << spin_(fields), velocity_(fields) - command_(fields);
    stance.mass = mass_(fields)[0];
    stance.inertia = inertia_(fields).reshaped(3, 3);
    return stance;
  }

  double height_;
  FailedPlans failed_;
  Columns standing_, attitude_, spin_, velocity_, command_, feet_, mass_, inertia_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::TrotMpc, "trot_mpc",
            "A convex MPC for the forces on a trotting robot's standing feet.")
