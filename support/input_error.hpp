// Refusing bad input, with a message that names the cause.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "support/errors.hpp"

namespace braggbench {

template <class... Arguments>
[[noreturn]] void reject(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw InputError(fmt::format(message, std::forward<Arguments>(arguments)...));
}

// "; did you mean X?" for the closest known word, or nothing if none is close.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

}  // namespace braggbench
