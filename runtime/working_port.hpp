// The one port that a working command, such as `simulate`, runs in its own process.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/port_library.hpp"
#include "runtime/port_session.hpp"

namespace braggbench {

// Those that `request` names, or for an empty one ours, fastest first. Others' ports are used only
// when named: they may not have been validated.
std::vector<PortFile> candidate_ports(const std::string& request);

class WorkingPort {
 public:
  // `request` is NAME_OR_PATH[:VARIANT], or empty for the fastest available port. It must offer
  // `kernel`. Throws a PortError if none is available.
  WorkingPort(const std::string& request, std::string_view kernel, DeviceChoice device);

  [[nodiscard]] const PortSession& session() const { return *session_; }
  // Throws unless the port has the kernel, and in the variant that was asked for.
  void require(std::string_view kernel) const;

  // The variant asked for; for a kernel without it `tuned`, or else the most precise. May be null.
  [[nodiscard]] const bb_variant* variant_for(std::string_view kernel) const;
  // Null if the port lacks that variant, or if the request names one of the kernel's.
  [[nodiscard]] const bb_variant* unless_named(std::string_view kernel,
                                               std::string_view variant) const;
  // PORT:VARIANT, of a kernel that the port has.
  [[nodiscard]] std::string name_for(std::string_view kernel) const;

 private:
  std::string variant_name_;
  std::unique_ptr<PortLibrary> library_;
  std::unique_ptr<PortSession> session_;
};

}  // namespace braggbench
