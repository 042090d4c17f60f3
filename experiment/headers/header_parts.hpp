// What the readers of the several formats share. Their errors leave it to the caller to name the
// file. All vectors are in the frame of imgCIF and DIALS, in which the beam runs along -z.
#pragma once

#include "experiment/dials/lists/tiles.hpp"
#include "experiment/headers/frame_header.hpp"

namespace braggbench::expt {

template <class... Arguments>
[[noreturn]] void distrust(fmt::format_string<Arguments...> cause, Arguments&&... arguments) {
  throw UntrustedHeader(fmt::format(cause, std::forward<Arguments>(arguments)...));
}

// A finite number that the header gives under that name.
double stated_number(std::string_view word, std::string_view name);
double stated_positive(std::optional<double> number, std::string_view name);

// A translation or a rotation, and the offset at which it lies.
struct Axis {
  std::string name;
  bool is_rotation = false;
  Vector3d vector;
  Vector3d offset_mm;
  double setting = 0;     // in mm or degrees
  double step = 0;        // from one frame to the next
  std::string component;  // axes that follow one another with the same one form a group
};

// From the laboratory inwards.
using AxisChain = std::vector<Axis>;

// find(name) returns the axis, and the name of the one that it depends on. The last has none.
AxisChain chain_from(std::string name,
                     const std::function<std::pair<Axis, std::string>(const std::string&)>& find);

// Sets the goniometer and the scan from the sample's axes.
void read_rotation(AxisChain chain, FrameHeader& header);
Json single_axis(const Vector3d& axis);

struct StatedPanel {
  std::string name;
  AxisChain chain;  // in whose innermost frame the next three are given
  Vector3d origin_mm = Vector3d::Zero();
  Vector3d fast = Vector3d::Zero();
  Vector3d slow = Vector3d::Zero();
  Vector2d pixel_mm = Vector2d::Zero();
  std::array<std::uint64_t, 2> size{};  // fast, slow
  std::array<double, 2> trusted_range{};
  double gain = 1;
  double pedestal = 0;
};

// At a right angle to the beam, which meets it so far along its fast and slow axes.
StatedPanel square_on(double distance_mm, const Vector2d& beam_mm, const Vector2d& pixel_mm,
                      FrameShape shape);

// A lone panel is given in the laboratory. Several get a group for each component of their chains,
// and if `first_is_root`, an outermost one that they all share is the whole detector.
Json detector_of(const std::vector<StatedPanel>& panels, bool first_is_root = false);

// The lines of comment that DECTRIS's detectors write, each by its first word.
class MiniHeader {
 public:
  explicit MiniHeader(const std::string& text);

  [[nodiscard]] bool has(const std::string& key) const { return lines_.contains(key); }
  [[nodiscard]] std::string line(const std::string& key) const;
  // Of the numbers that stand among the line's words.
  [[nodiscard]] double number(const std::string& key, std::size_t place = 0) const;
  // Sets the sensor, and masks the gaps of a PILATUS.
  void describe_sensor(FrameHeader& header) const;

 private:
  std::map<std::string, std::string> lines_;
};

FrameHeader read_mini_cbf(const FrameFile& file);
FrameHeader read_img_cif(const FrameFile& file);
FrameHeader read_smv_geometry(const FrameFile& file);
FrameHeader read_nxmx(const std::filesystem::path& path, const FrameFile& file);

}  // namespace braggbench::expt
