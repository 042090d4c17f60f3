// The kernels that cmake/Kernels.cmake lists.
#include <algorithm>

#include "kernel_list.hpp"
#include "support/input_error.hpp"
#include "validate/kernel.hpp"

namespace braggbench {

const std::vector<Kernel>& all_kernels() {
  static const std::vector<Kernel> all = [] {
    std::vector<Kernel> kernels;
    kernels.reserve(kEachKernel.size());
    for (const auto make : kEachKernel) kernels.push_back(make());
    std::sort(kernels.begin(), kernels.end(),
              [](const Kernel& a, const Kernel& b) { return a.number < b.number; });
    return kernels;
  }();
  return all;
}

const Kernel& kernel_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Kernel& kernel : all_kernels()) {
    if (kernel.name == name) return kernel;
    names.emplace_back(kernel.name);
  }
  reject("there is no kernel named '{}'{}", name, suggestion(name, names));
}

}  // namespace braggbench
