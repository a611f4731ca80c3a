#include "plugins/common/supervised/trainer.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/formatted.h"
#include "plugins/common/nn/precision_option.h"
#include "plugins/common/supervised/shuffler.h"

namespace myna {

void TrainerOptions::Declare(Schema& schema) {
  schema
      .Add("steps", steps,
           Formatted("Optimizer steps in a fit. {} unless epochs is given.", default_steps))
      .AtLeast(1);
  schema.Add("epochs", epochs, "Passes over the data in a fit, in place of steps.").AtLeast(1);
  schema.Add("batch_size", batch_size, "Samples in a step, or all of them if there are fewer.")
      .AtLeast(1);
  schema.Add("learning_rate", learning_rate, "Adam's step size at the start of a fit.").Above(0);
  schema.Choice("schedule", schedule, {"cosine", "constant"},
                "Whether the step size falls to zero within each fit.");
  nn::DeclarePrecision(
      schema, precision,
      " It is the default unless samples have neighbours, whose gradients nearly cancel.");
}

const TrainerOptions& TrainerOptions::Complete(bool differences) {
  if (steps && epochs) {
    throw InputError(
        "learner.steps and learner.epochs both set the length of a fit. Give only one.");
  }
  if (!epochs) steps = steps.value_or(default_steps);
  precision = precision.value_or(differences ? Precision::kFloat32 : Precision::kMixed);
  return *this;
}

int64_t TrainerOptions::StepsFor(int64_t samples) const {
  return epochs ? *epochs * std::max<int64_t>(samples / batch_size, 1) : steps.value_or(1);
}

Trainer::Trainer(const TrainerOptions& options, Trainable& policy, int64_t seed)
    : options_(options),
      policy_(policy),
      shuffles_(seed, "shuffle"),
      adam_(policy.parameter_count()) {}

double Trainer::Train(const Samples& samples, Objective& objective, const Stretch& stretch) {
  if (stretch.from == 0) adam_.Reset();
  const int batch_size = std::min(options_.batch_size, samples.size());
  Shuffler shuffler(samples.size(), batch_size, shuffles_.For(stretch.fit), stretch.from);
  std::vector<float> parameters = policy_.parameters();
  std::vector<float> gradient(parameters.size());
  std::vector<int> paired(samples.group() == 2 ? 2 * batch_size : 0);

  const int64_t reported = (stretch.to - stretch.from + 9) / 10;
  double sum = 0;
  for (int64_t step = stretch.from; step < stretch.to; ++step) {
    std::span<const int> rows = shuffler.Next();
    if (samples.group() == 2) {
      for (int i = 0; i < 2 * batch_size; ++i) paired[i] = (2 * rows[i / 2]) + (i % 2);
      rows = paired;
    }
    const double value = policy_.Gradient({.observations = samples.observations(),
                                           .rows = rows,
                                           .group = samples.group(),
                                           .precision = *options_.precision},
                                          objective, gradient);
    const double rate = options_.learning_rate;
    adam_.Step(
        gradient,
        options_.schedule == Schedule::kCosine ? nn::CosineDecay(rate, step, stretch.total) : rate,
        parameters);
    objective.AfterStep(rows, parameters);
    policy_.SetParameters(parameters);
    if (step >= stretch.to - reported) sum += value;
  }
  parameters.push_back(static_cast<float>(sum));
  nn::RequireFinite(parameters, "learner.learning_rate");
  return sum / static_cast<double>(reported * batch_size * samples.group());
}

}  // namespace myna
