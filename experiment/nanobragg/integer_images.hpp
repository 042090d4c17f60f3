// Images scaled to integers as nanoBragg scales them: SMV for data, PGM and PNG for viewing.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "experiment/nanobragg/exposure.hpp"
#include "formats/images/clipping.hpp"

namespace braggbench {

class IntegerImages {
 public:
  // All must outlive this object.
  IntegerImages(const Flags& flags, const ExposureFacts& facts, const Detector& detector,
                std::span<const double> photons);

  [[nodiscard]] std::string smv() const;
  [[nodiscard]] std::string noise_smv(std::span<const std::uint32_t> counts) const;
  [[nodiscard]] Clipping smv_clipping() const;
  [[nodiscard]] Clipping noise_smv_clipping(std::span<const std::uint32_t> counts) const;
  [[nodiscard]] std::string pgm() const;
  // Dark on white, on a logarithmic scale that shows weak fringes beside peaks.
  [[nodiscard]] std::string png() const;

 private:
  // The float image's value, from which nanoBragg makes its other images.
  [[nodiscard]] double rounded(std::size_t element) const {
    return static_cast<float>(photons_[element]);
  }
  [[nodiscard]] double smv_scale() const;
  [[nodiscard]] double standard_deviation() const;
  template <class ValueOf>
  [[nodiscard]] std::string smv_of(ValueOf value_of) const;

  const Flags& flags_;
  const ExposureFacts& facts_;
  const Detector& detector_;
  std::span<const double> photons_;
};

}  // namespace braggbench
