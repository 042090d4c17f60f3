// Threads, and the choice of instruction set at run time.
#pragma once

#include "ports/common/cpu/host_device.hpp"

namespace braggbench::ports::openmp {

enum class InstructionSet { generic, avx2, avx512 };

class Context final : public HostContext {
 public:
  Context(const bb_options& options, bb_device& device);

  [[nodiscard]] int threads() const { return threads_; }
  std::unique_ptr<bb_buffer> allocate(std::size_t size_bytes) override;
  std::optional<bb_operations> measure_ceilings() override;

  // Calls body(), compiled with all that it calls for the widest vectors of this processor.
  template <class Body>
  void vectorised(const Body& body) const {
#ifdef __x86_64__
    if (instruction_set_ == InstructionSet::avx512) return with_avx512(body);
    if (instruction_set_ == InstructionSet::avx2) return with_avx2(body);
#endif
    with_generic(body);
  }

 private:
  template <class Body>
  [[gnu::flatten]] static void with_generic(const Body& body) {
    body();
  }

#ifdef __x86_64__
  template <class Body>
  [[gnu::flatten, gnu::target("avx2,fma")]] static void with_avx2(const Body& body) {
    body();
  }

  template <class Body>
  [[gnu::flatten, gnu::target("avx512f,avx512dq,avx512vl,avx512bw,fma")]] static void with_avx512(
      const Body& body) {
    body();
  }
#endif

  int threads_;
  InstructionSet instruction_set_;
};

}  // namespace braggbench::ports::openmp
