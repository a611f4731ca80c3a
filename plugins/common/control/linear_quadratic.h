#pragma once

#include <string_view>

#include "core/expert.h"
#include "core/schema.h"
#include "plugins/common/control/linear_algebra.h"

namespace myna {
inline namespace v1 {

/// The capability of a system whose field "state" obeys x' = A x + B u, at a cost of xᵀQx + uᵀRu.
class LinearQuadratic {
 public:
  static constexpr std::string_view kDescription = "linear dynamics x' = A x + B u";

  virtual ~LinearQuadratic() = default;
  virtual MatrixView a() const = 0;
  virtual MatrixView b() const = 0;
  virtual MatrixView q() const = 0;
  virtual MatrixView r() const = 0;
};

/// The capability of an expert that is a linear-quadratic regulator near the origin.
class RiccatiExpert {
 public:
  static constexpr std::string_view kDescription = "a Riccati solution";

  struct Options {
    double nu = 1;

    void Declare(Schema& schema) {
      schema
          .Add("nu", nu,
               "Minimise the sum of nu x'Qx + u'Ru. A smaller nu is gentler, and nearer to "
               "instability.")
          .Above(0);
    }
  };

  virtual ~RiccatiExpert() = default;

  const Regulator& regulator() const { return regulator_; }

 protected:
  RiccatiExpert(const Options& options, const Context& context)
      : plant_(context.Require<const LinearQuadratic>(context.RequireSystem(),
                                                      "Choose the system \"linear\".")),
        state_(context.system->Bind("state", context)),
        regulator_(SolveRiccati(plant_.a(), plant_.b(), Table<>(options.nu * plant_.q()).view(),
                                plant_.r())) {}

  const LinearQuadratic& plant() const { return plant_; }
  /// Picks x out of a row of fields.
  const Columns& state() const { return state_; }

 private:
  const LinearQuadratic& plant_;
  Columns state_;
  Regulator regulator_;
};

}  // namespace v1
}  // namespace myna
