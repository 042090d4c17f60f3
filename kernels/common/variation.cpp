// A port that accepts a problem should accept its siblings. So 0 and 1 stay, equal values stay
// equal, whole indices stay whole, and nothing grows towards a limit.
#include "kernels/common/variation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "support/geometry.hpp"
#include "support/parallel.hpp"

namespace braggbench {
namespace {

static_assert(BB_PART_DETECTOR == kFirstPart && BB_PART_ATOMS == kFirstPart);
static_assert(BB_PART_STRUCTURE_FACTORS == kSecondPart && BB_PART_CURVES == kSecondPart &&
              BB_PART_INDICES == kSecondPart);

// The most by which a value shrinks. Geometry decides the work, since it decides which spots are
// lit, so it changes little: still 50 times what the class fp32 may round it by.
constexpr double kGeometryChange = 2e-4;
constexpr double kSlightChange = 0.01;
constexpr double kFreeChange = 0.4;

class Variation {
 public:
  Variation(std::uint64_t seed, std::uint64_t parts) : seed_(mixed(seed)), parts_(parts) {}

  void operator()(Simulation& simulation) const {
    vary(simulation.detector);
    Crystal& crystal = simulation.crystal;
    if (varies(kSecondPart)) {
      for (StructureFactors& table : crystal.tables) shrink_each(table.amplitudes, kFreeChange);
    }
    if (!varies(kUnnamedParts)) return;
    vary(simulation.beam);
    turn_rows(crystal.settings.cell_A);
    shrink(crystal.settings.default_amplitude, kFreeChange);
    shrink(crystal.settings.first_phi_rad, kGeometryChange / 10);
    shrink(crystal.settings.phi_step_rad, kSlightChange);
    turn_mosaic_axes(crystal.domains);
    shrink(simulation.settings.scale, kFreeChange);
    shrink(simulation.settings.water_per_sample, kFreeChange);
    shrink(simulation.settings.water_per_pixel, kFreeChange);
    shrink(simulation.settings.dmin_A, kGeometryChange);
  }

  void operator()(Background& background) const {
    vary(background.detector);
    for (Scatterer& scatterer : background.scatterers) {
      if (varies(kUnnamedParts)) shrink(scatterer.molecules, kFreeChange);
      if (!varies(kSecondPart)) continue;
      for (double& node : scatterer.curve.nodes_per_A) node *= factor(Draw::nodes, kSlightChange);
      for (double& amplitude : scatterer.curve.amplitudes)
        amplitude *= factor(Draw::curves, kFreeChange);
    }
    if (!varies(kUnnamedParts)) return;
    vary(background.beam);
    shrink_each(background.base, kFreeChange);
  }

  void operator()(NoiseData& noise) const {
    shrink_each(noise.means, kSlightChange);
    noise.stream.seed ^= static_cast<std::uint32_t>(bits(Draw::noise_seed));
    noise.stream.image ^= 1 + bits(Draw::image_number) % 255;
  }

  void operator()(DirectSum& sum) const {
    Structure& structure = sum.structure;
    if (varies(kFirstPart)) vary_atoms(structure);
    if (varies(kSecondPart)) {
      shrink_fractions(sum.indices);
      roll(sum.indices);
    }
    if (!varies(kUnnamedParts)) return;
    for (double& entry : structure.fractionalise_per_A) entry *= factor(Draw::cell, kSlightChange);
    // Each species stays true to its element, which a port may look up by its number.
    std::rotate(structure.species.begin(), structure.species.end() - 1, structure.species.end());
    for (bb_species& species : structure.species) {
      shrink(species.f_prime, kFreeChange);
      shrink(species.f_double_prime, kFreeChange);
    }
    for (bb_operator& copy : structure.copies) shrink_each(copy.shift, kSlightChange);
    move_origin(structure.symmetry);
    shrink_fractions(sum.cell_shifts);
    if (sum.cell_shifts.size() == 1) return;
    for (FractionalShift& shift : sum.cell_shifts) shift.at(bits(Draw::cell_shifts) % 3) += 1;
  }

