// Faults of the diffraction image.
#include <algorithm>
#include <cmath>
#include <optional>

#include "kernels/simulation/faults_plan.hpp"
#include "support/seeded.hpp"
#include "validate/faults/catalogue.hpp"

namespace braggbench::ports::faults {
namespace {

void store(Vec3 vector, double* xyz) {
  xyz[0] = vector.x;
  xyz[1] = vector.y;
  xyz[2] = vector.z;
}

void count_phi_steps_in_16_bits(SimulationPlan& plan) {
  const int steps = static_cast<std::int16_t>(plan.crystal().phi_count);
  plan.problem.settings.scale *= std::max(steps, 0) / static_cast<double>(plan.crystal().phi_count);
  plan.crystal().phi_count = std::max(steps, 1);
}

void form_indices_in_fp32(SimulationPlan& plan) {
  plan.lattice = [](const bb_crystal& crystal, Vec3 index) {
    return lattice_factor_at(crystal, {in_fp32(index.x), in_fp32(index.y), in_fp32(index.z)});
  };
}

Ray ray_turned_in_fp32(const bb_detector& detector, Pixel pixel, SamplePoint point) {
  Ray ray = ray_to(detector, pixel, point);
  if (detector.curvature != BB_TURNED_BEAM) return ray;
  const auto turn = [](Vec3 v, Vec3 axis, double angle_rad) {
    const double cosine = in_fp32(std::cos(angle_rad));
    return cosine * v + in_fp32(std::sin(angle_rad)) * cross(axis, v) +
           (dot(axis, v) * (1 - cosine)) * axis;
  };
  const bb_panel& panel = detector.panels[pixel.panel];
  const double depth_m = (point.layer + detector.layer_depth_fraction) * detector.layer_thickness_m;
  const Vec3 flat_m = surface_point_m(detector, panel, pixel.fast, pixel.slow, point) +
                      depth_m * as_vec3(panel.normal);
  const Vec3 angles_rad = (1 / detector.curvature_radius_m) * flat_m;
  const Vec3 turned =
      turn(turn(as_vec3(detector.curvature_beam), as_vec3(panel.slow), angles_rad.y),
           as_vec3(panel.fast), angles_rad.z);
  ray.direction = (1 / length(turned)) * turned;
  return ray;
}

// One step past the box is let through, to the next row or to zeros that follow the table.
double amplitude_clamped_to_size(const bb_crystal& crystal, const AmplitudeTable& table,
                                 Vec3 index) {
  const Node node = node_near(index);
  const auto& [first, count] = table.box;
  const Node within{node.h - first.h, node.k - first.k, node.l - first.l};
  const int beyond = std::max({within.h - count.h, within.k - count.k, within.l - count.l});
  if (beyond != 0 || std::min({within.h, within.k, within.l}) < 0)
    return amplitude_of(crystal, table, index);
  const int position = (within.h * count.k + within.k) * count.l + within.l;
  return position < count.h * count.k * count.l ? table.amplitudes[position] : 0;
}

// Without a file of F, a table has a single element.
void size_table_from_unset_bounds(SimulationPlan& plan) {
  constexpr std::int32_t kLeftOnTheStack = 0x5A5A;
  for (StructureFactors& table : plan.problem.crystal.tables) {
    if (table.amplitudes.size() == 1) table.count.fill(kLeftOnTheStack);
  }
}

double with_water_twice(const SimulationScene& scene, Pixel pixel, double photons) {
  if (scene.settings.water_per_pixel == 0) return with_pixel_factors(scene, pixel, photons);
  SimulationScene dry = scene;
  dry.settings.water_per_pixel = 0;
  return with_pixel_factors(dry, pixel, photons) + 2 * scene.photon_scale *
                                                       scene.settings.water_per_pixel *
                                                       first_sample_polarisation(scene, pixel);
}

// Each interpolation finds the 4 x 4 x 4 values that the one before it loaded.
void share_tricubic_scratch(SimulationPlan& plan) {
  plan.amplitude = [in_scratch = std::optional<Vec3>()](
                       const bb_crystal& crystal, const AmplitudeTable& table, Vec3 index) mutable {
    if (crystal.tricubic == 0 || !can_interpolate(table.box, index))
      return amplitude_of(crystal, table, index);
    const Vec3 corner{std::floor(index.x), std::floor(index.y), std::floor(index.z)};
    const Vec3 found = std::exchange(in_scratch, corner).value_or(corner);
    return amplitude_of(crystal, table, found + (index - corner));
  };
}

void fix_fudge_at_one(SimulationPlan& plan) {
  bb_crystal& crystal = plan.crystal();
  const Mat3 metric = as_mat3(crystal.spot_metric);
  // The metric is the root of the fudge factor times diag(Na, Nb, Nc), or times N [a* b* c*].
  const bool counts_cells = metric.x.y == 0 && metric.x.z == 0 && metric.y.z == 0;
  const Vec3 a_star = {metric.x.x, metric.y.x, metric.z.x};
  const double root = counts_cells ? metric.x.x / crystal.cell_count[0]
                                   : dot(a_star, as_vec3(crystal.cell_A[0])) / total_cells(crystal);
  for (auto& row : crystal.spot_metric) store((1 / root) * as_vec3(row), row);
}

Ray ray_with_last_solid_angle(const bb_detector& detector, Pixel pixel, SamplePoint point) {
  const std::uint32_t last = detector.oversample - 1;
  Ray ray = ray_to(detector, pixel, point);
  ray.solid_angle = ray_to(detector, pixel, {point.layer, last, last}).solid_angle;
  return ray;
}

void draw_domains_anew(SimulationPlan& plan) {
  constexpr double kSpreadRad = 0.02;
  std::vector<double>& domains = plan.problem.crystal.domains;
  if (domains.size() == 9) return;
  for (std::size_t first = 0; first < domains.size(); first += 9) {
    const auto draw = [&](std::uint32_t stream) { return seeded_uniform(1, first, stream) - 0.5; };
    const Vec3 turn_rad = kSpreadRad * Vec3{draw(0), draw(1), draw(2)};
    for (std::size_t row = 0; row < 3; ++row) {
      double unit[3]{};
      unit[row] = 1;
      store(rotate(as_vec3(unit), (1 / length(turn_rad)) * turn_rad, length(turn_rad)),
            &domains[first + 3 * row]);
    }
  }
}

void transpose_cell(SimulationPlan& plan) {
  auto& cell_A = plan.crystal().cell_A;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < row; ++column)
      std::swap(cell_A[row][column], cell_A[column][row]);
  }
}

