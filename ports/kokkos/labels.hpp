// A kernel's label, for profilers and for the record, is the name of its functor.
#pragma once

#include <string>
#include <typeinfo>

#include "ports/common/gpu/function_name.hpp"

namespace braggbench::ports::kokkos {

template <class Functor>
const std::string& label_of() {
  static const std::string label = gpu::short_type_name(typeid(Functor).name());
  return label;
}

}  // namespace braggbench::ports::kokkos
