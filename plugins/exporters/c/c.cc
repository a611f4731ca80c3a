#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cctype>

#include "core/exporter.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/exporters/c/statements.h"

namespace myna {
namespace {

std::string Identifier(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  return !name.empty() && std::isalpha(name[0]) != 0 ? name : "policy_" + name;
}

// Only characters that mean nothing to a compiler are kept: none that could end the comment, join
// lines or form a trigraph.
std::string CommentLines(std::string_view array, const std::vector<std::string>& names) {
  std::string text;
  for (size_t j = 0; j < names.size(); ++j) {
    std::string name = names[j];
    std::ranges::replace_if(
        name,
        [](unsigned char c) {
          return c > 127 || (std::isalnum(c) == 0 &&
                             std::string_view(" .,:()[]-+=%").find(static_cast<char>(c)) ==
                                 std::string_view::npos);
        },
        '_');
    text += Formatted(" *   {}[{}]  {}\n", array, j, name);
  }
  return text;
}

struct Golden {
  Table<> observations;
  Table<> actions;
  std::vector<double> tolerances;
};

// Observations are drawn as the normaliser saw them. Those whose choice is the least clear are left
// out, so that no rounding can change it.
Golden GoldenPairs(const Policy& policy, const TypedGraph& graph) {
  constexpr int kPairs = 16;
  const Spaces& spaces = policy.spaces();
  const bool in_float = graph.precision == Precision::kFloat;
  const auto* normalizer = std::get_if<Graph::Rescale>(&graph.graph.nodes.front());
  Random random(0, "golden");
  Table<> x(spaces.action.discrete ? 4 * kPairs : kPairs, spaces.observation.size());
  for (int i = 0; i < x.rows(); ++i) {
    for (int j = 0; j < x.columns(); ++j) {
      double value = random.Normal();
      if (normalizer != nullptr) {
        const double scale = normalizer->scale[j];
        value = normalizer->shift[j] + (scale == 0 ? 0 : value / scale);
      }
      x[i][j] = in_float ? static_cast<float>(value) : value;
    }
  }
  Table<> outputs(x.rows(), spaces.action.outputs());
  policy.Evaluate(x.view(), outputs.span());
  std::vector<std::pair<double, int>> margins;
  for (int i = 0; i < x.rows(); ++i) {
    std::vector<double> logits(outputs[i].begin(), outputs[i].end());
    std::ranges::sort(logits, std::greater());
    margins.emplace_back(spaces.action.discrete && logits.size() > 1 ? logits[1] - logits[0] : 0,
                         i);
  }
  std::ranges::sort(margins);

  Golden golden{.observations = {0, x.columns()},
                .actions = {kPairs, spaces.action.size()},
                .tolerances = std::vector(spaces.action.size(), 0.0)};
  for (int k = 0; k < kPairs; ++k)
    golden.observations.Append(
        std::as_const(x)[margins[spaces.action.discrete ? 3 * k : k].second]);
  policy.Act(golden.observations.view(), golden.actions.span());
  if (spaces.action.discrete) return golden;
  for (int j = 0; j < outputs.columns(); ++j) {
    const double size = outputs.view().col(j).cwiseAbs().maxCoeff();
    const double range = outputs.view().col(j).maxCoeff() - outputs.view().col(j).minCoeff();
    golden.tolerances[j] = in_float ? 1e-5 * size : (1e-4 * range) + (1e-13 * size);
  }
  return golden;
}

constexpr const char* kHeader =
    R"(/* A policy exported by Myna. It is C99, needs only libm, and is thread-safe.
 * It never allocates, and takes {stack} bytes of stack for its arrays.
 *
 * {name}_act takes the observation in its own units, gives {gives}, and returns 0.
 * If the observation is NaN or infinite, or overflows the network, it gives NaN and returns 1.
{columns} *
 * {seal}
 */
#ifndef {NAME}_H_
#define {NAME}_H_

#include <math.h>
#include <stdint.h>

#define {NAME}_OBSERVATION_SIZE {observation_size}
#define {NAME}_ACTION_SIZE {action_size}

typedef {real} {name}_real;
typedef char {name}_needs_{bits}_bits[sizeof({real}) == sizeof(uint{bits}_t) ? 1 : -1];

/* It looks at the bits, since -ffast-math removes isfinite. */
static inline int {name}_is_finite({real} x) {
  const uint{bits}_t exponent = UINT{bits}_C({exponent});
  volatile union { {real} number; uint{bits}_t bits; } both;
  both.number = x;
  return (both.bits & exponent) != exponent;
}

{constants}
static inline int {name}_act(const {real} *observation, {real} *action) {
{body}}

{golden}
/* Returns 0 if this build gives the actions that Myna did, and otherwise the number that differ. */
static inline int {name}_self_test(void) {
  int failures = 0;
  for (int i = 0; i < {pairs}; ++i) {
    {real} action[{NAME}_ACTION_SIZE];
    failures += {name}_act(&{name}_golden_observations[i * {NAME}_OBSERVATION_SIZE], action);
    for (int j = 0; j < {NAME}_ACTION_SIZE; ++j) {
      const {real} error = action[j] - {name}_golden_actions[i * {NAME}_ACTION_SIZE + j];
      if (!({fabs}(error) <= {name}_golden_tolerances[j])) ++failures;
    }
  }
  return failures;
}

#endif
)";

class CHeader final : public Exporter {
 public:
  using Options = PrecisionOptions;

