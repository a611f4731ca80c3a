#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "apps/python/conversions.h"
#include "apps/runner/run_folder.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/parallel.h"
#include "core/policy_file.h"

namespace myna {
namespace {

bool IsPolicyFile(const std::filesystem::path& path) try {
  LoadPolicy(path, Plugins());
  return true;
} catch (const InputError&) {
  return false;
}

struct Predictor {
  std::unique_ptr<Policy> policy;
  std::string file{};  // Its bytes, which also hold what it was trained with.
  int64_t draws = 0;

  static Predictor Load(const std::filesystem::path& path) {
    return {.policy = LoadPolicy(path, Plugins()).policy, .file = ReadFile(PolicyFileAt(path), -1)};
  }

  void Save(const std::filesystem::path& path, bool force) const {
    // A run's own policy is part of its result.
    const bool of_run =
        path.filename() == kPolicyFileName && exists(path.parent_path() / kConfigFileName);
    try {
      RequireReplaceable(path, force, [&](std::string_view bytes) {
        return bytes == file || (!of_run && IsPolicyFile(path));
      });
    } catch (const InputError& error) {
      throw InputError(
          boost::replace_last_copy(std::string(error.what()), "add --force", "pass force=True"));
    }
    if (file.empty()) {
      SavePolicy(path, *policy, {});
    } else {
      ReplaceFile(path, file);
    }
  }

  void Act(MatrixView observations, int64_t first_draw, MatrixSpan actions) const {
    if (first_draw < 0) {
      policy->Act(observations, actions);
      return;
    }
    policy->Sample(
        observations, [&](int row) { return Random(0, "predict").For(first_draw + row); }, actions);
  }

  nb::tuple Predict(nb::handle observation, nb::handle /*state*/, nb::handle /*episode_start*/,
                    bool deterministic) {
    constexpr Eigen::Index kChunk = 512;
    const Doubles given = ToDoubles(observation);
    const Spaces& spaces = policy->spaces();
    // An observation of several axes is laid flat.
    const size_t size = spaces.observation.size();
    const bool batch = given.ndim() > 1 && given.size() == given.shape(0) * size;
    if (!batch && given.size() != size)
      throw InputError(Formatted("The observation must have the shape ({0},) or (N, {0}).", size));
    const MatrixView rows(given.data(), static_cast<Eigen::Index>(given.size() / size),
                          spaces.observation.size());
    if (!rows.allFinite()) throw InputError("The observation holds NaN or infinity.");

    Table<> actions(rows.rows(), spaces.action.size());
    const int64_t first_draw = std::exchange(draws, draws + (deterministic ? 0 : rows.rows()));
    {
      std::optional<nb::gil_scoped_release> release;
      if (rows.rows() > kChunk) release.emplace();
      ParallelFor(static_cast<int>((rows.rows() + kChunk - 1) / kChunk), [&](int chunk) {
        const Eigen::Index first = chunk * kChunk;
        const Eigen::Index count = std::min(kChunk, rows.rows() - first);
        Act(rows.middleRows(first, count), deterministic ? -1 : first_draw + first,
            actions.span().middleRows(first, count));
      });
    }
    if (!actions.view().allFinite())
      throw InputError("The observation is too large for the policy's arithmetic.");
    std::vector<size_t> shape(batch ? 1 : 0, rows.rows());
    if (spaces.action.discrete)
      return nb::make_tuple(ToArray<int64_t>(Table<int64_t>(actions.view()).values(), shape),
                            nb::none());
    shape.resize(batch ? 2 : 1, spaces.action.size());
    return nb::make_tuple(ToArray<double>(actions.values(), shape), nb::none());
  }
};

}  // namespace

void BindPolicy(nb::module_& module) {
  using nb::literals::operator""_a;
  nb::class_<Predictor>(module, "Policy", "A saved policy.")
      .def_static("load", &Predictor::Load, "path"_a, "Reads a policy file, or a run folder's.")
      .def("save", &Predictor::Save, "path"_a, nb::kw_only(), "force"_a = false,
           "Writes a policy file. It takes `force` to replace a run's, or any other kind of file.")
      .def("predict", &Predictor::Predict, "observation"_a, "state"_a = nb::none(),
           "episode_start"_a = nb::none(), "deterministic"_a = true,
           "Returns (actions, None) for one observation, or for a row of each.")
      .def_prop_ro("observation_size",
                   [](const Predictor& self) { return self.policy->spaces().observation.size(); })
      .def_prop_ro("action_size",
                   [](const Predictor& self) { return self.policy->spaces().action.size(); });

  module.def("assemble", [](nb::handle options, int inputs, int choices, std::vector<double> low,
                            std::vector<double> high, const std::vector<float>& parameters,
                            const std::vector<double>& mean, const std::vector<double>& scale) {
    const Spaces spaces{.observation = Space::Unbounded(inputs),
                        .action = choices > 0 ? Space::Discrete(choices)
                                              : Space::Box(std::move(low), std::move(high))};
    Archive state;
    state.Put("parameters", parameters);
    state.Put("mean", mean);
    state.Put("scale", scale);
    Predictor predictor{.policy = Plugins().Make<Policy>(ToConfig(options), {.spaces = &spaces})};
    predictor.policy->Load(state);
    return predictor;
  });
}

}  // namespace myna
