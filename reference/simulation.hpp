// The serial fp64 diffraction image, one pixel at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "model/simulation.h"
#include "reference/crystal.hpp"

namespace braggbench::reference {

class Simulation {
 public:
  // The problem must outlive this object.
  Simulation(const bb_simulation& problem, const Rounding& rounding);
  Simulation(bb_simulation&& temporary, const Rounding& rounding) = delete;

  // Photons in one pixel.
  [[nodiscard]] Estimate operator()(std::uint64_t element) const;

 private:
  [[nodiscard]] Index index_of(const Ray& ray, const bb_source& source, const Matrix3d& cell) const;
  [[nodiscard]] Condition is_within_dmin(const Ray& ray, const bb_source& source) const;
  [[nodiscard]] Condition is_live(const Ray& ray, const bb_source& source) const;
  [[nodiscard]] Estimate scattering(const Ray& ray, const bb_source& source) const;
  [[nodiscard]] Estimate pixel_polarisation(const Pixel& pixel, std::uint32_t sampling) const;

  const bb_simulation& problem_;
  const bb_detector& detector_;
  const bb_beam& beam_;
  const bb_crystal& crystal_;
  Rounding rounding_;
  std::vector<SamplePoint> points_;
  std::vector<Matrix3d> cells_;
  Vector3d index_error_scale_A_;
};

}  // namespace braggbench::reference
