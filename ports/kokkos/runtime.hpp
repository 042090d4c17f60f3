// Kokkos starts once in a process, and cannot start again. So the first context chooses the device
// and the threads, and Kokkos runs until the process ends.
#pragma once

#include <memory>

#include "model/port.h"

namespace braggbench::ports::kokkos {

class Runtime {
 public:
  // Refuses if the device is missing, or if Kokkos already runs with other options.
  static std::shared_ptr<const Runtime> join(const bb_options& options, bb_device& device);

  explicit Runtime(const bb_options& options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

 private:
  int device_;
  bool is_ours_;  // a program that shares its Kokkos library with us may have started it
};

}  // namespace braggbench::ports::kokkos
