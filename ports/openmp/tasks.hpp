// A parallel loop whose turns may throw, as when they allocate or read.
#pragma once

#include <cstdint>
#include <exception>

namespace braggbench::ports::openmp {

// Calls task(number) for each number under `count`. An exception that left the parallel region
// would end the process, so that of the lowest number is thrown after it.
template <class Task>
void for_each_task(int threads, std::uint32_t count, const Task& task) {
  std::exception_ptr error;
  std::uint32_t first_failed = count;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (std::uint32_t number = 0; number < count; ++number) {
    try {
      task(number);
    } catch (...) {
#pragma omp critical
      if (number < first_failed) {
        first_failed = number;
        error = std::current_exception();
      }
    }
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace braggbench::ports::openmp
