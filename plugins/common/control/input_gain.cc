#include "plugins/common/control/input_gain.h"

namespace myna {

InputGain::InputGain(const Context& context, std::string_view remedy)
    : dynamics_(context.Require<const ControlAffine>(context.RequireSystem(), remedy)),
      state_(context.system->Bind("state", context)),
      actions_(context.system->spaces().action.size()),
      diagonal_(dynamics_.diagonal_gain()) {}

void InputGain::Write(VectorView state, double* gain) const {
  dynamics_.Gain(state_(state), {gain, size() / actions_, actions_});
}

}  // namespace myna
