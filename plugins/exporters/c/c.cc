#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cctype>

#include "core/exporter.h"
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
  Table<float> observations;
  Table<float> actions;
  std::vector<float> tolerances;
};

// Observations are drawn as the normaliser saw them. Those whose choice is the least clear are left
// out, so that no rounding can change it.
Golden GoldenPairs(const Policy& policy, const Graph& graph) {
  constexpr int kPairs = 16;
  const Spaces& spaces = policy.spaces();
  const auto* normalizer = std::get_if<Graph::Rescale>(&graph.nodes.front());
  Random random(0, "golden");
  Table<float> x(spaces.action.discrete ? 4 * kPairs : kPairs, spaces.observation.size());
  for (int i = 0; i < x.rows(); ++i) {
    for (int j = 0; j < x.columns(); ++j) {
      const auto z = static_cast<float>(random.Normal());
      x[i][j] = normalizer != nullptr
                    ? static_cast<float>(normalizer->shift[j] + (z / normalizer->scale[j]))
                    : z;
    }
  }
  const Table<float> outputs = policy.EvaluateFloats(x.view());
  std::vector<std::pair<float, int>> margins;
  for (int i = 0; i < x.rows(); ++i) {
    std::vector<float> logits(outputs[i].begin(), outputs[i].end());
    std::ranges::sort(logits, std::greater());
    margins.emplace_back(spaces.action.discrete && logits.size() > 1 ? logits[1] - logits[0] : 0,
                         i);
  }
  std::ranges::sort(margins);

  Golden golden{.observations = {0, x.columns()}, .actions = {}, .tolerances = {}};
  for (int k = 0; k < kPairs; ++k)
    golden.observations.Append(
        std::as_const(x)[margins[spaces.action.discrete ? 3 * k : k].second]);
  Table<> actions(kPairs, spaces.action.size());
  policy.Act(Table<>(golden.observations.view()).view(), actions.span());
  golden.actions = Table<float>(actions.view());
  for (int j = 0; j < actions.columns(); ++j)
    golden.tolerances.push_back(
        spaces.action.discrete ? 0 : 1e-5F * outputs.view().col(j).cwiseAbs().maxCoeff());
  return golden;
}

constexpr const char* kHeader =
    R"(/* A policy exported by Myna. It is C99, needs only libm, and is thread-safe.
 * It never allocates, and takes {stack} bytes of stack for its arrays.
 *
 * {name}_act takes the observation in its own units, and gives {gives}.
{columns} */
#ifndef {NAME}_H_
#define {NAME}_H_

#include <math.h>

#define {NAME}_OBSERVATION_SIZE {observation_size}
#define {NAME}_ACTION_SIZE {action_size}

{constants}
static inline void {name}_act(const float *observation, float *action) {
{body}}

{golden}
/* Returns 0 if this build gives the actions that Myna did, and otherwise the number that differ. */
static inline int {name}_self_test(void) {
  int failures = 0;
  for (int i = 0; i < {pairs}; ++i) {
    float action[{NAME}_ACTION_SIZE];
    {name}_act(&{name}_golden_observations[i * {NAME}_OBSERVATION_SIZE], action);
    for (int j = 0; j < {NAME}_ACTION_SIZE; ++j) {
      const float error = action[j] - {name}_golden_actions[i * {NAME}_ACTION_SIZE + j];
      if (!(fabsf(error) <= {name}_golden_tolerances[j])) ++failures;
    }
  }
  return failures;
}

#endif
)";

class CHeader final : public Exporter {
 public:
  using Options = NoOptions;

  CHeader(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(std::string_view head) const override {
    return head.starts_with("/* A policy exported by Myna");
  }

  std::string Export(const Deployment& deployment) const override {
    const Spaces& spaces = deployment.policy.spaces();
    const std::string name = Identifier(deployment.name);
    const Graph graph = deployment.policy.ToGraph();
    const Statements statements = ToStatements(graph, spaces.observation.size(), name);
    const Golden golden = GoldenPairs(deployment.policy, graph);
    const std::initializer_list<std::pair<const char*, std::string>> fields{
        {"{stack}", std::to_string(sizeof(float) * statements.stack_floats)},
        {"{name}", name},
        {"{NAME}", boost::to_upper_copy(name)},
        {"{gives}",
         spaces.action.discrete ? "the index of a choice" : "the action within its limits"},
        {"{observation_size}", std::to_string(spaces.observation.size())},
        {"{action_size}", std::to_string(spaces.action.size())},
        {"{pairs}", std::to_string(golden.actions.rows())},
        {"{columns}", CommentLines("observation", deployment.observation_names) +
                          CommentLines("action", deployment.action_names)},
        {"{golden}", ArrayOf(name + "_golden_observations", golden.observations.values()) +
                         ArrayOf(name + "_golden_actions", golden.actions.values()) +
                         ArrayOf(name + "_golden_tolerances", golden.tolerances)},
        {"{body}", statements.body},
        {"{constants}", statements.constants}};
    std::string text = kHeader;
    for (const auto& [field, value] : fields) boost::replace_all(text, field, value);
    return text;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::CHeader, "c",
            "One C99 header that needs only libm and never allocates, with a self-test.")
