// The port in the file $CARELESS_PORT, with the mistake that $CARELESS names. On a GPU its kernels
// then outlast `run`:
//   unsynchronised  it has no `synchronize`
//   side-stream     `synchronize` waits for the queue of another context
#include <cstdlib>
#include <string_view>

#include <dlfcn.h>

#include "model/port.h"

namespace {

const bb_port* inner = nullptr;
bb_context* idle_context = nullptr;

bb_status open_two(const bb_options* options, bb_context** context, bb_device* device,
                   bb_text* reason) {
  const bb_status status = inner->open(options, &idle_context, device, reason);
  return status == BB_OK ? inner->open(options, context, device, reason) : status;
}

bb_status synchronize_the_other(bb_context* /*context*/, bb_text* reason) {
  return inner->synchronize(idle_context, reason);
}

}  // namespace

const bb_port* bb_get_port() {
  const char* path = std::getenv("CARELESS_PORT");
  const char* mistake = std::getenv("CARELESS");
  void* library = path == nullptr ? nullptr : dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr || mistake == nullptr) return nullptr;
  inner = reinterpret_cast<decltype(&bb_get_port)>(dlsym(library, "bb_get_port"))();
  static bb_port port = *inner;
  port.name = "careless";
  if (mistake == std::string_view("unsynchronised")) port.synchronize = nullptr;
  if (mistake == std::string_view("side-stream")) {
    port.open = open_two;
    port.synchronize = synchronize_the_other;
  }
  return &port;
}
