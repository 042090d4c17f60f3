// A request that ends with an HTTP status other than 200.
#pragma once

#include <stdexcept>
#include <string>

namespace braggbench::service {

enum HttpStatus {
  kOk = 200,
  kBadRequest = 400,
  kUnauthorised = 401,
  kForbidden = 403,
  kNotFound = 404,
  kWrongMethod = 405,
  kTooSlow = 408,
  kTooLarge = 413,
  kWrongMediaType = 415,
  kUnreadable = 422,
  kFailed = 500,
  kBusy = 503,
  kTimedOut = 504,
};

struct Refusal : std::runtime_error {
  Refusal(int http_status, const std::string& reason)
      : std::runtime_error(reason), status(http_status) {}

  int status;
};

}  // namespace braggbench::service
