#include <algorithm>
#include <iterator>
#include <optional>
#include <vector>

#include "core/control_affine.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "core/simple_system.h"
#include "core/state_limits.h"
#include "plugins/common/stability/probing_metric.h"
#include "plugins/metrics/counterexample/findings.h"

namespace myna {
namespace {

/// Searches the system's own starts for one from which the loop does not come to rest at its goal.
class Counterexample final : public ProbingMetric {
 public:
  struct Options : Requirement::Options {
    std::optional<int> starts;
    std::optional<std::vector<double>> low;
    std::optional<std::vector<double>> high;
    std::optional<double> limit_tolerance;
    std::optional<std::vector<double>> start;
    std::optional<int64_t> noise_seed;

    void Declare(Schema& schema) {
      Requirement::Options::Declare(schema);
      schema
          .Add("starts", starts,
               "Starts to follow to the end. Eight times as many are screened. By default 512, or "
               "32 "
               "for a system with a simulator of its own.")
          .AtLeast(1)
          .AtMost(1e6);
      schema
          .Add("low", low, "A lower limit on each state. By default the system's or the expert's.")
          .AllowInfinite();
      schema.Add("high", high, "An upper limit, likewise.").AllowInfinite();
      schema
          .Add("limit_tolerance", limit_tolerance,
               "The share by which a limit may be passed. By default 0.02.")
          .AtLeast(0);
      schema.Add("start", start, "Replay this start, and do not search.");
      schema.Add("noise_seed", noise_seed, "Replay it with these disturbances.").AtLeast(0);
    }
  };

  Counterexample(Options& options, const Context& context)
      : ProbingMetric(context), options_(options), limits_(StateLimitsOf(context, model().size())) {
    for (const auto& [name, given] : {std::pair{"start", &options.start},
                                      {"goal", &options.goal},
                                      {"expert_rest", &options.expert_rest},
                                      {"low", &options.low},
                                      {"high", &options.high}}) {
      if (!*given || std::ssize(**given) == model().size()) continue;
      throw InputError(Formatted("The {} has {} numbers, but the state of {} has {}.", name,
                                 (*given)->size(), context.system->label(), model().size()));
    }
    limits_.low = options.low.value_or(limits_.low);
    limits_.high = options.high.value_or(limits_.high);
    if ((View(limits_.low).array() >= View(limits_.high).array()).any())
      throw InputError("Each state's low limit must be below its high one.");
  }

  bool compares() const override { return false; }

  Config Measure(const Loop& subject) const override {
    const auto starts = [&](int first, int count) {
      return model().Starts({.stream = subject.episodes.stream, .first = first, .count = count});
    };
    const ClosedLoop loop = LoopOf(subject.driver);
    if (!requirement_ || ExpertLoop() == nullptr) {
      requirement_.emplace(options_, ExpertLoop() != nullptr ? *ExpertLoop() : loop,
                           starts(0, Requirement::kExpertStarts).view());
    }
    subject.progress(0.1);
    const Survey survey(*requirement_, subject.driver, limits_,
                        options_.limit_tolerance.value_or(kLimitTolerance));
    if (options_.start) {
      const Table<> start(View(*options_.start).transpose());
      const auto attempts = options_.noise_seed
                                ? survey.Disturbed(start.view(), *options_.noise_seed)
                                : survey.Nominal(start.view());
      return Findings(attempts[0], attempts, loop, survey);
    }

    const bool expert = subject.driver.policy == nullptr;
    const int sampled =
        expert ? Requirement::kExpertStarts : options_.starts.value_or(UsualStarts());
    const Table<> sample = starts(0, sampled);
    const bool noisy = survey.IsNoisy(sample.view());
    std::vector<Attempt> nominal;
    std::vector<Attempt> disturbed;
    const int block = std::max(64, (sampled + 7) / 8);
    for (int first = 0; first < sampled; first += block) {
      const MatrixView some = sample.view().middleRows(first, std::min(block, sampled - first));
      std::ranges::move(survey.Nominal(some), std::back_inserter(nominal));
      if (noisy) std::ranges::move(survey.Disturbed(some, first), std::back_inserter(disturbed));
      subject.progress(0.1 + (0.7 * static_cast<double>(nominal.size()) / sampled));
    }
    const int screened = expert || requirement_->goal_varies() ? 0 : 8 * sampled;
    if (screened > 0) {
      const Table<> worst = survey.Screen(starts(sampled, screened).view(), (sampled + 7) / 8);
      std::ranges::move(survey.Nominal(worst.view()), std::back_inserter(nominal));
    }

    // A fault of the loop itself says more than what disturbances make of it.
    const Attempt* worst = &Worst(nominal);
    if (worst->judged.fault == Fault::kNone && noisy &&
        Worst(disturbed).judged.fault != Fault::kNone)
      worst = &Worst(disturbed);
    Config findings = Findings(*worst, nominal, loop, survey);
    Config summary = Summarize(nominal, sampled, disturbed, *requirement_, limits_);
    summary.Set("screened", int64_t{screened});
    summary.Merge(*findings.Find("survey"));
    findings.Set("survey", summary);
    return findings;
  }

