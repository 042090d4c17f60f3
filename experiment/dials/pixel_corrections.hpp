// What DIALS does to stored pixels: masks, a trusted range, then (value - pedestal) / gain.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "experiment/dials/expt_imageset.hpp"
#include "experiment/dials/expt_panel.hpp"

namespace braggbench::expt {

// One panel after the other, as `read_panels` gives them. They are corrected in place.
struct StoredPixels {
  std::span<std::int32_t> words;
  bool are_reals = false;
};

class PixelCorrections {
 public:
  // It reads the files. A gain or pedestal file replaces the panels' values, and a mask file adds
  // to their rectangles.
  PixelCorrections(std::vector<Panel> panels, const PixelFiles& files);

  // For integers with whole pedestals and no gain to divide by. The kernels judge their range.
  void subtract_and_mask(std::span<std::int32_t> pixels) const;

  // Sets the bit of each pixel that is masked, as in bb_chunks.
  void add_to_mask(std::span<std::uint64_t> words) const;

  // Each pixel becomes its photons times `steps_per_photon`, rounded up or down so that the mean
  // is kept; `frame` varies that. One above the trusted range becomes INT32_MAX, and any other
  // that is not valid BB_MASKED_PIXEL.
  void convert(StoredPixels pixels, double steps_per_photon, std::uint32_t frame) const;

  // The greatest magnitude in photons: of the valid pixels, and of any trusted value.
  [[nodiscard]] double most_photons(StoredPixels pixels) const;
  [[nodiscard]] double most_trusted_photons() const;

 private:
  void mask(std::span<std::int32_t> pixels, std::int32_t masked) const;
  // Calls visit(element, panel, pedestal, 1 / gain) for each pixel.
  template <class Visit>
  void for_each_pixel(Visit visit) const;

  std::vector<Panel> panels_;
  // For each pixel, or empty without a file.
  std::vector<std::uint8_t> is_valid_;
  std::vector<double> inverse_gains_;
  std::vector<double> pedestals_;
};

}  // namespace braggbench::expt
