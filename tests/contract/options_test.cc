#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

TEST_CASE("every plugin explains itself and each option, and its defaults are within their limits" *
          Cure("End the summary and each option's help with a full stop, and keep each default "
               "within its limits.")) {
  for (const Kind kind : Kinds()) {
    for (const std::string& spec : OnlySubject() ? Every(kind) : Plugins().Names(kind)) {
      const std::string name = spec.substr(0, spec.find(';'));
      CAPTURE(name);
      const Description plugin = Plugins().Describe(kind, name);
      CHECK(plugin.summary.ends_with('.'));
      for (const Option& option : plugin.schema.options()) CHECK(option.help().ends_with('.'));
      CHECK_NOTHROW(plugin.schema.Read(plugin.schema.Write(), plugin.label));
    }
  }
}

}  // namespace
}  // namespace myna::testing
