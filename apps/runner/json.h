#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/config.h"
#include "core/learner.h"

namespace myna {

using Json = nlohmann::ordered_json;

/// JSON has no infinity, so it becomes "inf" or "-inf". NaN, a figure that does not exist, becomes
/// null.
Json Number(double value);
/// The inverse of Number.
double NumberOf(const Json& json);

Json ToJson(const Config& config);
Json ToJson(const Figures& figures);

/// @throws InputError if the file cannot be read, and Json::exception if it is not JSON.
Json ReadJson(const std::filesystem::path& file);

/// Writes JSON on one line, or indented, and ends it with a newline.
std::string Dump(const Json& json, bool indented);

}  // namespace myna
