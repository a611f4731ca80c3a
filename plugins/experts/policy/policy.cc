#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "core/checksum.h"
#include "core/expert.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "core/policy_file.h"

namespace myna {
namespace {

class SavedExpert final : public Expert {
 public:
  struct Options {
    std::optional<std::filesystem::path> path;
    std::optional<std::string> checksum;

    void Declare(Schema& schema) {
      schema.Add("path", path, "A policy file, or a run folder that holds one.");
      schema.Add("checksum", checksum,
                 "Refuse the file unless it has this checksum. A run records it.");
    }
  };

  SavedExpert(Options& options, const Context& context) {
    if (!options.path)
      throw MismatchError(Formatted("{} needs expert.path, the policy to play.", context.label));
    SavedPolicy saved = LoadPolicy(*options.path, *context.registry);
    const System& system = context.RequireSystem();
    RequireFit(*saved.policy, *options.path, system.spaces(), system.label());
    PinChecksum(options.checksum, "expert.checksum", saved.checksum, options.path->string());
    policy_ = std::move(saved.policy);
  }

  std::unique_ptr<Labeler> Start(int /*slots*/) const override {
    return std::make_unique<PolicyLabeler>(*policy_);
  }

 private:
  std::unique_ptr<Policy> policy_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::SavedExpert, "policy", "Plays a saved policy's most likely action.")
