#include <filesystem>
#include <numeric>

#include "core/policy_file.h"
#include "tests/contract/partners.h"
#include "tests/support/reference.h"

namespace myna::testing {
namespace {

struct Specimen {
  Specimen(const std::string& name, Space actions)
      : spaces{Space::Unbounded(7), std::move(actions)} {
    policy = Plugins().Make<Policy>(Spec(name), {.seed = 5, .spaces = &spaces});
    observations.span().array() = 3 * observations.view().array() + 1;
    trainable = dynamic_cast<Trainable*>(policy.get());
    if (trainable == nullptr) return;
    trainable->Calibrate(Narrowed(observations).view(), Narrowed(targets).view());
    std::vector<float> parameters = trainable->parameters();
    Random random(0, "parameters");
    for (float& parameter : parameters) parameter += static_cast<float>(0.05 * random.Normal());
    trainable->SetParameters(parameters);
  }

  Spaces spaces;
  std::unique_ptr<Policy> policy;
  Trainable* trainable;
  Table<> observations = RandomRows(131, 7, 1);
  Table<> targets = RandomRows(131, 3, 2);
};

Space Limited() { return Space::Box({-0.1, -1, -100}, {0.2, 0, 100}); }

TEST_CASE(
    "a policy's action does not depend on the row's place, and keeps within the limits" *
    Cure("Evaluate must treat each row alone, and its outputs must vary with the observation.")) {
  for (const std::string& name : Every(Policy::kKind)) {
    CAPTURE(name);
    const Specimen subject(name, Limited());
    const Table<> together = Actions(*subject.policy, subject.observations);
    CHECK(together.view().col(0).minCoeff() == -0.1);
    CHECK(together.view().col(0).maxCoeff() == 0.2);
    for (const int row : {0, 63, 64, 130}) {
      Table<> one(0, 7);
      one.Append(subject.observations[row]);
      CHECK(Actions(*subject.policy, one)[0] == together[row]);
    }
  }
}

TEST_CASE("a policy's graph computes its actions" *
          Cure("Describe must add every step of Evaluate, the normaliser too.")) {
  for (const std::string& name : Every(Policy::kKind)) {
    CAPTURE(name);
    const Specimen subject(name, Limited());
    const Table<> expected = Interpret(subject.policy->ToGraph(), subject.observations);
    CHECK((Actions(*subject.policy, subject.observations).view() - expected.view())
              .cwiseAbs()
              .maxCoeff() < 1e-5);
  }
}

TEST_CASE("on discrete actions a policy takes its graph's choice, and draws by the softmax" *
          Cure("Evaluate and Describe must give a logit for each choice: spaces().action.outputs() "
               "of them.")) {
  const Spaces spaces{Space::Unbounded(7), Space::Discrete(3)};
  for (const std::string& name : Every(Policy::kKind)) {
    CAPTURE(name);
    const auto policy = Plugins().Make<Policy>(Spec(name), {.spaces = &spaces});
    const Table<> x = RandomRows(50, 7);
    CHECK(Same(Actions(*policy, x), Interpret(policy->ToGraph(), x)));
    const std::vector logits{std::log(0.2), std::log(0.5), std::log(0.3)};
    Eigen::Vector3d shares = Eigen::Vector3d::Zero();
    for (int i = 0; i < 10000; ++i) {
      double action = 0;
      policy->Draw(View(logits), Random(i, "draw"), {&action, 1});
      shares[static_cast<int>(action)] += 1e-4;
    }
    CHECK((shares - Eigen::Vector3d(0.2, 0.5, 0.3)).cwiseAbs().maxCoeff() < 0.02);
  }
}

TEST_CASE("a policy acts the same after a trip through its file, and its normaliser stays frozen" *
          Cure("Save and Load must cover the weights and the normaliser, and only the first "
               "Calibrate may act.")) {
  const auto file = std::filesystem::path(std::getenv("TEST_TMPDIR")) / "contract.safetensors";
  for (const std::string& name : Every(Policy::kKind)) {
    CAPTURE(name);
    const Specimen subject(name, Limited());
    SavePolicy(file, *subject.policy, {});
    const auto loaded = LoadPolicy(file, Plugins()).policy;
    if (auto* trainable = dynamic_cast<Trainable*>(loaded.get())) {
      trainable->Calibrate(Narrowed(RandomRows(9, 7)).view(), Narrowed(RandomRows(9, 3)).view());
    }
    CHECK(Same(Actions(*loaded, subject.observations),
               Actions(*subject.policy, subject.observations)));
  }
}

TEST_CASE("a trainable policy's gradient matches finite differences" *
          Cure("Gradient must be that of the summed loss, in the order of parameters().")) {
  for (const std::string& name : Every(Policy::kKind)) {
    CAPTURE(name);
    const Specimen subject(name, Space::Unbounded(3));
    if (subject.trainable == nullptr) continue;
    std::vector<int> rows(77);
    std::iota(rows.rbegin(), rows.rend(), 30);
    const SquaredError loss(subject.targets);
    const auto reference = [&](std::span<const float> parameters) {
      subject.trainable->SetParameters(parameters);
      return loss.Of(Interpret(subject.policy->ToGraph(), subject.observations), rows);
    };
    const std::vector<float> at = subject.trainable->parameters();
    std::vector<float> gradient(subject.trainable->parameter_count());
    const double value = subject.trainable->Gradient(
        {.observations = Narrowed(subject.observations).view(), .rows = rows}, loss, gradient);
    CHECK(value == doctest::Approx(reference(at)));
    CHECK(GradientError(reference, at, gradient) < 1e-4);
  }
}

}  // namespace
}  // namespace myna::testing
