// What an integer image loses where its pixels overflow.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace braggbench {

struct Clipping {
  std::uint64_t pixels = 0;
  double photons = 0;

  // For a pixel that has room for `most_photons`.
  void add_pixel(double pixel_photons, double most_photons) {
    if (!(pixel_photons > most_photons)) return;
    ++pixels;
    photons += pixel_photons - most_photons;
  }

  // A count ends at 2^32 - 1, so there its mean stands in, if that is known.
  void add_counts(std::span<const std::uint32_t> counts, std::span<const double> means,
                  double most_photons) {
    for (std::size_t n = 0; n < counts.size(); ++n)
      add_pixel(counts[n] == UINT32_MAX && !means.empty() ? means[n] : counts[n], most_photons);
  }

  void add(const Clipping& other) {
    pixels += other.pixels;
    photons += other.photons;
  }

  [[nodiscard]] std::string warning(std::string_view file) const {
    return fmt::format("warning: {} clips {} pixels, which lose {:.6g} photons", file, pixels,
                       photons);
  }
};

}  // namespace braggbench
