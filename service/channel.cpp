#include "service/channel.hpp"

#include <cerrno>
#include <cstring>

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

}  // namespace

bool send_message(int socket, const Json& message) {
  std::uint64_t length = 0;
  std::string bytes(sizeof length, '\0');
  Json::to_msgpack(message, bytes);
  length = bytes.size() - sizeof length;
  std::memcpy(bytes.data(), &length, sizeof length);
  return transfer_all(bytes.data(), bytes.size(), [&](const char* from, std::size_t count) {
    return send(socket, from, count, MSG_NOSIGNAL);
  });
}

std::optional<Json> receive_message(int socket) {
  const auto take = [&](char* to, std::size_t count) { return recv(socket, to, count, 0); };
  std::uint64_t length = 0;
  if (!transfer_all(reinterpret_cast<char*>(&length), sizeof length, take)) return {};
  std::string bytes(length, '\0');
  if (!transfer_all(bytes.data(), length, take)) return {};
  return Json::from_msgpack(bytes);
}

bool stirs_within(int socket, double seconds) {
  pollfd watched{socket, POLLIN, 0};
  return poll(&watched, 1, static_cast<int>(1000 * seconds)) != 0;
}

}  // namespace braggbench::service