  CHeader(Options& options, const Context& /*context*/) : options_(options) {}

  std::vector<std::string> Notes(const Deployment& deployment) const override {
    return options_.NotesOn(deployment.policy);
  }

  bool Recognizes(std::string_view head) const override {
    return head.starts_with("/* A policy exported by Myna");
  }

  std::string Export(const Deployment& deployment) const override {
    const Spaces& spaces = deployment.policy.spaces();
    const std::string name = Identifier(deployment.name);
    const TypedGraph graph = options_.GraphOf(deployment.policy);
    const Precision type = graph.precision;
    const bool wide = type == Precision::kDouble;
    const Statements statements = ToStatements(graph, spaces.observation.size(), name);
    const Golden golden = GoldenPairs(deployment.policy, graph);
    const std::initializer_list<std::pair<const char*, std::string>> fields{
        {"{stack}", std::to_string(statements.stack_bytes)},
        {"{seal}", std::string(kSeal)},
        {"{real}", TypeName(type)},
        {"{bits}", wide ? "64" : "32"},
        {"{exponent}", wide ? "0x7ff0000000000000" : "0x7f800000"},
        {"{fabs}", wide ? "fabs" : "fabsf"},
        {"{name}", name},
        {"{NAME}", boost::to_upper_copy(name)},
        {"{gives}",
         spaces.action.discrete ? "the index of a choice" : "the action within its limits"},
        {"{observation_size}", std::to_string(spaces.observation.size())},
        {"{action_size}", std::to_string(spaces.action.size())},
        {"{pairs}", std::to_string(golden.actions.rows())},
        {"{columns}", CommentLines("observation", deployment.observation_names) +
                          CommentLines("action", deployment.action_names)},
        {"{golden}", ArrayOf(name + "_golden_observations", golden.observations.values(), type) +
                         ArrayOf(name + "_golden_actions", golden.actions.values(), type) +
                         ArrayOf(name + "_golden_tolerances", golden.tolerances, type)},
        {"{body}", statements.body},
        {"{constants}", statements.constants}};
    std::string text = kHeader;
    for (const auto& [field, value] : fields) boost::replace_all(text, field, value);
    return text;
  }

 private:
  Options options_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::CHeader, "c",
            "One C99 header that needs only libm and never allocates, with a self-test.")
