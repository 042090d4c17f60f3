// Messages between the service and a worker, in MessagePack. Their member "body", a text that may
// be long, follows as it is.
#pragma once

#include <optional>

#include <nlohmann/json.hpp>

namespace braggbench::service {

using Json = nlohmann::json;

// False if the other end has gone.
bool send_message(int socket, Json message);
// Nothing if it has gone.
std::optional<Json> receive_message(int socket);
// Whether a message, or the end, comes in time.
bool stirs_within(int socket, double seconds);

// A byte of a name that is not UTF-8 becomes U+FFFD.
inline std::string text_of(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace braggbench::service
