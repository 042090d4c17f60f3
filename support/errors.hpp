// The exceptions that a user can cause.
#pragma once

#include <stdexcept>

namespace braggbench {

// Bad input, which the program reports with exit status 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A case names a data file that this machine does not have.
struct MissingData : InputError {
  using InputError::InputError;
};

}  // namespace braggbench
