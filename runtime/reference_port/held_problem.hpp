// What the kernels of the reference port share. Each has a file in this folder.
#pragma once

#include "model/frames.h"
#include "model/port.h"
#include "ports/common/cpu/host_device.hpp"
#include "ports/common/interface/function_table.hpp"
#include "reference/estimate.hpp"

namespace braggbench::reference_port_parts {

// The reference reads inputs from the host, which is where this port's buffers are.
inline void move_to_host(bb_input& input) {
  if (input.buffer != nullptr) input = {input.buffer->data(), nullptr};
}

// The Inputs of function_table.hpp, for a problem of the type Data in model/.
template <class Data>
struct HeldProblem {
  using Problem = typename Data::CStruct;
  static constexpr const char* kKernel = Data::kKernel.data();

  explicit HeldProblem(bb_context& /*context*/) {}
  void load(const Problem& loaded, std::uint64_t /*unchanged_parts*/) { problem = loaded; }

  Problem problem{};
};

// For a problem that points to frames.
template <class Data>
struct HeldWithFrames : HeldProblem<Data> {
  using HeldProblem<Data>::HeldProblem;

  void load(const typename Data::CStruct& loaded, std::uint64_t /*unchanged_parts*/) {
    frames = *loaded.frames;
    move_to_host(frames.pixels);
    this->problem = loaded;
    this->problem.frames = &frames;
  }

  bb_frames frames{};
};

// For a problem with one array that may lie in a buffer.
template <class Data, bb_input Data::CStruct::*kImage>
struct HeldWithImage : HeldProblem<Data> {
  using HeldProblem<Data>::HeldProblem;

  void load(const typename Data::CStruct& loaded, std::uint64_t /*unchanged_parts*/) {
    this->problem = loaded;
    move_to_host(this->problem.*kImage);
  }
};

// For a class of the reference that gives one element at a time.
template <class Reference, class Held, class Element = double>
void solve_each(ports::SerialContext& /*context*/, Held& held, Element* output) {
  const Reference evaluate(held.problem, reference::kFp64);
  for (std::uint64_t element = 0; element < held.output_count(); ++element) {
    output[element] = static_cast<Element>(evaluate(element).value);
  }
}

template <auto kSolve>
std::vector<bb_variant> serial_variant() {
  return {ports::make_variant<kSolve>("serial", BB_FP64)};
}

}  // namespace braggbench::reference_port_parts
