// The headers of ADSC's CCDs, and of the images that nanoBragg writes in their format.
#include <algorithm>

#include "experiment/headers/header_parts.hpp"

namespace braggbench::expt {
namespace {

// These give the beam centre, or turn, in ways of their own. DIALS has each in its code.
constexpr std::array kMisdescribedAdscs{"442", "445", "457", "458", "905", "907",
                                        "914", "915", "920", "926", "928"};

// A Quantum 4, 270, or else 210 or 315, each told by its size. The gains are those of DIALS.
double gain_of_adsc(std::uint32_t side) {
  if (side == 2304) return 1.25;
  if (side == 4168 || side == 2084) return 2.8;
  return side == 2048 || side == 3072 || side == 4096 || side == 6144 ? 2.4 : 1;
}

}  // namespace

FrameHeader read_smv_geometry(const FrameFile& file) {
  const auto text = [&](const char* key) { return value_of(file.smv_header(), key); };
  const auto number = [&](const char* key) { return stated_number(text(key), key); };
  const auto number_or = [&](const char* key, double absent) {
    return text(key).empty() ? absent : number(key);
  };
  const auto positive = [&](const char* key) { return stated_positive(number(key), key); };
  // The marks of nanoBragg.c and of `simulate`.
  const bool is_simulated = text("BEAMLINE") == "fake" || text("DATE") == "none";
  if (!text("DTREK_DATE_TIME").empty()) distrust("its geometry is in the form of d*TREK");
  if (!is_simulated && std::ranges::count(kMisdescribedAdscs, text("DETECTOR_SN")) > 0)
    distrust("the detector {} has conventions that only DIALS's code knows", text("DETECTOR_SN"));
  if (std::abs(number_or("TWOTHETA", 0)) > 0.05)
    distrust("its detector is swung by {} degrees, about no stated axis", text("TWOTHETA"));

  FrameHeader header;
  header.wavelengths_A = {positive("WAVELENGTH")};
  const Vector2d pixel_mm = Vector2d::Constant(positive("PIXEL_SIZE"));
  // nanoBragg's BEAM_CENTER follows whichever convention its flags chose, but XDS_ORG does not.
  const Vector2d beam_mm =
      is_simulated
          ? pixel_mm.cwiseProduct(Vector2d(number("XDS_ORGX") - 0.5, number("XDS_ORGY") - 0.5))
          : Vector2d(number("BEAM_CENTER_Y"), number("BEAM_CENTER_X"));
  StatedPanel panel = square_on(positive("DISTANCE"), beam_mm, pixel_mm, file.shape());
  if (std::abs(number_or("CLOSE_DISTANCE", number("DISTANCE")) / number("DISTANCE") - 1) > 1e-5)
    distrust("its detector is tilted, about no stated axis");
  panel.trusted_range = {1, 65534};  // the gaps between modules hold 0
  panel.pedestal = is_simulated ? number_or("ADC_OFFSET", 40) : number_or("IMAGE_PEDESTAL", 0);
  panel.gain = number_or("GAIN", is_simulated ? 1 : gain_of_adsc(file.shape().fast_count));
  header.detector = detector_of({panel});
  header.detector["panels"][0]["type"] = "SENSOR_CCD";

  header.start_deg = number_or("OSC_START", 0);
  header.step_deg = number_or("OSC_RANGE", 0);
  header.goniometer = single_axis(Vector3d::UnitX());
  return header;
}

}  // namespace braggbench::expt
