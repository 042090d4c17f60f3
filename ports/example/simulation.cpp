// A port of model/simulation.h for a square crystal and flat, thin panels. It declines the rest.
#include "model/simulation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <vector>

#include "model/port.h"

struct bb_job {
  const bb_simulation* problem;
  std::vector<double> photons;
};

namespace {

constexpr double kPi = 3.141592653589793;

struct Vector {
  double x, y, z;
};

Vector vector_at(const double* xyz) { return {xyz[0], xyz[1], xyz[2]}; }
Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vector operator*(double s, Vector a) { return {s * a.x, s * a.y, s * a.z}; }
double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vector cross(Vector a, Vector b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

using Cell = std::array<Vector, 3>;

// The cell, turned about the spindle by each phi step and then by each mosaic domain.
std::vector<Cell> cells_of(const bb_crystal& crystal) {
  const Vector u = vector_at(crystal.spindle);
  std::vector<Cell> cells;
  for (std::uint32_t step = 0; step < crystal.phi_count; ++step) {
    const double phi = crystal.first_phi_rad + step * crystal.phi_step_rad;
    for (std::size_t domain = 0; domain < crystal.domain_count; ++domain) {
      const double* rows = crystal.domains + 9 * domain;
      Cell& cell = cells.emplace_back();
      for (int axis = 0; axis < 3; ++axis) {
        const Vector a = vector_at(crystal.cell_A[axis]);
        const Vector v =
            std::cos(phi) * a + std::sin(phi) * cross(u, a) + (1 - std::cos(phi)) * dot(u, a) * u;
        cell[axis] = {dot(vector_at(rows), v), dot(vector_at(rows + 3), v),
                      dot(vector_at(rows + 6), v)};
      }
    }
  }
  return cells;
}

// F^2 L^2, where L is the product of sin(pi N D) / sin(pi D) over the axes.
double intensity(const bb_crystal& crystal, const bb_structure_factors& table, const Cell& cell,
                 Vector q) {
  double lattice = 1;
  std::int64_t element = 0;
  bool is_inside = true;
  for (int axis = 0; axis < 3; ++axis) {
    const double index = dot(cell[axis], q);
    const double nearest = std::ceil(index - 0.5);
    const double angle = kPi * (index - nearest);
    const double count = crystal.cell_count[axis];
    lattice *= angle == 0 ? count : std::sin(count * angle) / std::sin(angle);
    const auto place = static_cast<std::int64_t>(nearest) - table.first[axis];
    is_inside = is_inside && place >= 0 && place < table.count[axis];
    element = element * table.count[axis] + place;
  }
  return std::pow((is_inside ? table.amplitudes[element] : crystal.default_amplitude) * lattice, 2);
}

// P = [1 + (d.k)^2 - K ((d.e)^2 - (d.m)^2)] / 2, with m along polar axis x k, and e = k x m.
double polarisation(const bb_beam& beam, Vector k, Vector d) {
  if (beam.apply_polarisation == 0) return 1;
  const Vector m = cross(vector_at(beam.polar_axis), k);
  const double in_plane =
      (std::pow(dot(d, cross(k, m)), 2) - std::pow(dot(d, m), 2)) / std::max(dot(m, m), 1e-300);
  return (1 + dot(d, k) * dot(d, k) - beam.kahn_factor * in_plane) / 2;
}

// The sum over sources and cells at one point of a panel, which is given in pixels.
double sum_at(const bb_simulation& problem, const std::vector<Cell>& cells, const bb_panel& panel,
              double x, double y) {
  const Vector origin_m = vector_at(panel.origin_m);
  const double size_m = panel.pixel_size_m;
  const Vector point_m =
      origin_m + size_m * (x * vector_at(panel.fast) + y * vector_at(panel.slow));
  const double distance_m = std::sqrt(dot(point_m, point_m));
  const Vector d = 1 / distance_m * point_m;
  double sum = 0;
  for (std::uint32_t n = 0; n < problem.beam->source_count; ++n) {
    const bb_source& source = problem.beam->sources[n];
    const Vector k = vector_at(source.direction);
    const Vector q = 1 / source.wavelength_A * (d + -1 * k);
    double scattering = 0;
    for (const Cell& cell : cells)
      scattering += intensity(*problem.crystal, problem.crystal->tables[source.table], cell, q);
    sum += source.weight * polarisation(*problem.beam, k, d) * scattering;
  }
  return sum * size_m * size_m * dot(origin_m, vector_at(panel.normal)) / std::pow(distance_m, 3);
}

bool is_plain(const bb_simulation& problem) {
  const bb_detector& detector = *problem.detector;
  return problem.crystal->shape == BB_SQUARE && problem.crystal->tricubic == 0 &&
         detector.curvature == BB_FLAT && detector.layer_thickness_m == 0 &&
         detector.solid_angle != BB_SOLID_ANGLE_POINT && detector.mask == nullptr &&
         problem.dmin_A == 0 && problem.water_per_sample == 0 && problem.water_per_pixel == 0 &&
         problem.solid_angle_sampling == BB_EVERY_SAMPLE &&
         problem.polarisation_sampling == BB_EVERY_SAMPLE;
}

bb_status upload(bb_context* /*context*/, const void* given, bb_job** job, bb_text* reason) try {
  const auto* problem = static_cast<const bb_simulation*>(given);
  if (!is_plain(*problem)) {
    std::snprintf(reason->text, sizeof reason->text,
                  "the example takes only plain square crystals");
    return BB_UNSUPPORTED;
  }
  *job = new bb_job{problem, std::vector<double>(problem->detector->pixel_count)};
  return BB_OK;
} catch (const std::exception& error) {  // no exception may cross the C interface
  std::snprintf(reason->text, sizeof reason->text, "%s", error.what());
  return BB_ERROR;
}

// Each pixel is independent of the others: this is the loop to give to a GPU.
bb_status run(bb_job* job, bb_text* reason) try {
  const bb_simulation& problem = *job->problem;
  const std::vector<Cell> cells = cells_of(*problem.crystal);
  const std::uint32_t n = problem.detector->oversample;
  const double scale = problem.scale * BB_ELECTRON_RADIUS_SQUARED_M2 *
                       problem.beam->fluence_per_m2 /
                       (1.0 * n * n * static_cast<double>(cells.size()));
  auto pixel = job->photons.begin();
  for (std::uint32_t number = 0; number < problem.detector->panel_count; ++number) {
    const bb_panel& panel = problem.detector->panels[number];
    for (std::uint32_t row = 0; row < panel.slow_count; ++row) {
      for (std::uint32_t column = 0; column < panel.fast_count; ++column) {
        double sum = 0;
        for (std::uint32_t v = 0; v < n; ++v) {
          for (std::uint32_t u = 0; u < n; ++u)
            sum += sum_at(problem, cells, panel, column + (u + 0.5) / n, row + (v + 0.5) / n);
        }
        *pixel++ = scale * sum;
      }
    }
  }
  return BB_OK;
} catch (const std::exception& error) {
  std::snprintf(reason->text, sizeof reason->text, "%s", error.what());
  return BB_ERROR;
}

bb_status download(bb_job* job, std::uint32_t /*output*/, void* host, std::uint64_t size_bytes,
                   bb_text* /*reason*/) {
  std::memcpy(host, job->photons.data(), size_bytes);
  return BB_OK;
}

void release(bb_job* job) { delete job; }

// The members that stay zero, here and in the port, are optional.
constexpr bb_variant kSerial = [] {
  bb_variant variant{};
  variant.struct_size = sizeof variant;
  variant.kernel = "simulation";
  variant.name = "serial";
  variant.precision = BB_FP64;
  variant.upload = upload;
  variant.run = run;
  variant.download = download;
  variant.release = release;
  return variant;
}();

constexpr std::array kVariants{&kSerial};

constexpr bb_port kPort = [] {
  bb_port port{};
  port.struct_size = sizeof port;
  port.interface_version = BB_INTERFACE_VERSION;
  port.processor = BB_CPU;
  port.name = "example-simulation";
  port.variants = kVariants.data();
  port.variant_count = kVariants.size();
  return port;
}();

}  // namespace

const bb_port* bb_get_port() { return &kPort; }
