#include <cmath>
#include <memory>

#include "core/ensemble.h"
#include "core/formatted.h"
#include "core/memory.h"
#include "core/plugin.h"
#include "core/registry.h"
#include "plugins/common/supervised/interactive_learner.h"

namespace myna {
namespace {

/// Algorithm 1 of the stability paper. Its iterate π_{k+1} = (1 − α) π_k + α π̂_k, from π_0 = π*, is
///   π_k = w π* + (1 − w) m_k,  with w = (1 − α)^k
/// and m_k a mixture of the networks alone. Only m_k is kept, so line 10's removal of the expert
/// has already happened whenever the run stops.
class Cmile final : public InteractiveLearner {
 public:
  struct Options : InteractiveOptions {
    bool aggregate = true;

    Options() : InteractiveOptions(/*default_steps=*/3000, /*default_final_factor=*/1) {}
    void Declare(Schema& schema) {
      schema.Add("aggregate", aggregate,
                 "Train on every round's data so far, and not only the newest.");
      InteractiveOptions::Declare(schema);
      DeclareConstraints(schema);
    }
  };

  Cmile(Options& options, const Context& context)
      : InteractiveLearner(options, options.aggregate, context),
        registry_(*context.registry),
        mixture_(registry_.Make<Policy>(MixtureOf(network()), context)),

        mixed_(0, network().spaces().action.size()) {
    if (network().spaces().action.discrete)
      throw context.Mismatch(*context.system, "real-valued actions to blend", "Choose dagger.");
    context.Require<Ensemble>(*mixture_, "Reinstall Myna's plugins.");
    // A member is held flat and packed, and twice more while it is saved.
    RequireMemory(
        4.0 * sizeof(float) * static_cast<double>(trainable().parameter_count()) * rounds(),
        Formatted("A mixture of learner.rounds = {} networks", rounds()));
  }

  Figures Iterate() override {
    CollectRound(*mixture_);
    if (constrained()) {
      const Table<> fresh = ActionsFrom(mixed_.rows(), *mixture_);
      for (Eigen::Index i = 0; i < fresh.rows(); ++i) mixed_.Append(fresh[i]);
    }
    const double share = NewShare();
    Figures figures = FitRound(&mixed_);  // Algorithm 2.
    dynamic_cast<Ensemble&>(*mixture_).Blend(Clone(network(), registry_), share);
    if (KeepsMixed()) {
      mixed_.span() = (1 - share) * mixed_.view() + share * ActionsFrom(0, network()).view();
    } else {
      mixed_.Resize(0);
    }
    return figures;
  }

  const Policy& policy() const override { return *mixture_; }

  void Save(Archive out) const override {
    InteractiveLearner::Save(out);
    Pack(*mixture_, out.Scope("mixture"));
    if (KeepsMixed()) out.Put("mixed", mixed_);
  }

  void Load(const Archive& in) override {
    InteractiveLearner::Load(in);
    mixture_ = Unpack(in.Scope("mixture"), network().spaces(), registry_);
    mixed_.Resize(KeepsMixed() ? samples().rows() : 0);
    if (KeepsMixed()) in.Get("mixed", mixed_.values(), {mixed_.rows(), mixed_.columns()});
  }

 private:
  // Its one member has no say while the expert's weight is 1, and the first blend replaces it.
  static Config MixtureOf(const Policy& network) {
    Config config = Config::Named("mixture");
    config.Set("members", Config::List{network.config()});
    return config;
  }

  // The new network's share of m_{k+1}: α / (1 − (1 − α)^{k+1}), accurate for tiny α too.
  double NewShare() const {
    return round() == 0 ? 1 : alpha() / -std::expm1((round() + 1) * std::log1p(-alpha()));
  }

  // Whether the next round will want m_k on the present samples.
  bool KeepsMixed() const { return constrained() && aggregate() && round() < rounds(); }

  Table<> ActionsFrom(Eigen::Index first_row, const Policy& policy) const {
    const Table<> x = samples().RestoreObservations(
        samples().observations().bottomRows(samples().rows() - first_row));
    Table<> actions(x.rows(), mixed_.columns());
    policy.Evaluate(x.view(), actions.span());
    return samples().MeasureActions(actions.view());
  }

  const Registry& registry_;
  std::unique_ptr<Policy> mixture_;
  Table<> mixed_;  // m_k at each sample. Carried along, it costs one network a round and not k.
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Cmile, "cmile",
            "CMILe: each round blends a new network into the policy, and the expert's share fades.")
