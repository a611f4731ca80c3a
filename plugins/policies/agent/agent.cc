#include <cmath>

#include "core/memory.h"
#include "core/plugin.h"
#include "core/policy.h"
#include "plugins/common/nn/network.h"
#include "plugins/common/nn/network_graph.h"

namespace myna {
namespace {

class Agent final : public Policy {
 public:
  struct Options {
    std::vector<int> hidden{64, 64};
    Activation activation = Activation::kTanh;
    double observation_limit = INFINITY;
    double output_limit = INFINITY;
    bool squash = false;

    void Declare(Schema& schema) {
      schema.Add("hidden", hidden, "Width of each hidden layer.").AtLeast(1);
      schema.Choice("activation", activation, {"tanh", "relu"}, "Of the hidden layers.");
      schema
          .Add("observation_limit", observation_limit,
               "The standardised observation is clipped to this size.")
          .Above(0)
          .AllowInfinite();
      schema.Add("output_limit", output_limit, "So is the last layer's result.")
          .Above(0)
          .AllowInfinite();
      schema.Add("squash", squash, "Then take its tanh, and stretch that to the action limits.");
    }
  };

  Agent(Options& options, const Context& context)
      : Policy(context.RequireSpaces()),
        options_(options),
        network_(ShapeOf(options, spaces())),
        mean_(spaces().observation.size()),
        scale_(mean_.size(), 1.0) {
    const Space& space = spaces().action;
    if (options.squash && (space.discrete || !(View(space.high) - View(space.low)).allFinite()))
      throw InputError("policy.squash needs real-valued actions that all have limits.");
    Initialize(network_, Random(context.seed, "policy"));
  }

  void Evaluate(MatrixView observations, MatrixSpan outputs) const override {
    const Table<> seen(((observations.rowwise() - View(mean_).transpose()).array().rowwise() /
                        View(scale_).transpose().array())
                           .cwiseMax<Eigen::PropagateNaN>(-options_.observation_limit)
                           .cwiseMin<Eigen::PropagateNaN>(options_.observation_limit));
    network_.Forward(seen.view(), outputs);
    outputs = outputs.cwiseMax<Eigen::PropagateNaN>(-options_.output_limit)
                  .cwiseMin<Eigen::PropagateNaN>(options_.output_limit);
    for (Eigen::Index i = 0; options_.squash && i < outputs.rows(); ++i) {
      for (int j = 0; j < outputs.cols(); ++j)
        outputs(i, j) = Middle(j) + (Radius(j) * std::tanh(outputs(i, j)));
    }
  }

  int Describe(Graph& graph) const override {
    const auto clip = [&](int input, size_t size, double limit) {
      return std::isinf(limit) ? input
                               : graph.Add(Graph::Clip{.input = input,
                                                       .low = std::vector(size, -limit),
                                                       .high = std::vector(size, limit)});
    };
    Graph::Rescale standardize{.input = Graph::kObservation,
                               .shift = mean_,
                               .scale = {},
                               .offset = std::vector(mean_.size(), 0.0)};
    for (const double scale : scale_) standardize.scale.push_back(1 / scale);
    const int size = spaces().action.outputs();
    const int seen = clip(graph.Add(standardize), mean_.size(), options_.observation_limit);
    const int output = clip(nn::DescribeLayers(network_, seen, graph), size, options_.output_limit);
    if (!options_.squash) return output;
    Graph::Rescale stretch{
        .input = graph.Add(Graph::Activate{.input = output, .activation = Activation::kTanh}),
        .shift = std::vector(size, 0.0),
        .scale = {},
        .offset = {}};
    for (int j = 0; j < size; ++j) {
      stretch.scale.push_back(Radius(j));
      stretch.offset.push_back(Middle(j));
    }
    return graph.Add(stretch);
  }

  void Save(Archive out) const override {
    out.Put("parameters", network_.parameters());
    out.Put("mean", mean_);
    out.Put("scale", scale_);
  }

  void Load(const Archive& in) override {
    std::vector<float> parameters = network_.parameters();
    in.Get("parameters", parameters);
    network_.SetParameters(parameters);
    in.Get("mean", mean_);
    in.Get("scale", scale_);
  }

 private:
  static nn::Shape ShapeOf(const Options& options, const Spaces& spaces) {
    nn::Shape shape{
        .widths = nn::Widths(spaces.observation.size(), options.hidden, spaces.action.outputs()),
        .activation = options.activation};
    RequireMemory(TrainingBytes(shape), "policy.hidden");
    return shape;
  }

  double Middle(int j) const { return (spaces().action.high[j] + spaces().action.low[j]) / 2; }
  double Radius(int j) const { return (spaces().action.high[j] - spaces().action.low[j]) / 2; }

  Options options_;
  nn::Network network_;
  std::vector<double> mean_;
  std::vector<double> scale_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Agent, "agent",
            "A network from another library, with its own clipping and squashing.")
