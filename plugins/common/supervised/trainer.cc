#include "plugins/common/supervised/trainer.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>
#include <stdexcept>

#include "plugins/common/supervised/shuffler.h"

namespace myna {

void TrainerOptions::Declare(Schema& schema, int default_steps) {
  schema
      .Add("steps", steps,
           std::format("Optimizer steps in a fit. {} unless epochs is given.", default_steps))
      .AtLeast(1);
  schema.Add("epochs", epochs, "Passes over the data in a fit, in place of steps.").AtLeast(1);
  schema.Add("batch_size", batch_size, "Samples in a step, or all of them if there are fewer.")
      .AtLeast(1);
  schema.Add("learning_rate", learning_rate, "Adam's step size at the start of a fit.").Above(0);
  schema.Choice("schedule", schedule, {"cosine", "constant"},
                "Whether the step size falls to zero within each fit.");
  schema.Choice(
      "precision", precision, {"float32", "mixed"},
      "mixed multiplies in bfloat16 in the backward pass, where the processor does that faster.");
}

void TrainerOptions::Complete(int default_steps) {
  if (steps && epochs) {
    throw InputError(
        "learner.steps and learner.epochs both set the length of a fit. Give only one.");
  }
  if (!epochs) steps = steps.value_or(default_steps);
}

int64_t TrainerOptions::StepsFor(int64_t samples) const {
  return epochs ? *epochs * std::max<int64_t>(samples / batch_size, 1) : steps.value_or(1);
}

Trainer::Trainer(const TrainerOptions& options, Trainable& policy, int64_t seed)
    : options_(options),
      policy_(policy),
      shuffles_(seed, "shuffle"),
      adam_(policy.parameter_count()) {}

double Trainer::Train(const Samples& samples, const Loss& loss, const Stretch& stretch) {
  if (samples.size() == 0) {
    throw std::runtime_error("There is nothing to learn from: every episode diverged at once.");
  }
  if (stretch.from == 0) adam_.Reset();
  policy_.Calibrate(samples.observations(), samples.labels());
  const int batch_size = std::min(options_.batch_size, samples.size());
  Shuffler shuffler(samples.size(), batch_size, shuffles_.For(stretch.fit), stretch.from);
  std::vector<float> parameters = policy_.parameters();
  std::vector<float> gradient(parameters.size());

  const int64_t reported = (stretch.to - stretch.from + 9) / 10;
  double sum = 0;
  for (int64_t step = stretch.from; step < stretch.to; ++step) {
    const Minibatch batch{.observations = samples.observations(),
                          .rows = shuffler.Next(),
                          .precision = options_.precision};
    const double value = policy_.Gradient(batch, loss, gradient);
    adam_.Step(gradient, LearningRate(step, stretch.total), parameters);
    policy_.SetParameters(parameters);
    if (step >= stretch.to - reported) sum += value;
  }
  if (!std::isfinite(sum) ||
      !std::ranges::all_of(parameters, [](float p) { return std::isfinite(p); })) {
    throw std::runtime_error(
        "Training diverged: the loss or the policy's parameters are no longer finite. Lower "
        "learner.learning_rate.");
  }
  return sum / static_cast<double>(reported * batch_size);
}

double Trainer::LearningRate(int64_t step, int64_t total) const {
  if (options_.schedule == Schedule::kConstant) return options_.learning_rate;
  const double angle = std::numbers::pi * static_cast<double>(step) / static_cast<double>(total);
  return options_.learning_rate * (1 + std::cos(angle)) / 2;
}

}  // namespace myna
