#include <optional>

#include "core/certificate.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/control/linear_quadratic.h"
#include "plugins/common/control/matrix_options.h"
#include "plugins/common/control/model.h"
#include "plugins/common/stability/best_equilibrium.h"

namespace myna {
namespace {

/// V(x, y) = (x − y)ᵀ X (x − y).
class Quadratic final : public Certificate {
 public:
  struct Options {
    std::optional<Table<>> matrix;
    double margin = 0.5;
    std::optional<double> epsilon;
    double rate = 1;

    void Declare(Schema& schema) {
      schema.Add("matrix", matrix,
                 "X: a matrix, its diagonal, or a multiple of the identity. By default it is "
                 "derived from the expert.");
      schema
          .Add("margin", margin,
               "Where the derivation's gamma lies between the expert's spectral radius (0) and 1.")
          .Above(0)
          .Below(1);
      schema
          .Add("epsilon", epsilon,
               "The derivation's weight on the identity, in the user's units as the paper has it. "
               "By "
               "default the derivation is in units of the starts' spreads.")
          .Above(0);
      schema.Add("rate", rate, "Each step must multiply the root of V by at most this.")
          .Above(0)
          .AtMost(1);
    }
  };

  Quadratic(Options& options, const Context& context) : rate_(options.rate) {
    const Model model(context, "Choose a system that has one.");
    const ClosedLoop loop(model, {.expert = &context.RequireExpert()});
    if (!loop.has_equilibrium() || !loop.memoryless()) {
      throw context.Mismatch(*context.system,
                             Formatted("an equilibrium under {}", context.expert->label()),
                             kUseNeural);
    }
    rest_.assign(loop.equilibrium().data(), loop.equilibrium().data() + loop.size());
    // X is found and factored for states in these units.
    const Eigen::VectorXd units =
        options.epsilon ? Eigen::VectorXd::Ones(loop.size()).eval() : loop.sizes();
    const Table<> x = options.matrix ? Table<>(units.asDiagonal() *
                                               WeightOption(*options.matrix, model.size(),
                                                            /*definite=*/true, "certificate.matrix")
                                                   .view() *
                                               units.asDiagonal())
                                     : Derive(options, loop, units, context);
    root_ = Table<>(SymmetricRoot(x.view()).view() * units.cwiseInverse().asDiagonal());

    // Scaled so that a unit error in the action moves √V by at most 1, as it does the loss.
    const Table<> there(loop.equilibrium().transpose());
    const Table<> action = model.Label(loop.driver(), there.view()).actions;
    const auto step = [&](MatrixView u) {
      return model.Next(Table<>(there.view().replicate(u.rows(), 1)).view(), u);
    };
    const Eigen::VectorXd steps = 1e-3 * View(ActionUnits(loop, there[0], action[0]));
    const Table<> b = Jacobian(step, action[0], View(steps));
    const double reach = OperatorNorm(Table<>(root_.view() * b.view()).view());
    if (reach > 0) root_.span() /= reach;
  }

  int size() const override { return static_cast<int>(root_.rows()); }
  void Embed(MatrixView x, MatrixSpan z) const override {
    for (Eigen::Index i = 0; i < x.rows(); ++i) z[i] = root_.view().lazyProduct(x[i] - View(rest_));
  }
  double rate() const override { return rate_; }
  bool incremental() const override { return false; }
  std::vector<double> rest_state() const override { return rest_; }

 private:
  static constexpr const char* kUseNeural = R"(Choose the certificate "neural".)";

  // Differences make such a loop look exponentially stable, but the less so the smaller they are.
  static bool OnlyCreeps(const ClosedLoop& loop, double radius) {
    const Table<> c = Jacobian([&](MatrixView x) { return loop.Next(x); }, loop.equilibrium(),
                               View(Eigen::VectorXd(1e-5 * loop.sizes())));
    return 1 - SpectralRadius(c.view()) < (1 - radius) / 2;
  }

  // Appendix A of the stability paper, on the expert's loop linearised at its equilibrium.
  static Table<> Derive(const Options& options, const ClosedLoop& loop,
                        const Eigen::VectorXd& units, const Context& context) {
    const int n = loop.size();
    const Eigen::VectorXd sizes = loop.sizes().cwiseQuotient(units);
    const Table<> c(sizes.asDiagonal() * loop.JacobianAt(loop.equilibrium()).view() *
                    sizes.cwiseInverse().asDiagonal());
    const double radius = SpectralRadius(c.view());
    if (radius > 1 - 1e-5 || (radius > 1 - 1e-2 && OnlyCreeps(loop, radius))) {
      throw context.Mismatch(
          *context.expert, "an exponentially stable loop to derive its matrix from",
          Formatted("Its spectral radius is {:.5g}. Give certificate.matrix, or: {}", radius,
                    kUseNeural));
    }
    const double gamma = std::lerp(radius, 1.0, options.margin);
    const Table<> identity(Eigen::MatrixXd::Identity(n, n));
    if (const auto* optimal = dynamic_cast<const RiccatiExpert*>(context.expert)) {
      const Table<> p(units.asDiagonal() * optimal->regulator().value.view() * units.asDiagonal());
      const double epsilon =
          options.epsilon.value_or(1e-3 * (1 - (gamma * gamma)) * p.view().trace() / n);
      const Table<> q((1 - (gamma * gamma)) * p.view() +
                      (epsilon > 0 ? epsilon : 1) * identity.view());
      return SolveLyapunov(c.view(), q.view()).value();
    }
    return SolveLyapunov(Table<>(c.view() / gamma).view(), identity.view())
        .value();  // Equation (A.1).
  }

  double rate_;
  std::vector<double> rest_;
  Table<> root_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Quadratic, "quadratic",
            "A quadratic Lyapunov function, derived from the expert or from your matrix.")
