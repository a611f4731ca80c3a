#include <optional>

#include "core/certificate.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/control/linear_quadratic.h"
#include "plugins/common/control/matrix_options.h"
#include "plugins/common/control/model.h"

namespace myna {
namespace {

/// V(x, y) = (x − y)ᵀ X (x − y).
class Quadratic final : public Certificate {
 public:
  struct Options {
    std::optional<Table<>> matrix;
    double margin = 0.5;
    double epsilon = 1e-3;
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
      schema.Add("epsilon", epsilon, "The derivation's weight on the identity.").Above(0);
      schema.Add("rate", rate, "Each step must multiply the root of V by at most this.")
          .Above(0)
          .AtMost(1);
    }
  };

  Quadratic(Options& options, const Context& context) : rate_(options.rate) {
    const Model model(context, "Choose a system that has one.");
    if (!model.RestsAtOrigin(context.RequireExpert())) {
      throw context.Mismatch(
          *context.system,
          Formatted("an equilibrium at the origin under {}", context.expert->label()), kUseNeural);
    }
    const Table<> x = options.matrix ? WeightOption(*options.matrix, model.size(),
                                                    /*definite=*/true, "certificate.matrix")
                                     : Derive(options, model, context);
    root_ = SymmetricRoot(x.view());

    // Scaled so that a unit error in the action moves √V by at most 1, as it does the loss.
    const int m = context.spaces->action.size();
    const auto step = [&](MatrixView u) {
      return model.Next(Table<>(u.rows(), model.size()).view(), u);
    };
    const Table<> b = Jacobian(step, View(std::vector(m, 0.0)), View(std::vector(m, kStep)));
    const double reach = OperatorNorm(Table<>(root_.view() * b.view()).view());
    if (reach > 0) root_.span() /= reach;
  }

  int size() const override { return static_cast<int>(root_.rows()); }
  void Embed(MatrixView x, MatrixSpan z) const override {
    for (Eigen::Index i = 0; i < x.rows(); ++i) z[i] = root_.view().lazyProduct(x[i]);
  }
  double rate() const override { return rate_; }
  bool incremental() const override { return false; }

 private:
  static constexpr double kStep = 1e-6;
  static constexpr const char* kUseNeural = R"(Choose the certificate "neural".)";

  // Appendix A of the stability paper, on the expert's loop linearised at the origin.
  static Table<> Derive(const Options& options, const Model& model, const Context& context) {
    const int n = model.size();
    const auto loop = [&](MatrixView x) { return model.Next({.expert = context.expert}, x); };
    const Table<> c = Jacobian(loop, View(std::vector(n, 0.0)), View(std::vector(n, kStep)));
    const double radius = SpectralRadius(c.view());
    if (radius > 1 - (10 * kStep)) {
      throw context.Mismatch(
          *context.expert, "an exponentially stable loop to derive its matrix from",
          Formatted("Its spectral radius is {:.5g}. Give certificate.matrix, or: {}", radius,
                    kUseNeural));
    }
    const double gamma = std::lerp(radius, 1.0, options.margin);
    const Table<> identity(Eigen::MatrixXd::Identity(n, n));
    if (const auto* optimal = dynamic_cast<const RiccatiExpert*>(context.expert)) {
      const Table<> q((1 - (gamma * gamma)) * optimal->regulator().value.view() +
                      options.epsilon * identity.view());
      return SolveLyapunov(c.view(), q.view()).value();
    }
    return SolveLyapunov(Table<>(c.view() / gamma).view(), identity.view())
        .value();  // Equation (A.1).
  }

  double rate_;
  Table<> root_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Quadratic, "quadratic",
            "A quadratic Lyapunov function, derived from the expert or from your matrix.")
