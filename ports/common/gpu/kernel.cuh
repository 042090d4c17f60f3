// What every kernel's file needs.
#pragma once

#include "ports/common/arithmetic/portable.hpp"
#include "ports/common/gpu/context.hpp"
#include "ports/common/interface/function_table.hpp"

// Marks a kernel's parameter that is read where it is. nvcc would otherwise copy it for each thread
// that takes its address.
#ifdef __CUDACC__
#define BB_IN_PLACE const __grid_constant__
#else
#define BB_IN_PLACE const
#endif
