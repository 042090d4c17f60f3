// The names under which results list the functions that run on a GPU.
#pragma once

#include <string>

namespace braggbench::ports::gpu {

// Readable, and without namespaces.
std::string short_type_name(const std::string& mangled);

// From the mangled name of a kernel, or of a type that has one as its template argument. It leaves
// out namespaces, parameters and the first template argument, the card, so that all builds agree:
// by_threads<ThresholdColumn<3>>. Any other name comes back as it is.
std::string short_function_name(const std::string& mangled);

}  // namespace braggbench::ports::gpu
