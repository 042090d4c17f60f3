// Bad input, which the program reports with exit status 2.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

namespace braggbench {

struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A case names a data file that this machine does not have.
struct MissingData : InputError {
  using InputError::InputError;
};

template <class... Arguments>
[[noreturn]] void reject(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw InputError(fmt::format(message, std::forward<Arguments>(arguments)...));
}

// "; did you mean X?" for the closest known word, or nothing if none is close.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

}  // namespace braggbench