void shift_panels(SimulationPlan& plan, double fast_pixels, double slow_pixels) {
  for (bb_panel& panel : plan.problem.detector.panels) {
    const Vec3 shift = fast_pixels * as_vec3(panel.fast) + slow_pixels * as_vec3(panel.slow);
    store(as_vec3(panel.origin_m) + panel.pixel_size_m * shift, panel.origin_m);
  }
}

void take_distance_along_beam(SimulationPlan& plan) {
  plan.trace = [beam = as_vec3(plan.problem.beam.sources.front().direction)](
                   const bb_detector& detector, Pixel pixel, SamplePoint point) {
    Ray ray = ray_to(detector, pixel, point);
    ray.solid_angle /= dot(beam, as_vec3(detector.panels[pixel.panel].normal));
    return ray;
  };
}

// A thread finds its pixel from the number of its first sample.
void number_samples_in_32_bits(SimulationPlan& plan) {
  plan.locate = [steps = plan.step_count()](const bb_detector& detector, std::uint64_t element) {
    return pixel_at(detector, static_cast<std::uint32_t>(element * steps) / steps);
  };
}

// A square crystal's L becomes the product of grating(N, h - round(h)) over the axes.
void replace_grating(SimulationPlan& plan, double (*grating)(double cells, double offset)) {
  if (plan.crystal().shape != BB_SQUARE) return;
  plan.lattice = [grating](const bb_crystal& crystal, Vec3 index) {
    const Vec3 offset = offset_from_node(index);
    return grating(crystal.cell_count[0], offset.x) * grating(crystal.cell_count[1], offset.y) *
           grating(crystal.cell_count[2], offset.z);
  };
}

double grating_by_fast_sines(double cells, double offset) {
  const auto sine = [](double angle_rad) { return std::sin(static_cast<float>(angle_rad)); };
  return offset == 0 ? cells : sine(kPi * cells * offset) / sine(kPi * offset);
}

double grating_without_limit(double cells, double offset) {
  return std::sin(kPi * cells * offset) / std::sin(kPi * offset);
}

