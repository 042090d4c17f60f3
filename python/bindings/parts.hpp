// The parts of the module.
#pragma once

#include <memory>

#include <nanobind/nanobind.h>

#include "model/exposure.hpp"

namespace braggbench::python {

// The engine shares the pointer, and may drop it without the GIL.
struct SharedExposure {
  std::shared_ptr<const Exposure> exposure;
};

void bind_engine(nanobind::module_& core);
void bind_frame_files(nanobind::module_& core);
void bind_problems(nanobind::module_& core);

}  // namespace braggbench::python
