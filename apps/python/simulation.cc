#include <nanobind/stl/vector.h>
#include <utility>

#include "apps/python/conversions.h"
#include "core/formatted.h"
#include "core/system.h"

namespace myna {
namespace {

// One episode at a time of a system.
class Simulation {
 public:
  explicit Simulation(nb::handle options)
      : system_(Plugins().Make<System>(ToConfig(options), {})), batch_(system_->Start(1)) {}

  const Spaces& spaces() const { return system_->spaces(); }

  nb::object Reset(int64_t seed) {
    batch_->Reset(0, Random(seed, "episode"));
    return Observation();
  }

  nb::tuple Step(nb::handle action) {
    if (!batch_->running(0))
      throw std::runtime_error("The episode has ended, or has not begun. Call reset.");
    const Doubles given = ToDoubles(action);
    const Space& space = spaces().action;
    if (std::cmp_not_equal(given.size(), space.size()))
      throw InputError(Formatted("The action has {} numbers, but the system takes {}.",
                                 given.size(), space.size()));
    Table<> row(MatrixView(given.data(), 1, space.size()));
    space.Clip(row.span());
    if (space.discrete && *given.data() != std::round(row[0][0]))
      throw InputError(Formatted("The action is {}, but must be a whole number from 0 to {}.",
                                 *given.data(), space.high[0]));
    batch_->Step(row.view());
    if (batch_->ending(0) == Ending::kDiverged) throw std::overflow_error("The episode diverged.");
    return nb::make_tuple(Observation(), batch_->reward(0),
                          batch_->ending(0) == Ending::kTerminated,
                          batch_->ending(0) == Ending::kTruncated);
  }

 private:
  nb::object Observation() const {
    const size_t size = spaces().observation.size();
    return ToArray<double>({batch_->observations().data(), size}, {size});
  }

  std::unique_ptr<System> system_;
  std::unique_ptr<Batch> batch_;
};

}  // namespace

void BindSimulation(nb::module_& module) {
  nb::class_<Space>(module, "Space")
      .def_ro("low", &Space::low)
      .def_ro("high", &Space::high)
      .def_ro("discrete", &Space::discrete);
  nb::class_<Simulation>(module, "Simulation")
      .def(nb::init<nb::handle>())
      .def("reset", &Simulation::Reset)
      .def("step", &Simulation::Step)
      .def_prop_ro("observations", [](const Simulation& self) { return self.spaces().observation; })
      .def_prop_ro("actions", [](const Simulation& self) { return self.spaces().action; });
}

}  // namespace myna
