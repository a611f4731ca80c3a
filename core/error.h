#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace myna {

/// The user's input cannot be used. The message names the key or file, what was expected and what
/// was found. The program exits with status 2 on this error, and 1 on any other.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Two components, each valid alone, do not fit together.
class MismatchError : public InputError {
 public:
  using InputError::InputError;
};

/// Returns a sentence for an error message: `Did you mean "alpha"?` if a valid name is near the
/// given one, and otherwise one that lists the valid names.
std::string Suggest(std::string_view given, std::span<const std::string> valid);

}  // namespace myna