// Of the spots that the middle source puts on the detector, it drops the one of least F.
void cull_weakest_spot(SimulationPlan& plan) {
  constexpr double kReachSquared = 6;  // in rho^2, where a Gaussian has 5e-9 of its peak
  const bb_crystal& crystal = plan.crystal();
  if (crystal.shape != BB_GAUSS && crystal.shape != BB_TOPHAT) return;
  const bb_detector detector = plan.problem.detector.view();
  const bb_source& source = plan.problem.beam.sources[plan.problem.beam.sources.size() / 2];
  const bb_structure_factors table = plan.problem.crystal.tables[source.table].view();
  double least = INFINITY;
  Node weakest{};
  for (std::uint64_t element = 0; element < detector.pixel_count; ++element) {
    const Ray ray = ray_to(detector, pixel_at(detector, element), {});
    const Vec3 index = as_mat3(crystal.cell_A) * scattering_vector_per_A(ray, source);
    if (rho_squared(crystal, offset_from_node(index)) > kReachSquared) continue;
    const double amplitude = amplitude_at(table.amplitudes, box_of(table), node_near(index), 0);
    if (amplitude <= 0 || amplitude >= least) continue;
    least = amplitude;
    weakest = node_near(index);
  }
  if (std::isinf(least)) return;
  StructureFactors& culled = plan.problem.crystal.tables[source.table];
  culled.amplitudes[culled.position({weakest.h, weakest.k, weakest.l})] = 0;
}

