#include <format>
#include <optional>

#include "core/plugin.h"
#include "core/safetensors.h"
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
    Archive archive;
    archive.PutText("model", bytes);
    const std::string found = Checksum(archive.tensors());
    if (options.checksum.value_or(found) != found && options.checksum != "any") {
      throw InputError(
          std::format("system.checksum is \"{}\", but {} or MuJoCo has changed, and it is now "
                      "\"{}\". Set that, or \"any\", to use it.",
                      *options.checksum, options.path->string(), found));
    }
    options.checksum = found;
  }

 private:
  static std::filesystem::path PathOf(const Options& options, const Context& context) {
    if (!options.path)
      throw MismatchError(
          std::format("{} needs system.path, the model's MJCF file.", context.label));
    if (!is_regular_file(*options.path))
      throw InputError(
          std::format("system.path is {}, which is not a file.", options.path->string()));
    return *options.path;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Mujoco, "mujoco",
            "Your own robot: an MJCF model, and a task that the experiment file describes.")
