// The C interface of a loaded port, with ownership. Failures become PortErrors.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/port.h"
#include "model/problem.hpp"

namespace braggbench {

struct DeviceChoice {
  int device = 0;
  int threads = 0;  // 0: the port's default
};

struct DeviceFacts {
  std::string name;
  std::string details;
  int threads = 0;
};

// The members of bb_function, which port.h explains.
struct DeviceFunction {
  std::string name;
  std::uint32_t registers = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t block_threads = 0;
  double occupancy = 0;
};

// A port may fork, and return in both processes. If the program has set this, the copy calls it,
// and so never reaches the outputs.
inline void (*end_forked_copy)() = nullptr;

class PortSession {
 public:
  // The table must outlive the session, and the session its jobs and buffers.
  PortSession(const bb_port& port, DeviceChoice choice);

  [[nodiscard]] const bb_port& port() const { return port_; }
  [[nodiscard]] bb_context* context() const { return context_.get(); }
  [[nodiscard]] const DeviceFacts& device() const { return device_; }
  [[nodiscard]] bool can_bind_outputs(const bb_variant& variant) const {
    return port_.create_buffer != nullptr && variant.bind_output != nullptr;
  }
  void synchronize() const;
  // As many as the port describes.
  [[nodiscard]] std::vector<DeviceFunction> launched_functions() const;
  [[nodiscard]] bb_operations measure_ceilings() const;

 private:
  const bb_port& port_;
  std::shared_ptr<bb_context> context_;
  DeviceFacts device_;
};

class PortBuffer {
 public:
  PortBuffer(const PortSession& session, std::size_t size_bytes);

  [[nodiscard]] bb_buffer* get() const { return buffer_.get(); }
  void write(std::size_t offset_bytes, std::span<const std::byte> bytes) const;
  void read(std::size_t offset_bytes, std::span<std::byte> bytes) const;
  // For a port that has `lend_buffer`: the address, and the kind of memory.
  [[nodiscard]] std::pair<void*, std::uint32_t> lend() const;
  [[nodiscard]] bool holds(std::size_t offset_bytes, std::span<const std::byte> bytes) const;

 private:
  const bb_port* port_;
  std::shared_ptr<bb_buffer> buffer_;
};

// For a port that has `create_reader`.
class PortReader {
 public:
  PortReader(const PortSession& session, std::size_t size_bytes);

  // Any thread may call it, once the work on the buffer has finished.
  [[nodiscard]] const void* read(const PortBuffer& buffer) const;

 private:
  const bb_port* port_;
  std::shared_ptr<bb_reader> reader_;
};

class PortJob {
 public:
  // Uploads. `problem` is the struct of the kernel's C header, and must outlive the job.
  PortJob(const PortSession& session, const bb_variant& variant, const void* problem);
  // The same as a batch.
  PortJob(const PortSession& session, const bb_variant& variant,
          std::span<const void* const> problems);

  [[nodiscard]] bb_job* get() const { return job_.get(); }
  void bind_output(std::uint32_t output, const PortBuffer& buffer, std::size_t offset_bytes) const;
  void update(std::uint32_t item, const void* problem, std::uint64_t unchanged_parts) const;
  void run() const;
  // After a run, for an output whose size varies.
  [[nodiscard]] std::uint64_t output_bytes(std::uint32_t output, const OutputLayout& layout) const;
  void download(std::uint32_t output, std::span<std::byte> bytes) const;

 private:
  const bb_variant* variant_;
  std::shared_ptr<bb_job> job_;
};

}  // namespace braggbench
