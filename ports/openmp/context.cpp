#include "ports/openmp/context.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

#include <omp.h>

#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::openmp {
namespace {

constexpr std::array<std::string_view, 3> kInstructionSetNames{"generic", "avx2", "avx512"};

InstructionSet widest_supported() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512bw")) {
    return InstructionSet::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return InstructionSet::avx2;
#endif
  return InstructionSet::generic;
}

// BRAGGBENCH_SIMD sets a ceiling, for comparing instruction sets on one machine.
InstructionSet chosen_instruction_set() {
  const char* ceiling = std::getenv("BRAGGBENCH_SIMD");
  if (ceiling == nullptr || *ceiling == '\0') return widest_supported();
  const auto* found = std::find(kInstructionSetNames.begin(), kInstructionSetNames.end(), ceiling);
  if (found == kInstructionSetNames.end()) {
    throw Refusal(BB_UNAVAILABLE,
                  std::string("BRAGGBENCH_SIMD is '") + ceiling + "', not generic, avx2 or avx512");
  }
  return std::min(widest_supported(),
                  static_cast<InstructionSet>(found - kInstructionSetNames.begin()));
}

}  // namespace

Context::Context(const bb_options& options, bb_device& device)
    : threads_(options.threads > 0 ? options.threads : omp_get_max_threads()),
      instruction_set_(chosen_instruction_set()) {
  constexpr std::array<std::string_view, 5> kBindings{"none", "true", "primary", "close", "spread"};
  device.threads = threads_;
  std::string details(kInstructionSetNames.at(static_cast<std::size_t>(instruction_set_)));
  set_text(device.details,
           details.append(", thread binding ").append(kBindings.at(omp_get_proc_bind())));
}

// All threads clear it, so that a run has no serial step as long as its tables.
std::unique_ptr<bb_buffer> Context::allocate(std::size_t size_bytes) {
  constexpr std::size_t kPartBytes = std::size_t{1} << 16U;
  auto buffer = std::make_unique<HostBuffer>(size_bytes);
  std::byte* const bytes = buffer->data();
#pragma omp parallel for schedule(static) num_threads(threads_) if (size_bytes > 2 * kPartBytes)
  for (std::size_t first = 0; first < size_bytes; first += kPartBytes)
    std::memset(bytes + first, 0, std::min(kPartBytes, size_bytes - first));
  return buffer;
}

}  // namespace braggbench::ports::openmp
