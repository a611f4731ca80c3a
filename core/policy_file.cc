#include "core/policy_file.h"

#include <cmath>
#include <cstring>

#include "core/checksum.h"
#include "core/expert.h"
#include "core/formatted.h"
#include "core/safetensors.h"
#include "core/schema.h"
#include "core/toml.h"

namespace myna {
namespace {

constexpr FileFormat kFormat{.name = "myna-policy", .version = 1};

Schema SpaceSchema(Space& space) {
  Schema schema;
  schema.Add("low", space.low, "").AllowInfinite();
  schema.Add("high", space.high, "").AllowInfinite();
  schema.Add("discrete", space.discrete, "");
  return schema;
}

Config WriteSpace(Space space) { return SpaceSchema(space).Write(); }

Space ReadSpace(const Config& config) {
  Space space;
  SpaceSchema(space).Read(config, "a space");
  try {
    Space::Box(space.low, space.high);
  } catch (const std::invalid_argument& error) {
    throw config.Error(Formatted("is damaged: {}.", error.what()));
  }
  return space;
}

const Config& Entry(const Config& table, std::string_view key) {
  const Config* entry = table.Find(key);
  if (entry == nullptr) throw table.Error(Formatted("the table [{}] is missing.", key));
  return *entry;
}

template <class T>
bool AllFinite(const std::string& bytes) {
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof(T)) {
    T value;
    std::memcpy(&value, &bytes[offset], sizeof value);
    if (!std::isfinite(value)) return false;
  }
  return true;
}

std::string Size(const Space& space, std::string_view noun) {
  if (space.discrete) return Formatted("one of {} {}s", space.high[0] + 1, noun);
  return Formatted("{} {}{}", space.size(), noun, space.size() == 1 ? "" : "s");
}

std::string Sizes(const Spaces& spaces) {
  return Formatted("{} and {}", Size(spaces.observation, "observation"),
                   Size(spaces.action, "action"));
}

}  // namespace

void SavePolicy(const std::filesystem::path& file, const Policy& policy, Config trained_with,
                const Certificate* certificate, const Expert* expert) {
  Config config;
  config.Set("policy", policy.config());
  config.Set("observations", WriteSpace(policy.spaces().observation));
  config.Set("actions", WriteSpace(policy.spaces().action));
  const Archive archive;
  policy.Save(archive);
  if (certificate != nullptr) {
    trained_with.Set("certificate", certificate->config());
    certificate->Save(archive.Scope("certificate"));
  }
  if (expert != nullptr) expert->Save(archive.Scope("expert"));
  config.Set("trained_with", std::move(trained_with));
  WriteTensorFile(file, kFormat, config, archive);
}

std::filesystem::path PolicyFileAt(const std::filesystem::path& path) {
  return is_directory(path) ? path / kPolicyFileName : path;
}

SavedPolicy LoadPolicy(const std::filesystem::path& path, const Registry& registry) {
  const std::filesystem::path file = PolicyFileAt(path);
  const TensorFile saved = ReadTensorFile(file, kFormat);
  for (const auto& [name, tensor] : saved.archive.tensors()) {
    if ((tensor.type == "F32" && !AllFinite<float>(tensor.bytes)) ||
        (tensor.type == "F64" && !AllFinite<double>(tensor.bytes))) {
      throw InputError(Formatted("In {}, {} holds NaN or infinity.", file.string(), name));
    }
  }
  const Spaces spaces{.observation = ReadSpace(Entry(saved.config, "observations")),
                      .action = ReadSpace(Entry(saved.config, "actions"))};
  auto policy = registry.Make<Policy>(Entry(saved.config, "policy"), {.spaces = &spaces});
  policy->Load(saved.archive);
  Config options = saved.config;
  options.Erase("trained_with");
  return {.policy = std::move(policy),
          .trained_with = Entry(saved.config, "trained_with"),
          .certificate_state = saved.archive.Scope("certificate"),
          .expert_state = saved.archive.Scope("expert"),
          .checksum = Checksum().Add(saved.checksum).Add(ToToml(options)).text()};
}

void RequireFit(const Policy& policy, const std::filesystem::path& path, const Spaces& spaces,
                std::string_view owner) {
  if (Sizes(policy.spaces()) == Sizes(spaces)) return;
  throw InputError(
      Formatted("The policy in {} has {}, but {} has {}. Use it with a system of the sizes it "
                "was trained on.",
                path.string(), Sizes(policy.spaces()), owner, Sizes(spaces)));
}

}  // namespace myna
