// Builds the C function table of model/port.h from C++ classes, so that a port of ours consists of
// a context and one function for each variant.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ports/common/interface/device.hpp"

namespace braggbench::ports {

// One problem of a job.
class Task {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  // Returns the size of the output in bytes.
  virtual std::size_t load(const void* problem, std::uint64_t unchanged_parts) = 0;
  virtual void run(std::byte* output) = 0;
  // Where the sizes of a kernel's outputs vary, its task holds them itself.
  [[nodiscard]] virtual std::vector<BufferRange> own_outputs() const { return {}; }
};

void set_text(bb_text& text, const std::string& value);

namespace detail {

using TaskFactory = std::unique_ptr<Task> (*)(bb_context&);

// No exception may cross the C interface.
bb_status guarded(bb_text* reason, const std::function<void()>& step);
bb_status upload(TaskFactory make_task, bb_context* context, const void* const* problems,
                 std::uint32_t count, bb_job** job, bb_text* reason);
bb_variant variant_without_upload(const char* kernel, const char* name, std::uint32_t precision);

template <auto kRun>
class KernelTask;

template <class Context, class Inputs, class Element, void (*kRun)(Context&, Inputs&, Element*)>
class KernelTask<kRun> final : public Task {
 public:
  static constexpr const char* kKernel = Inputs::kKernel;
  static constexpr bool kOwnsOutputs = false;

  explicit KernelTask(bb_context& context)
      : context_(static_cast<Context&>(context)), inputs_(context) {}

  std::size_t load(const void* problem, std::uint64_t unchanged_parts) override {
    inputs_.load(*static_cast<const typename Inputs::Problem*>(problem), unchanged_parts);
    return inputs_.output_count() * sizeof(Element);
  }

  void run(std::byte* output) override {
    kRun(context_, inputs_, reinterpret_cast<Element*>(output));
  }

 private:
  Context& context_;
  Inputs inputs_;
};

template <class Inputs, void (*kRun)(Inputs&)>
class KernelTask<kRun> final : public Task {
 public:
  static constexpr const char* kKernel = Inputs::kKernel;
  static constexpr bool kOwnsOutputs = true;

  explicit KernelTask(bb_context& context) : inputs_(context) {}

  std::size_t load(const void* problem, std::uint64_t unchanged_parts) override {
    inputs_.load(*static_cast<const typename Inputs::Problem*>(problem), unchanged_parts);
    return 0;
  }

  void run(std::byte* /*output*/) override { kRun(inputs_); }
  [[nodiscard]] std::vector<BufferRange> own_outputs() const override { return inputs_.outputs(); }

 private:
  Inputs inputs_;
};

template <class Made>
std::unique_ptr<Task> make_task(bb_context& context) {
  return std::make_unique<Made>(context);
}

}  // namespace detail

// kRun is a function (Context&, Inputs&, Element* output). Inputs is a kernel's uploaded problem,
// such as SimulationInputs. If the sizes of the outputs vary, it is a function (Inputs&), and
// Inputs::outputs() says where they are.
template <auto kRun>
bb_variant make_variant(const char* name, std::uint32_t precision) {
  using KernelTask = detail::KernelTask<kRun>;
  bb_variant variant = detail::variant_without_upload(KernelTask::kKernel, name, precision);
  variant.upload = [](bb_context* context, const void* problem, bb_job** job, bb_text* reason) {
    return detail::upload(detail::make_task<KernelTask>, context, &problem, 1, job, reason);
  };
  variant.upload_batch = [](bb_context* context, const void* const* problems, std::uint32_t count,
                            bb_job** job, bb_text* reason) {
    return detail::upload(detail::make_task<KernelTask>, context, problems, count, job, reason);
  };
  if (KernelTask::kOwnsOutputs) variant.bind_output = nullptr;
  return variant;
}

// Context derives from bb_context and is made from (const bb_options&, bb_device&).
template <class Context>
bb_status open_context(const bb_options* options, bb_context** context, bb_device* device,
                       bb_text* reason) {
  return detail::guarded(reason, [&] { *context = new Context(*options, *device); });
}

// Joins the variants of the functions that the build lists in kernel_list.hpp.
template <class Functions>
std::vector<bb_variant> variants_of(const Functions& each_kernel) {
  std::vector<bb_variant> all;
  for (const auto variants_of_kernel : each_kernel) {
    for (const bb_variant& variant : variants_of_kernel()) all.push_back(variant);
  }
  return all;
}

class FunctionTable {
 public:
  struct Identity {
    const char* name;
    std::uint32_t processor;
    const char* revision;
    const char* compiler;
    const char* flags;
    std::uint64_t source_lines = 0;
  };

  FunctionTable(const Identity& identity, decltype(bb_port::open) open,
                std::vector<bb_variant> variants);
  FunctionTable(const FunctionTable&) = delete;
  FunctionTable& operator=(const FunctionTable&) = delete;
  ~FunctionTable() = default;

  [[nodiscard]] const bb_port* get() const { return &port_; }

 private:
  std::vector<bb_variant> variants_;
  std::vector<const bb_variant*> pointers_;
  bb_port port_{};
};

}  // namespace braggbench::ports
