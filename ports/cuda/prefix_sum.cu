#include <cub/device/device_scan.cuh>

#include "ports/cuda/prefix_sum.hpp"

namespace braggbench::ports::cuda {

void sum_prefixes(Context& context, std::uint64_t* values, std::uint64_t count) {
  std::size_t room_bytes = 0;
  const auto scan = [&](void* room) {
    check(cub::DeviceScan::ExclusiveSum(room, room_bytes, values, values, count, context.stream()),
          "summing prefixes");
  };
  scan(nullptr);  // only asks for the size
  scan(context.allocate(room_bytes)->data());
}

}  // namespace braggbench::ports::cuda
