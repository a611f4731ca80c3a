#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>

#include "core/plugin.h"
#include "core/registry.h"
#include "plugins/common/control/decrease.h"
#include "plugins/common/control/linear_algebra.h"
#include "plugins/common/stability/incremental_gain.h"

namespace myna {
namespace {

constexpr int kEpisodes = 100;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

class CertificateDecrease final : public ProbingMetric {
 public:
  struct Options {
    std::optional<Config> certificate;

    void Declare(Schema& schema) {
      schema.Add(
          "certificate", certificate,
          "By default the one that the policy was trained with, or else quadratic if that fits.");
    }
  };

  CertificateDecrease(Options& options, const Context& context)
      : ProbingMetric(context), context_(context), chosen_(options.certificate.has_value()) {
    try {
      own_ = context.registry->Make<Certificate>(
          options.certificate.value_or(Config::Named("quadratic")), context);
    } catch (const MismatchError& error) {
      if (chosen_) throw;
      why_none_ = error.what();
    }
    if (!chosen_) return;
    options.certificate = own_->config();
    if (dynamic_cast<LearnedCertificate*>(own_.get()) != nullptr) context.RequireExpert();
  }

  bool compares() const override { return false; }

  Config Measure(const Loop& subject) const override {
    const Certificate* certificate =
        chosen_ || subject.certificate == nullptr ? own_.get() : subject.certificate;
    if (certificate == nullptr)
      return Config::Entries{{"value", std::nan("")}, {"note", why_none_}};
    std::unique_ptr<Certificate> learned;
    if (certificate == own_.get() &&
        dynamic_cast<const LearnedCertificate*>(certificate) != nullptr) {
      learned = LearnFromExpert();
      certificate = learned.get();
    }

    const ClosedLoop loop = LoopOf(subject.driver);
    const Table<> states = States(loop, subject.driver, FirstOf(subject.episodes, kEpisodes),
                                  certificate->incremental());
    const Decrease decrease =
        MeasureDecrease(*certificate, states.view(), loop.Next(states.view()).view(), loop.sizes());
    Config findings = Config::Entries{{"value", decrease.failing_share},
                                      {"worst_ratio", decrease.worst_ratio},
                                      {"certificate", *certificate->config().Find("name")}};
    findings.Merge(ImpliedGains(*certificate, loop, subject.episodes));
    return findings;
  }

 private:
  // Returns the states of the driver's episodes, each followed by a neighbour if `pairs`.
  Table<> States(const ClosedLoop& loop, const Driver& driver, const Episodes& episodes,
                 bool pairs) const {
    Table<> visited = model().Visited(Rollout(model().system(), driver, episodes));
    if (!pairs) return visited;
    Random random = episodes.stream.For(-2);
    Table<> states(2 * visited.rows(), visited.columns());
    for (Eigen::Index i = 0; i < visited.rows(); ++i) {
      states[2 * i] = visited[i];
      states[(2 * i) + 1] = visited[i] + loop.Displacement(random, 0.05)[0];
    }
    return states;
  }

  std::unique_ptr<Certificate> LearnFromExpert() const {
    auto certificate = context_.registry->Make<Certificate>(own_->config(), context_);
    const Driver expert{.expert = context_.expert};
    const ClosedLoop& loop = *ExpertLoop();
    const Table<> states =
        States(loop, expert,
               {.stream = Random(context_.seed, "certificate episodes"), .count = kEpisodes}, true);
    if (states.rows() > 0)
      dynamic_cast<LearnedCertificate&>(*certificate)
          .Fit(states.view(), loop.Next(states.view()).view());
    return certificate;
  }

  // Proposition 3.3 for the function W = √V, so that a = 1:
  //   lower ‖x − y‖ ≤ W(x, y) ≤ upper ‖x − y‖,   W(F(x), F(y)) − W(x, y) ≤ −decay min(‖x − y‖, ‖x −
  //   y‖^a₁).
  // An input moves W by at most upper ‖u‖, so both gains are upper / min(lower, decay).
  static Config ImpliedGains(const Certificate& certificate, const ClosedLoop& loop,
                             const Episodes& episodes) {
    constexpr int kPairs = 64;
    const Random random = episodes.stream.For(-1);
    const double exponent = FitExponent(loop, random.For(0));
    Table<> x = NearbyStarts(loop, episodes, kPairs, random.For(1));
    double lower = kInfinity;
    double upper = 0;
    const auto embed = [&](MatrixView points) { return Embed(certificate, points); };
    for (int i = 0; i < kPairs; ++i) {
      const Table<> slope(
          Jacobian(embed, x.view()[2 * i], Table<>(1e-2 * loop.sizes().transpose()).view()[0])
              .view() *
          loop.sizes().asDiagonal());
      const Table<> squares =
          SymmetricEigenvalues(Table<>(slope.view().transpose() * slope.view()).view());
      lower = std::min(lower, std::sqrt(std::max(squares.values().front(), 0.0)));
      upper = std::max(upper, std::sqrt(squares.values().back()));
    }

    // As the pairs run, their differences turn toward the directions that decay most slowly.
    double decay = kInfinity;
    for (int t = 0; t < loop.model().system().horizon() && decay > 0; ++t) {
      const Table<> next = loop.Next(x.view());
      const Table<> before = embed(x.view());
      const Table<> after = embed(next.view());
      for (int i = 0; i < 2 * kPairs; i += 2) {
        const double distance = loop.Norm(x[i] - x[i + 1]);
        if (loop.Length(x[i] - x[i + 1]) < 1e-4) continue;
        const double fall = (before[i] - before[i + 1]).norm() - (after[i] - after[i + 1]).norm();
        decay = std::min(
            decay, std::isnan(fall) ? 0 : fall / std::min(distance, std::pow(distance, exponent)));
      }
      x = next;
    }
    const double gain = decay > 0 ? upper / std::min(lower, decay) : std::nan("");
    return Config::Entries{
        {"exponent", decay > 0 ? exponent : std::nan("")}, {"zeta", gain}, {"gamma", gain}};
  }

  Context context_;
  bool chosen_;
  std::unique_ptr<Certificate> own_;
  std::string why_none_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(
    myna::CertificateDecrease, "certificate_decrease",
    "Share of visited states where a certificate fails to decrease, and the Psi that it implies.")
