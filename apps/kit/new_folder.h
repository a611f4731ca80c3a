#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace myna {

/// Contents, by relative path.
using Files = std::map<std::filesystem::path, std::string>;

/// @throws InputError, having written nothing, if the folder already holds anything.
void WriteNewFolder(const std::filesystem::path& folder, const Files& files);

}  // namespace myna