  void operator()(SpotFindingData& data) const {
    vary_frames(data.layout, data.pixels);
    shrink(data.criteria.gain, kSlightChange);
    shrink(data.criteria.background_sigmas, kSlightChange);
    shrink(data.criteria.strong_sigmas, kSlightChange);
  }

  void operator()(IntegrationData& data) const {
    (*this)(data.spot_finding);
    const double scale = factor(Draw::predictions, kGeometryChange / 10);
    for (bb_prediction& prediction : data.predictions) {
      prediction.x *= scale;
      prediction.y *= scale;
    }
  }

  void operator()(ReciprocalMapData& data) const {
    vary_frames(data.layout, data.pixels);
    for (bb_sensor& sensor : data.geometry.sensors) {
      shrink(sensor.thickness_mm, kSlightChange);
      shrink(sensor.attenuation_per_mm, kSlightChange);
    }
    for (bb_pose& pose : data.geometry.poses) {
      turn_rows(pose.cell_A);
      for (double& part : pose.beam_per_A) part *= factor(Draw::wavelength, kGeometryChange);
    }
  }

  void operator()(FftData& data) const {
    roll(data.voxels);
    for (bb_voxel& voxel : data.voxels) {
      shrink(voxel.counts, kFreeChange);
      voxel.counts = std::rint(voxel.counts);
    }
  }

 private:
  // What is drawn once for a whole problem.
  enum class Draw : std::uint64_t {
    distance = 1,
    pixel_size,
    wavelength,
    turn,
    roll,
    nodes,
    curves,
    noise_seed,
    image_number,
    cell,
    displacements,
    fractions,
    origin,
    cell_shifts,
    predictions
  };

  // The finaliser of SplitMix64. Philox would take longer than the kernels that are timed.
  static std::uint64_t mixed(std::uint64_t word) {
    word += 0x9E3779B97F4A7C15;
    word = (word ^ word >> 30U) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27U) * 0x94D049BB133111EB;
    return word ^ word >> 31U;
  }

  [[nodiscard]] bool varies(std::uint64_t part) const { return (parts_ & part) != 0; }

  template <class Key>
  [[nodiscard]] std::uint64_t bits(Key key) const {
    return mixed(seed_ ^ static_cast<std::uint64_t>(key));
  }

  // From 1 - change to 1 - change / 2.
  template <class Key>
  [[nodiscard]] double factor(Key key, double change) const {
    return 1 - change * (0.5 + static_cast<double>(bits(key) >> 11U) * 0x1p-54);
  }

  // By a factor that depends on the value alone.
  void shrink(double& value, double change) const {
    if (std::abs(value) != 1)
      value *= factor(std::bit_cast<std::uint64_t>(std::abs(value)), change);
  }

  void shrink_each(std::span<double> values, double change) const {
    for (double& value : values) shrink(value, change);
  }

  void shrink_fractions(std::vector<FractionalIndex>& triples) const {
    const double scale = factor(Draw::fractions, kGeometryChange);
    for (FractionalIndex& triple : triples) {
      for (double& value : triple) value *= value == std::rint(value) ? 1 : scale;
    }
  }

  // By a few places, so that neighbours stay neighbours.
  template <class Element>
  void roll(std::vector<Element>& list) const {
    if (list.size() < 2) return;
    const std::size_t places = 1 + bits(Draw::roll) % std::min<std::size_t>(list.size() - 1, 61);
    std::rotate(list.begin(), list.begin() + places, list.end());
  }

  [[nodiscard]] Matrix3d turn_by_up_to(double angle_rad) const {
    return turn_about(Vector3d(2, 3, 6) / 7, 1 - factor(Draw::turn, angle_rad));
  }

