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
    std::optional<std::string> former_checksum;

    void Declare(Schema& schema) {
      schema.Add("path", path, "The model's MJCF file.");
      TaskDescription::Declare(schema);
      schema.Add("checksum", checksum,
                 "Refuse the model unless it compiles to this CRC-32. A run records it.");
      schema.Add("former_checksum", former_checksum,
                 "What earlier versions recorded for a model with files of its own. Myna sets it, "
                 "to know their runs.");
    }
  };

  Mujoco(Options& options, const Context& context) : Robot("", PathOf(options, context), options) {
    std::string found = ChecksumOf(model(), /*paths=*/true);
    options.former_checksum.reset();
    const std::string_view paths(model().paths, model().npaths);
    if (paths.find_first_not_of('\0') != std::string_view::npos) {
      options.former_checksum = found;
      if (options.checksum != found) found = ChecksumOf(model(), /*paths=*/false);
    }
    PinChecksum(options.checksum, "system.checksum", found, options.path->string() + " or MuJoCo");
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