constexpr Injection<SimulationPlan> kSimulationFaults[] = {
    // From the histories of nanoBragg.c, simtbx and nanoBragg in PyTorch.
    {{"steps-in-16-bits", "many-steps", "The number of phi steps wraps round in 16 bits"},
     count_phi_steps_in_16_bits},
    {{"polarisation-unset", "rotation", "With -nopolar, P keeps its first value of 0"},
     [](SimulationPlan& plan) {
       plan.polarisation = [](const bb_beam& beam, Vec3 incident, Vec3 scattered) {
         return beam.apply_polarisation == 0 ? 0 : polarisation_factor(beam, incident, scattered);
       };
     }},
    {{"incident-from-x", "square", "In P, the beam's y and z are both read from its x"},
     [](SimulationPlan& plan) {
       plan.polarisation = [](const bb_beam& beam, Vec3 incident, Vec3 scattered) {
         const double x = std::copysign(1 / std::sqrt(3.0), incident.x);
         return polarisation_factor(beam, {x, x, x}, scattered);
       };
     }},
    {{"polarisation-of-last-source", "nanobragg-model",
      "A pixel's one P is from the last source, not the first"},
     [](SimulationPlan& plan) {
       std::reverse(plan.problem.beam.sources.begin(), plan.problem.beam.sources.end());
     }},
    {{"fp32-indices", "large-crystal", "h, k and l are rounded to fp32 before they are reduced",
      Precision::mixed},
     form_indices_in_fp32},
    {{"fp32-curvature", "nanobragg-curved-fringes",
      "nanoBragg's curved detector is turned by fp32 sines and cosines", Precision::mixed},
     [](SimulationPlan& plan) { plan.trace = ray_turned_in_fp32; }},
    {{"table-clamped-to-size", "table-edge", "An index into F may be the table's size"},
     [](SimulationPlan& plan) { plan.amplitude = amplitude_clamped_to_size; }},
    {{"table-bounds-unset", "large-crystal", "Without -hkl, the table is sized from unset bounds",
      Precision::fp64, nullptr, kOutOfMemory},
     size_table_from_unset_bounds},
    {{"water-twice", "nanobragg-model",
      "Water is added twice, without the solid angle and absorption"},
     [](SimulationPlan& plan) { plan.finish = with_water_twice; }},
    {{"shared-tricubic-scratch", "table-edge", "Threads share the interpolation's scratch array"},
     share_tricubic_scratch},
    {{"fudge-ignored", "round", "-fudge is fixed at 1"}, fix_fudge_at_one},
    {{"tricubic-ignored", "table-edge", "The nearest F is taken though tricubic is asked for"},
     [](SimulationPlan& plan) { plan.crystal().tricubic = 0; }},
    {{"attenuation-inverted", "thick-tilted", "The attenuation length is used as its inverse"},
     [](SimulationPlan& plan) {
       bb_detector& detector = plan.problem.detector.settings;
       if (detector.layer_thickness_m > 0)
         detector.attenuation_length_m = 1 / detector.attenuation_length_m;
     }},
    {{"solid-angle-of-last-subpixel", "square", "The last sub-pixel's solid angle serves for all"},
     [](SimulationPlan& plan) { plan.trace = ray_with_last_solid_angle; }},
    {{"panel-sizes-swapped", "square", "A panel's fast and slow sizes are swapped"},
     [](SimulationPlan& plan) {
       for (bb_panel& panel : plan.problem.detector.panels)
         std::swap(panel.fast_count, panel.slow_count);
     }},
    {{"normal-of-either-hand", "panels", "The normal is f x s, even if that points at the sample"},
     [](SimulationPlan& plan) {
       for (bb_panel& panel : plan.problem.detector.panels)
         store(cross(as_vec3(panel.fast), as_vec3(panel.slow)), panel.normal);
     }},
    {{"domains-redrawn", "panels", "The given mosaic domains are replaced by random ones"},
     draw_domains_anew},
    {{"cell-transposed", "square", "The orientation matrix is read transposed"}, transpose_cell},
    {{"steps-divided-twice", "square", "The sum is divided twice by the number of steps"},
     [](SimulationPlan& plan) {
       plan.problem.settings.scale /= static_cast<double>(plan.step_count());
     }},
    {{"unpolarised-skipped", "square", "P is skipped when the Kahn factor is 0"},
     [](SimulationPlan& plan) {
       bb_beam& beam = plan.problem.beam.settings;
       if (beam.kahn_factor == 0) beam.apply_polarisation = 0;
     }},
    {{"half-pixel", "one-pixel", "The beam centre lacks MOSFLM's half pixel"},
     [](SimulationPlan& plan) { shift_panels(plan, 0.5, 0.5); }},
    {{"distance-along-beam", "thick-tilted",
      "The solid angle takes the distance along the beam, not the closest"},
     take_distance_along_beam},

    // Faults of any port to a GPU.
    {{"last-block-skipped", "square", "The number of blocks is rounded down"},
     [](SimulationPlan& plan) { plan.grid.blocks_for = full_blocks_only; }},
    {{"index-overflow", nullptr, "Samples are numbered in 32 bits", Precision::fp64, "exafel"},
     number_samples_in_32_bits},
    {{"fp32-pixel-sum", "many-steps", "A pixel's running sum is in fp32", Precision::mixed},
     [](SimulationPlan& plan) {
       plan.add = [](double sum, double term) { return in_fp32(sum + term); };
     }},
    {{"fast-math-fringes", "large-crystal", "sin(pi N h) is taken in fp32, unreduced",
      Precision::mixed},
     [](SimulationPlan& plan) { replace_grating(plan, grating_by_fast_sines); }},
    {{"weak-spot-culled", "sparse-spots", "The cull loses one weak spot", Precision::fp64,
      "exafel"},
     cull_weakest_spot},
    {{"tails-culled", "sparse-spots", "Gaussian spots are cut off at 1e-10 of their peaks"},
     [](SimulationPlan& plan) { plan.crystal().gauss_floor = 1e-10; }},
    {{"cull-by-mean-cell", "wide-rotation", "The cull looks at the mean orientation alone"},
     [](SimulationPlan& plan) { plan.cull_allows_for_spread = false; }},
    {{"nan-on-node", "on-the-nodes", "The lattice factor is 0 / 0 at a whole index"},
     [](SimulationPlan& plan) { replace_grating(plan, grating_without_limit); }},
    {{"columns-from-one", "square", "A row's pixels are counted from 1"},
     [](SimulationPlan& plan) { shift_panels(plan, 1, 0); }},
    {{"image-by-columns", "square", "The image is stored by columns"},
     [](SimulationPlan& plan) {
       plan.locate = [](const bb_detector& detector, std::uint64_t element) {
         const PanelElement place(detector, element);
         const Pixel swapped = place.in_rows_of(detector.panels[place.panel].slow_count);
         return Pixel{place.panel, swapped.slow, swapped.fast};
       };
     }},
    {{"mask-ignored", "cuts-and-water", "Masked pixels are computed"},
     [](SimulationPlan& plan) { plan.problem.detector.mask.clear(); }},
    {{"first-table-for-all", "channels", "Every wavelength takes the first table of F"},
     [](SimulationPlan& plan) {
       for (bb_source& source : plan.problem.beam.sources) source.table = 0;
     }},
};

}  // namespace

void simulation_faults(Catalogue& catalogue) {
  catalogue.add<SimulationPlan, kSimulationFaults>({.small = "square",
                                                    .past_65536 = "past-65536-pixels",
                                                    .past_a_million = "megapixel",
                                                    .timed = "past-65536-pixels"});
}

}  // namespace braggbench::ports::faults
