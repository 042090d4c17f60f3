// Owner of the array behind noise.h.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "model/noise.h"
#include "model/problem.hpp"

namespace braggbench {

struct NoiseStream {
  std::uint64_t seed = 0;
  std::uint32_t image = 0;
};

class NoiseProblem final : public Problem {
 public:
  NoiseProblem(std::vector<double> means, NoiseStream stream)
      : owned_(std::move(means)),
        view_{sizeof view_, {owned_.data(), nullptr}, owned_.size(), stream.seed, stream.image} {}

  // For means that the caller keeps alive, on the host or on a port's device.
  NoiseProblem(bb_input means, std::uint64_t count, NoiseStream stream)
      : view_{sizeof view_, means, count, stream.seed, stream.image} {}

  [[nodiscard]] const bb_noise& view() const { return view_; }

  [[nodiscard]] std::string kernel() const override { return "noise"; }
  [[nodiscard]] const void* c_struct() const override { return &view_; }
  [[nodiscard]] std::vector<OutputLayout> outputs() const override {
    return {{ElementType::uint32, view_.count}};
  }
  [[nodiscard]] NominalWork work() const override {
    return {static_cast<double>(view_.count), "pixels"};
  }

 private:
  std::vector<double> owned_;
  bb_noise view_;
};

}  // namespace braggbench
