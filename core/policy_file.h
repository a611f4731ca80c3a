#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/certificate.h"
#include "core/config.h"
#include "core/policy.h"
#include "core/registry.h"

namespace myna {

/// The name of the policy file in a run folder.
inline constexpr const char* kPolicyFileName = "policy.safetensors";

struct SavedPolicy {
  std::unique_ptr<Policy> policy;
  /// The `seed`, `system`, `expert`, `demonstrations`, `learner` and `certificate` that it was
  /// trained with. They are only a record: loading a policy starts none of them.
  Config trained_with;
  Archive certificate_state;
  Archive expert_state;
  std::string checksum;  ///< Of its tensors, options and spaces.
};

/// Writes a file that stands alone: the policy's options, spaces, weights and normaliser.
void SavePolicy(const std::filesystem::path& file, const Policy& policy, Config trained_with,
                const Certificate* certificate = nullptr, const Expert* expert = nullptr);

/// Returns `path`, or the policy file in it if it is a run folder.
std::filesystem::path PolicyFileAt(const std::filesystem::path& path);

/// `path` is as for PolicyFileAt.
/// @throws InputError if the file is damaged, or needs a plugin that the registry lacks.
SavedPolicy LoadPolicy(const std::filesystem::path& path, const Registry& registry);

/// @throws InputError if the sizes of a policy loaded from `path` are not those of `owner`'s
/// spaces.
void RequireFit(const Policy& policy, const std::filesystem::path& path, const Spaces& spaces,
                std::string_view owner);

}  // namespace myna
