// An uploaded Fourier transform, and the step that prepares its input for a library.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <optional>

#include "model/fft.h"
#include "ports/common/arithmetic/steps.hpp"
#include "ports/common/interface/device.hpp"

namespace braggbench::ports {

struct TakeMeans {
  const bb_voxel* voxels;
  double* means;

  BB_STEP void operator()(std::uint64_t number) const {
    const bb_voxel voxel = voxels[number];
    means[number] = voxel.hits == 0 ? 0 : voxel.counts / voxel.hits;
  }
};

// Plan is a library's transform of one size. It is made from (bb_context&, size), and throws a
// Refusal if the library is missing.
template <class Plan>
class FftInputs {
 public:
  using Problem = bb_fft;
  static constexpr const char* kKernel = "fft";

  explicit FftInputs(bb_context& context) : context_(context) {}

  void load(const bb_fft& problem, std::uint64_t /*unchanged_parts*/) {
    size_ = {problem.size[0], problem.size[1], problem.size[2]};
    plan_.emplace(context_, size_);
    arrays_.clear();
    take_means_ = {arrays_.place<bb_voxel>(problem.voxels, voxel_count()),
                   arrays_.allocate<double>(voxel_count())};
  }

  [[nodiscard]] std::uint64_t voxel_count() const {
    return std::uint64_t{size_[0]} * size_[1] * size_[2];
  }
  [[nodiscard]] std::uint64_t output_count() const {
    return std::uint64_t{size_[0]} * size_[1] * (size_[2] / 2 + 1);
  }
  [[nodiscard]] const TakeMeans& take_means() const { return take_means_; }
  [[nodiscard]] const Plan& plan() const { return *plan_; }

 private:
  bb_context& context_;
  std::array<std::uint32_t, 3> size_{};
  DeviceArrays arrays_{context_};
  TakeMeans take_means_{};
  std::optional<Plan> plan_;
};

}  // namespace braggbench::ports
