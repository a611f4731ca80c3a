#include <optional>

#include "core/checksum.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/mujoco/robot.h"

namespace myna {
namespace {

class Mujoco final : public Robot {
 public:
  struct Options : TaskDescription {
    std::optional<std::filesystem::path> path;
    std::optional<std::string> checksum;

    void Declare(Schema& schema) {
      schema.Add("path", path, "The model's MJCF file.");
      TaskDescription::Declare(schema);
      schema.Add("checksum", checksum,
                 "Refuse the model unless it compiles to this CRC-32. A run records it.");
    }
  };

  Mujoco(Options& options, const Context& context) : Robot("", PathOf(options, context), options) {
    // Of the compiled model, so that it covers included files and meshes.
    std::string bytes(mj_sizeModel(&model()), '\0');
    mj_saveModel(&model(), nullptr, bytes.data(), static_cast<int>(bytes.size()));
    PinChecksum(options.checksum, "system.checksum", Checksum().Add(bytes).text(),
                options.path->string() + " or MuJoCo");
  }

 private:
  static std::filesystem::path PathOf(const Options& options, const Context& context) {
    if (!options.path)
      throw MismatchError(Formatted("{} needs system.path, the model's MJCF file.", context.label));
    if (!is_regular_file(*options.path))
      throw InputError(
          Formatted("system.path is {}, which is not a file.", options.path->string()));
    return *options.path;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Mujoco, "mujoco",
            "Your own robot: an MJCF model, and a task that the experiment file describes.")
