// The OpenMP port, but it declines each transform, as a GPU port does without its vendor's library.
#include <cstdio>
#include <string_view>
#include <vector>

#include <dlfcn.h>

#include "model/port.h"

const bb_port* bb_get_port() {
  void* library = dlopen(OPENMP_PORT, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  static bb_port port = *reinterpret_cast<decltype(&bb_get_port)>(dlsym(library, "bb_get_port"))();
  static std::vector<const bb_variant*> variants(port.variants, port.variants + port.variant_count);
  static bb_variant declining;
  for (const bb_variant*& variant : variants) {
    if (std::string_view(variant->kernel) != "fft") continue;
    declining = *variant;
    declining.upload = [](bb_context*, const void*, bb_job**, bb_text* reason) -> bb_status {
      std::snprintf(reason->text, sizeof reason->text, "it has no library");
      return BB_UNSUPPORTED;
    };
    variant = &declining;
  }
  port.name = "without-fft";
  port.variants = variants.data();
  return &port;
}
