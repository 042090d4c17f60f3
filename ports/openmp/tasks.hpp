// A parallel loop whose turns may throw, as when they allocate or read.
#pragma once

#include <cstdint>

#include "ports/common/cpu/task_errors.hpp"

namespace braggbench::ports::openmp {

// Calls task(number) for each number under `count`.
template <class Task>
void for_each_task(int threads, std::uint32_t count, const Task& task) {
  TaskErrors errors;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (std::uint32_t number = 0; number < count; ++number) errors.attempt(task, number);
  errors.throw_first();
}

}  // namespace braggbench::ports::openmp
