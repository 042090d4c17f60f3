#include "ports/common/gpu/context.hpp"

#include <algorithm>

#include "ports/common/gpu/function_name.hpp"
#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::gpu {

void Context::note(const Launched& launch) {
  const auto is_same = [&](const Launched& earlier) { return earlier.kernel == launch.kernel; };
  if (std::none_of(launched_.begin(), launched_.end(), is_same)) launched_.push_back(launch);
}

std::vector<bb_function> Context::launched_functions() {
  std::vector<bb_function> functions;
  for (const Launched& launch : launched_) {
    const Resources resources = resources_of(launch.kernel, static_cast<int>(launch.block_threads));
    bb_function& function = functions.emplace_back();
    function.struct_size = sizeof function;
    set_text(function.name, short_function_name(launch.named->name()));
    function.registers = static_cast<std::uint32_t>(resources.registers);
    function.local_bytes = static_cast<std::uint32_t>(resources.local_bytes);
    function.shared_bytes = static_cast<std::uint32_t>(resources.shared_bytes);
    function.block_threads = launch.block_threads;
    function.occupancy = static_cast<double>(resources.resident_blocks) * launch.block_threads /
                         shape().multiprocessor_threads;
  }
  return functions;
}

}  // namespace braggbench::ports::gpu
