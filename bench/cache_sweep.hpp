// Uploading leaves the inputs in the last cache, where a detector's next frame would not be.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "validate/port_probe.hpp"

namespace braggbench {

// More bytes than the caches of the port's processor hold. Made once, before the children.
std::vector<std::uint8_t> cache_filler_for(const PortFacts& port);

// In the child. The session and the filler must outlive it.
class CacheSweep {
 public:
  CacheSweep(const PortSession& session, const std::vector<std::uint8_t>& filler);

  // Not without a filler, nor on a GPU whose port cannot give a buffer of that size.
  [[nodiscard]] bool is_possible() const { return !filler_.empty() && (!is_gpu_ || on_device_); }
  void evict() const;

 private:
  const std::vector<std::uint8_t>& filler_;
  bool is_gpu_;
  std::size_t threads_;
  std::optional<PortBuffer> on_device_;
};

}  // namespace braggbench
