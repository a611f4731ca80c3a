#pragma once

#include <string_view>

namespace myna {

/// Returns the bytes that this process may use: the least of the machine's memory, its control
/// group's limit and its own address-space limit.
double MemoryLimit();

/// Call this before allocating something whose size the user chose. `cause` names the options.
/// @throws InputError if `bytes` cannot fit.
void RequireMemory(double bytes, std::string_view cause);

}  // namespace myna