 private:
  int UsualStarts() const {
    const System* system = &model().system();
    const bool quick = dynamic_cast<const SimpleSystem*>(system) != nullptr ||
                       dynamic_cast<const ControlAffine*>(system) != nullptr;
    if (!quick) return 32;
    return requirement_->goal_varies() ? 128 : 512;
  }

  static const Attempt& Worst(const std::vector<Attempt>& attempts) {
    return *std::ranges::max_element(attempts, {}, [](const Attempt& attempt) {
      const Judgement& judged = attempt.judged;
      return std::pair(judged.fault,
                       judged.fault == Fault::kLimit ? attempt.excess : judged.distance);
    });
  }

  Config Findings(const Attempt& worst, const std::vector<Attempt>& nominal, const ClosedLoop& loop,
                  const Survey& survey) const {
    Config findings = Describe(worst, *requirement_);
    std::string cause = Cause(worst, nominal, *requirement_);
    if (worst.judged.fault == Fault::kNone) cause = CauseAtEquilibrium(loop, worst);
    findings.Set("falsified", cause != "none");
    Config summary = Config::Entries{{"cause", cause}, {"goal_source", requirement_->source()}};
    if (worst.judged.fault != Fault::kNone && ExpertLoop() != nullptr) {
      const Survey experts = survey.Of(ExpertLoop()->driver());
      const MatrixView start = worst.course.last.view().topRows(1);
      const auto own =
          worst.noise_seed ? experts.Disturbed(start, *worst.noise_seed) : experts.Nominal(start);
      summary.Set("expert_fails_too", own[0].judged.fault != Fault::kNone);
    }
    findings.Set("survey", summary);
    return findings;
  }

  // A loop may leave its goal so slowly, or for somewhere so near, that no run shows it. And a slow
  // one may still be near enough, on its way to a place that is not.
  std::string CauseAtEquilibrium(const ClosedLoop& loop, const Attempt& worst) const {
    if (requirement_->source() == "termination" || !loop.has_equilibrium()) return "none";
    const double offset = Apart(loop.equilibrium(), View(worst.judged.goal), requirement_->sizes());
    if (offset <= requirement_->resting_allowance()) {
      const bool unstable =
          ExpertLoop() != nullptr ? IsUnstable(loop, ExpertLoop()) : loop.HasUnstablePole();
      return unstable ? "unstable" : "none";
    }
    const bool single = !requirement_->goal_varies() && requirement_->goal_count() == 1;
    return single && !worst.course.rests && !loop.Poles().empty() && !loop.HasUnstablePole()
               ? "no_convergence"
               : "none";
  }

  Options options_;
  Space limits_;
  mutable std::optional<Requirement> requirement_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Counterexample, "counterexample",
            "Searches the starts for one from which the loop does not come to rest at its goal.")
