#include "service/access.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <random>

#include <arpa/inet.h>
#include <unistd.h>

#include "service/parameters.hpp"
#include "service/refusal.hpp"
#include "support/input_error.hpp"

namespace braggbench::service {
namespace {

// Without any port or brackets, and in lower case.
std::string host_name_in(std::string host) {
  for (char& letter : host)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                               : host.substr(0, host.find(':'));
}

bool is_numeric_address(const std::string& name) {
  in6_addr address{};
  return inet_pton(AF_INET, name.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

// Its time does not tell how much of a guess was right.
bool is_same_secret(const std::string& secret, const std::string& guess) {
  unsigned differences = secret.size() == guess.size() ? 0 : 1;
  for (std::size_t n = 0; n < guess.size(); ++n)
    differences |= static_cast<unsigned char>(guess[n] ^ secret[n % secret.size()]);
  return differences == 0;
}

}  // namespace

Address address_in(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  const auto port = static_cast<int>(whole_in("--listen's port", text.substr(colon + 1), 0, 65535));
  if (colon == std::string::npos) return {"127.0.0.1", port};
  const std::string host = host_name_in(text);
  if (host.empty()) reject("--listen needs a host before the colon, such as 0.0.0.0 or [::]");
  return {host, port};
}

bool is_on_loopback(int bound_socket) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  if (getsockname(bound_socket, reinterpret_cast<sockaddr*>(&address), &size) != 0) return false;
  if (address.ss_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<sockaddr_in6*>(&address)->sin6_addr);
  return ntohl(reinterpret_cast<sockaddr_in*>(&address)->sin_addr.s_addr) >> 24U == IN_LOOPBACKNET;
}

std::string random_name() {
  std::random_device draw;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", draw(), draw(), draw(), draw());
}

Access::Access(const ServiceOptions& options, bool is_on_loopback) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  if (!options.token.empty() &&
      (options.token.size() < 8 || !std::ranges::all_of(options.token, is_plain)))
    reject("BRAGGBENCH_TOKEN must be 8 or more letters, digits, - and _");
  if (!options.wants_no_token)
    token_ = options.token.empty() && !is_on_loopback ? random_name() : options.token;

  std::array<char, HOST_NAME_MAX + 1> own{};
  gethostname(own.data(), HOST_NAME_MAX);
  host_names_ = {"", "localhost", host_name_in(own.data()), address_in(options.listen).host};
  for (const std::string& name : options.host_names) host_names_.insert(host_name_in(name));
}

void Access::admit(const Caller& caller) const {
  const bool is_from_other_page =
      (!caller.origin.empty() && !caller.origin.ends_with("://" + caller.host)) ||
      caller.fetch_site == "cross-site" || caller.fetch_site == "same-site";
  if (is_from_other_page)
    throw Refusal(kForbidden, "pages from other sites may not use this service");
  if (!token_.empty()) {
    if (is_same_secret(token_, caller.token)) return;
    throw Refusal(kUnauthorised, "this service needs its token, which it printed when it started");
  }
  // A site can make its own name lead here, and a browser then takes the service for a part of it.
  const std::string name = host_name_in(caller.host);
  if (!host_names_.contains(name) && !is_numeric_address(name))
    throw Refusal(
        kForbidden,
        fmt::format("to answer as '{0:.100}', the service needs --allow-host {0:.100}", name));
}

}  // namespace braggbench::service
