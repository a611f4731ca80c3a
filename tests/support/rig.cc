#include "tests/support/rig.h"

#include <algorithm>
#include <utility>

#include "core/metric.h"
#include "core/preparation.h"
#include "core/settable_state.h"
#include "core/toml.h"
#include "core/trainable.h"

namespace myna::testing {

const Registry& Plugins() {
  static const Registry registry;
  return registry;
}

Config Spec(std::string_view spec) {
  const size_t end = std::min(spec.find(';'), spec.size());
  std::string text =
      "name = '" + std::string(spec.substr(0, end)) + "'" + std::string(spec.substr(end));
  std::ranges::replace(text, ';', '\n');
  return ParseToml(text, {.name = "spec", .folder = "."});
}

Rig::Rig(int64_t seed) : context{.registry = &Plugins(), .seed = seed} {}

Rig& Rig::WithSystem(std::string_view spec) { return WithSystem(Make<System>(spec)); }

Rig& Rig::WithSystem(std::unique_ptr<System> system) {
  system_ = std::move(system);
  context.system = system_.get();
  context.spaces = &system_->spaces();
  return *this;
}

Rig& Rig::WithExpert(std::string_view spec) { return WithExpert(Make<Expert>(spec)); }

Rig& Rig::WithExpert(std::unique_ptr<Expert> expert) {
  expert_ = std::move(expert);
  auto* work = dynamic_cast<Preparation*>(expert_.get());
  while (work != nullptr && work->progress() < 1) work->Iterate();
  context.expert = expert_.get();
  return *this;
}

Rig& Rig::WithDemonstrations(int episodes, int held_out) {
  struct Played final : Demonstrations {
    Outline outline() const override {
      return {.episodes = static_cast<int>(played.size()),
              .held_out = static_cast<int>(more.size())};
    }
    const std::vector<Trajectory>& episodes() override { return played; }
    const std::vector<Trajectory>& held_out() override { return more; }
    std::vector<Trajectory> played;
    std::vector<Trajectory> more;
  };
  auto demonstrations = std::make_unique<Played>();
  demonstrations->played = Rollout(*system_, {.expert = context.expert},
                                   {.stream = Random(context.seed, "shown"), .count = episodes});
  demonstrations->more = Rollout(*system_, {.expert = context.expert},
                                 {.stream = Random(context.seed, "held out"), .count = held_out});
  demonstrations_ = std::move(demonstrations);
  context.demonstrations = demonstrations_.get();
  return *this;
}

Rig& Rig::WithPolicy(std::string_view spec) {
  policy_ = Make<Policy>(spec);
  context.policy = policy_.get();
  return *this;
}

std::vector<Trajectory> Rig::Play(const Policy* policy, int episodes) const {
  return Rollout(*system_, {.policy = policy, .expert = context.expert},
                 {.stream = Random(context.seed, "test"), .count = episodes});
}

Config Findings(const Rig& rig, std::string_view metric, const Policy* policy) {
  return rig.Make<LoopMetric>(metric)->Measure(
      {.driver = {.policy = policy, .expert = policy == nullptr ? rig.context.expert : nullptr},
       .episodes = {.stream = Random(0, "test"), .count = 100}});
}

double NumberAt(const Config& findings, std::string_view key) {
  const size_t dot = key.find('.');
  const Config* found = findings.Find(key.substr(0, dot));
  REQUIRE(found != nullptr);
  if (dot != std::string_view::npos) return NumberAt(*found, key.substr(dot + 1));
  return found->If<bool>() != nullptr ? *found->If<bool>() : OptionType<double>::Read(*found);
}

std::unique_ptr<Policy> Feedback(const Rig& rig, const Eigen::MatrixXd& gain) {
  auto policy = rig.Make<Policy>("linear; bias = false");
  dynamic_cast<Trainable&>(*policy).SetParameters(Table<float>(gain.transpose()).values());
  return policy;
}

std::unique_ptr<Batch> StepFrom(const System& system, const std::vector<double>& x, double action) {
  auto batch = system.Start(1);
  batch->Reset(0, Random::Silent());
  dynamic_cast<const SettableState&>(system).Place(*batch, {x.data(), 1, std::ssize(x)});
  batch->Step({&action, 1, 1});
  return batch;
}

std::vector<Figures> Finish(Learner& learner) {
  std::vector<Figures> rounds;
  while (learner.progress() < 1) rounds.push_back(learner.Iterate());
  return rounds;
}

double Figure(const Figures& figures, std::string_view name) {
  const auto found = std::ranges::find(figures, name, &Figures::value_type::first);
  REQUIRE(found != figures.end());
  return found->second;
}

doctest::String Refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

Table<> RandomRows(int rows, int columns, int64_t seed) {
  Table<> table(rows, columns);
  Random random(seed, "rows");
  for (double& value : table.values()) value = static_cast<float>(random.Normal());
  return table;
}

Table<> Actions(const Policy& policy, const Table<>& observations) {
  Table<> actions(observations.rows(), policy.spaces().action.size());
  policy.Act(observations.view(), actions.span());
  return actions;
}

bool Same(const Table<>& a, const Table<>& b) {
  return a.rows() == b.rows() && std::ranges::equal(a.values(), b.values());
}

bool Same(const Trajectory& a, const Trajectory& b) {
  return Same(a.observations, b.observations) && Same(a.states, b.states) &&
         Same(a.actions, b.actions) && Same(a.labels, b.labels) && a.rewards == b.rewards &&
         a.ending == b.ending;
}

bool SameState(const Component& a, const Component& b) {
  const Archive first;
  const Archive second;
  a.Save(first);
  b.Save(second);
  return first.tensors() == second.tensors();
}

}  // namespace myna::testing
