// The port in the file $SLOWED_PORT, with $SLOWED_PERCENT more work in each run: a regression of
// known size, under the same name.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <utility>

#include <dlfcn.h>

#include "model/port.h"

namespace {

constexpr std::size_t kMostVariants = 64;

const bb_port* inner = nullptr;
bb_context* open_context = nullptr;
double extra_share = 0;

// On a CPU this thread's own time, so that the extra work competes for a core as the rest does.
double now_seconds() {
  timespec now{};
  clock_gettime(inner->processor == BB_GPU ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

bb_status open_inner(const bb_options* options, bb_context** context, bb_device* device,
                     bb_text* reason) {
  const bb_status status = inner->open(options, context, device, reason);
  open_context = *context;
  return status;
}

// A job does not say which variant it is of, so each has a function of its own.
template <std::size_t kVariant>
bb_status run_slowly(bb_job* job, bb_text* reason) {
  const double start = now_seconds();
  bb_status status = inner->variants[kVariant]->run(job, reason);
  if (status == BB_OK && inner->synchronize != nullptr)
    status = inner->synchronize(open_context, reason);
  const double end = start + (now_seconds() - start) * (1 + extra_share);
  while (now_seconds() < end) {
  }
  return status;
}

template <std::size_t... kVariants>
constexpr auto slow_runs(std::index_sequence<kVariants...> /*variants*/) {
  return std::array{&run_slowly<kVariants>...};
}

}  // namespace

const bb_port* bb_get_port() {
  const char* path = std::getenv("SLOWED_PORT");
  const char* percent = std::getenv("SLOWED_PERCENT");
  void* library = path == nullptr ? nullptr : dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr || percent == nullptr) return nullptr;
  inner = reinterpret_cast<decltype(&bb_get_port)>(dlsym(library, "bb_get_port"))();
  if (inner->struct_size != sizeof(bb_port)) return nullptr;
  extra_share = std::strtod(percent, nullptr) / 100;

  static std::array<bb_variant, kMostVariants> variants;
  static std::array<const bb_variant*, kMostVariants> list;
  static bb_port port = *inner;
  port.variant_count = std::min<std::uint32_t>(port.variant_count, kMostVariants);
  for (std::size_t n = 0; n < port.variant_count; ++n) {
    variants[n] = *inner->variants[n];
    variants[n].run = slow_runs(std::make_index_sequence<kMostVariants>())[n];
    list[n] = &variants[n];
  }
  port.variants = list.data();
  if (inner->open != nullptr) port.open = open_inner;
  return &port;
}
