// The port in the file $MISHAP_PORT, which poses as a GPU port with $MISHAP_DEVICES devices. At
// image $MISHAP_IMAGE it meets $MISHAP, if that is set.
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

#include <dlfcn.h>
#include <unistd.h>

#include "model/noise.h"
#include "model/simulation.h"

namespace {

const bb_port* inner = nullptr;
const bb_variant* spots = nullptr;
const bb_variant* noise = nullptr;

std::string setting(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value == nullptr ? fallback : value;
}

const bb_variant* tuned(std::string_view kernel) {
  for (std::uint32_t n = 0; n < inner->variant_count; ++n) {
    const bb_variant* variant = inner->variants[n];
    if (variant->kernel == kernel && variant->name == std::string_view("tuned")) return variant;
  }
  std::abort();
}

bb_status open_device(const bb_options* options, bb_context** context, bb_device* device,
                      bb_text* reason) {
  if (options->device >= std::stoi(setting("MISHAP_DEVICES", "1"))) return BB_UNAVAILABLE;
  return inner->open(options, context, device, reason);
}

bb_status update_spots(bb_job* job, std::uint32_t item, const void* problem,
                       std::uint64_t unchanged, bb_text* reason) {
  static bb_simulation changed;
  changed = *static_cast<const bb_simulation*>(problem);
  static const bb_crystal first = *changed.crystal;
  static bb_crystal stale;
  stale = *changed.crystal;
  std::memcpy(stale.cell_A, first.cell_A, sizeof first.cell_A);
  if (setting("MISHAP", "") == "stale-crystal") changed.crystal = &stale;
  return spots->update(job, item, &changed, unchanged, reason);
}

bb_status update_noise(bb_job* job, std::uint32_t item, const void* problem,
                       std::uint64_t unchanged, bb_text* reason) {
  bb_noise changed = *static_cast<const bb_noise*>(problem);
  if (std::to_string(changed.image) == setting("MISHAP_IMAGE", "")) {
    const std::string mishap = setting("MISHAP", "");
    if (mishap == "kill") std::raise(SIGKILL);
    if (mishap == "time-limit") std::raise(SIGTERM);
    for (int count = 0; count < 2 && mishap == "two-interrupts"; ++count) std::raise(SIGINT);
    if (mishap == "freeze") std::raise(SIGSTOP);
    if (mishap == "other-noise") ++changed.image;
    while (mishap == "hang") pause();
  }
  return noise->update(job, item, &changed, unchanged, reason);
}

}  // namespace

const bb_port* bb_get_port() {
  void* library = dlopen(setting("MISHAP_PORT", "none").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  inner = reinterpret_cast<decltype(&bb_get_port)>(dlsym(library, "bb_get_port"))();
  spots = tuned("simulation");
  noise = tuned("noise");

  static bb_variant own_spots = *spots;
  static bb_variant own_noise = *noise;
  own_spots.update = update_spots;
  own_noise.update = update_noise;
  static const std::array<const bb_variant*, 3> variants{&own_spots, tuned("background"),
                                                         &own_noise};
  static bb_port port = *inner;
  port.name = "mishap";
  port.processor = BB_GPU;
  port.variants = variants.data();
  port.variant_count = variants.size();
  port.open = open_device;
  return &port;
}
