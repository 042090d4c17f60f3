// The OpenMP port's tuned variants, on a device that holds $CRAMPED_ELEMENTS pixels, amplitudes,
// indices or atoms of a problem, and no map.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <dlfcn.h>

#include "model/background.h"
#include "model/direct_sum.h"
#include "model/noise.h"
#include "model/reciprocal_map.h"
#include "model/simulation.h"

namespace {

std::uint64_t elements_of(const bb_simulation& problem) {
  std::uint64_t count = problem.detector->pixel_count;
  for (std::uint32_t n = 0; n < problem.crystal->table_count; ++n) {
    const std::int32_t* size = problem.crystal->tables[n].count;
    count += std::uint64_t{1} * size[0] * size[1] * size[2];
  }
  return count;
}
std::uint64_t elements_of(const bb_background& problem) { return problem.detector->pixel_count; }
std::uint64_t elements_of(const bb_noise& problem) { return problem.count; }
std::uint64_t elements_of(const bb_reciprocal_map& /*problem*/) { return UINT64_MAX; }
std::uint64_t elements_of(const bb_direct_sum& problem) {
  return problem.index_count + std::uint64_t{problem.atom_count} * problem.copy_count;
}

template <class Problem>
const bb_variant* cramped(const bb_port& inner, std::string_view kernel) {
  static const bb_variant* original = nullptr;
  for (std::uint32_t n = 0; n < inner.variant_count; ++n) {
    if (inner.variants[n]->kernel == kernel && inner.variants[n]->name == std::string_view("tuned"))
      original = inner.variants[n];
  }
  if (original == nullptr) std::abort();
  static bb_variant variant = *original;
  variant.upload = [](bb_context* context, const void* problem, bb_job** job,
                      bb_text* reason) -> bb_status {
    const char* most = std::getenv("CRAMPED_ELEMENTS");
    if (most != nullptr &&
        elements_of(*static_cast<const Problem*>(problem)) <= std::strtoull(most, nullptr, 10)) {
      return original->upload(context, problem, job, reason);
    }
    std::snprintf(reason->text, sizeof reason->text, "out of memory");
    return BB_ERROR;
  };
  return &variant;
}

}  // namespace

const bb_port* bb_get_port() {
  void* library = dlopen(OPENMP_PORT, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  static bb_port port = *reinterpret_cast<decltype(&bb_get_port)>(dlsym(library, "bb_get_port"))();
  static const std::vector<const bb_variant*> variants{
      cramped<bb_simulation>(port, "simulation"), cramped<bb_background>(port, "background"),
      cramped<bb_noise>(port, "noise"), cramped<bb_direct_sum>(port, "direct_sum"),
      cramped<bb_reciprocal_map>(port, "reciprocal_map")};
  port.name = "cramped";
  port.variants = variants.data();
  port.variant_count = variants.size();
  return &port;
}
