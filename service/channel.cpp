#include "service/channel.hpp"

#include <cerrno>

#include <poll.h>
#include <sys/socket.h>

namespace braggbench::service {
namespace {

template <class Transfer>
bool transfer_all(char* bytes, std::size_t count, const Transfer& transfer) {
  while (count > 0) {
    const ssize_t done = transfer(bytes, count);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    bytes += done;
    count -= done;
  }
  return true;
}

// After their number.
bool send_bytes(int socket, std::string bytes) {
  const auto give = [&](const char* from, std::size_t count) {
    return send(socket, from, count, MSG_NOSIGNAL);
  };
  std::uint64_t length = bytes.size();
  return transfer_all(reinterpret_cast<char*>(&length), sizeof length, give) &&
         transfer_all(bytes.data(), length, give);
}

bool receive_bytes(int socket, std::string& bytes) {
  const auto take = [&](char* to, std::size_t count) { return recv(socket, to, count, 0); };
  std::uint64_t length = 0;
  if (!transfer_all(reinterpret_cast<char*>(&length), sizeof length, take)) return false;
  bytes.resize(length);
  return transfer_all(bytes.data(), length, take);
}

}  // namespace

bool send_message(int socket, Json message) {
  std::string body;
  if (message.contains("body")) body.swap(message["body"].get_ref<std::string&>());
  std::string packed;
  Json::to_msgpack(message, packed);
  return send_bytes(socket, std::move(packed)) && send_bytes(socket, std::move(body));
}

std::optional<Json> receive_message(int socket) {
  std::string packed;
  std::string body;
  if (!receive_bytes(socket, packed) || !receive_bytes(socket, body)) return {};
  Json message = Json::from_msgpack(packed);
  if (message.contains("body")) message["body"] = std::move(body);
  return message;
}

bool stirs_within(int socket, double seconds) {
  pollfd watched{socket, POLLIN, 0};
  return poll(&watched, 1, static_cast<int>(1000 * seconds)) != 0;
}

}  // namespace braggbench::service
