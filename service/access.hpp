// Where the service listens, and whom it answers.
#pragma once

#include <set>

#include "service/service.hpp"

namespace braggbench::service {

struct Address {
  std::string host;
  int port = 0;  // 0 for any that is free
};

// From [HOST:]PORT, with brackets round an address of IPv6.
Address address_in(const std::string& text);
bool is_on_loopback(int bound_socket);

// 128 random bits.
std::string random_name();

// What a request says of itself. A header that it lacks is empty.
struct Caller {
  std::string host;
  std::string origin;
  std::string fetch_site;
  std::string token;
};

class Access {
 public:
  Access(const ServiceOptions& options, bool is_on_loopback);

  // Empty if none is demanded.
  [[nodiscard]] const std::string& token() const { return token_; }
  // Throws a Refusal.
  void admit(const Caller& caller) const;

 private:
  std::string token_;
  std::set<std::string> host_names_;
};

}  // namespace braggbench::service