  void turn_rows(double (&rows)[3][3]) const {
    const Matrix3d turn = turn_by_up_to(kGeometryChange);
    for (double* row : rows) store(turn * Vector3d(row), row);
  }

  // Each domain keeps its angle, and the identity stays exact.
  void turn_mosaic_axes(std::vector<double>& domains) const {
    const Matrix3d turn = turn_by_up_to(0.05);
    for (std::size_t first = 0; first < domains.size(); first += 9) {
      Eigen::Map<Matrix3d> domain(&domains[first]);
      domain = Matrix3d::Identity() + turn * (domain - Matrix3d::Identity()) * turn.transpose();
    }
  }

  void vary(Detector& detector) const {
    if (varies(kUnnamedParts)) {
      shrink(detector.settings.layer_thickness_m, kSlightChange);
      shrink(detector.settings.attenuation_length_m, kSlightChange);
    }
    if (!varies(kFirstPart)) return;
    for (bb_panel& panel : detector.panels) {
      for (double& part : panel.origin_m) part *= factor(Draw::distance, kGeometryChange);
      panel.pixel_size_m /= factor(Draw::pixel_size, kGeometryChange / 4);
    }
    roll(detector.mask);
  }

  void vary(Beam& beam) const {
    for (bb_source& source : beam.sources) {
      shrink_each(source.direction, kGeometryChange);
      store(Vector3d(source.direction).normalized(), source.direction);
      source.wavelength_A /= factor(Draw::wavelength, kGeometryChange);
      shrink(source.weight, kFreeChange);
    }
    shrink(beam.settings.kahn_factor, kSlightChange);
    shrink(beam.settings.fluence_per_m2, kFreeChange);
  }

  // An atom's number follows its species to the next place in their list.
  void vary_atoms(Structure& structure) const {
    for (bb_atom& atom : structure.atoms) {
      shrink_each(atom.position_A, kSlightChange);
      shrink(atom.occupancy, kFreeChange);
      shrink(atom.b_A2, kSlightChange);
      for (double& entry : atom.u_A2) entry *= factor(Draw::displacements, kSlightChange);
      atom.species = (atom.species + 1) % structure.species.size();
    }
  }

  // About the origin t, an operator's shift is T + R t - t. Quarters keep every sum exact.
  void move_origin(std::vector<bb_operator>& symmetry) const {
    const std::uint64_t quarters = bits(Draw::origin);
    const Vector3d origin =
        Vector3d(1 + quarters % 3, 1 + quarters / 3 % 3, 1 + quarters / 9 % 3) / 4;
    for (bb_operator& operation : symmetry) {
      for (int row = 0; row < 3; ++row)
        operation.shift[row] += Vector3d(operation.matrix[row]).dot(origin) - origin[row];
    }
  }

  // One pair of neighbours in each 16 pixels changes places, which keeps the background's
  // statistics and the number of spots.
  void vary_frames(FrameLayout& layout, std::vector<std::int32_t>& pixels) const {
    constexpr std::size_t kStretch = 16;
    for (bb_frame_panel& panel : layout.panels) {
      for (double& part : panel.origin_mm) part *= factor(Draw::distance, kGeometryChange);
    }
    in_parallel(pixels.size() / kStretch, 1U << 20U, [&](std::uint64_t n, std::size_t /*worker*/) {
      std::int32_t* pair = &pixels[n * kStretch + bits(n) % (kStretch - 1)];
      std::swap(pair[0], pair[1]);
    });
  }

  std::uint64_t seed_;
  std::uint64_t parts_;
};

}  // namespace

bool has_named_parts(const Problem& problem) {
  const std::string kernel = problem.kernel();
  return kernel == "simulation" || kernel == "background" || kernel == "direct_sum";
}

ProblemData sibling_of(ProblemData data, std::uint64_t seed, std::uint64_t varied_parts) {
  std::visit(Variation(seed, varied_parts), data);
  return data;
}

}  // namespace braggbench
