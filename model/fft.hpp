// Owner of the array behind fft.h.
#pragma once

#include <utility>
#include <vector>

#include "model/fft.h"
#include "model/grids.hpp"
#include "model/problem.hpp"

namespace braggbench {

class FftProblem final : public Problem {
 public:
  FftProblem(std::vector<bb_voxel> voxels, const GridSize& size)
      : owned_(std::move(voxels)), view_(view_of({owned_.data(), nullptr}, size)) {}

  // For voxels that the caller keeps alive, on the host or on a port's device.
  FftProblem(bb_input voxels, const GridSize& size) : view_(view_of(voxels, size)) {}

  [[nodiscard]] const bb_fft& view() const { return view_; }
  [[nodiscard]] GridSize size() const { return std::to_array(view_.size); }

  [[nodiscard]] std::string kernel() const override { return "fft"; }
  [[nodiscard]] const void* c_struct() const override { return &view_; }
  [[nodiscard]] std::vector<OutputLayout> outputs() const override {
    return {{ElementType::float64, 2 * transform_count(size())}};
  }
  [[nodiscard]] NominalWork work() const override {
    return {static_cast<double>(voxel_count(size())), "voxels"};
  }

 private:
  static bb_fft view_of(bb_input voxels, const GridSize& size) {
    return {sizeof(bb_fft), voxels, {size[0], size[1], size[2]}};
  }

  std::vector<bb_voxel> owned_;
  bb_fft view_;
};

}  // namespace braggbench
