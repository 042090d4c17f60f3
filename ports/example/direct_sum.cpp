// A complete port of one kernel, to copy and make your own: first the formula of
// model/direct_sum.h, then the four functions that the harness calls, then the table that lists
// them.
#include "model/direct_sum.h"

#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <vector>

#include "model/port.h"

using Complex = std::complex<double>;

// What lives from `upload` to `release`. A GPU port keeps its device arrays here.
struct bb_job {
  const bb_direct_sum* problem;
  std::vector<Complex> factors;
};

namespace {

using Row = std::array<double, 3>;

constexpr double kPi = 3.141592653589793;

double dot(const Row& a, const double* b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Row operator*(const Row& a, const double (&m)[3][3]) {
  return {a[0] * m[0][0] + a[1] * m[1][0] + a[2] * m[2][0],
          a[0] * m[0][1] + a[1] * m[1][1] + a[2] * m[2][1],
          a[0] * m[0][2] + a[1] * m[1][2] + a[2] * m[2][2]};
}

// exp(2 pi i turns). Whole turns go first, so that a large phase keeps its last bits.
Complex phasor(double turns) { return std::polar(1.0, 2 * kPi * (turns - std::rint(turns))); }

// f(s) = sum of a exp(-b s^2) + c + f' + i f''
Complex form_factor(const bb_species& species, double s_squared) {
  Complex f(species.c + species.f_prime, species.f_double_prime);
  for (int n = 0; n < 4; ++n) f += species.a[n] * std::exp(-species.b_A2[n] * s_squared);
  return f;
}

// D = exp(-B s^2), or exp(-2 pi^2 g U g^T) for an anisotropic atom.
double debye_waller(const bb_atom& atom, const Row& g, double s_squared) {
  if (atom.anisotropic == 0) return std::exp(-atom.b_A2 * s_squared);
  const double* u = atom.u_A2;
  const double tensor_A2[3][3] = {{u[0], u[3], u[4]}, {u[3], u[1], u[5]}, {u[4], u[5], u[2]}};
  return std::exp(-2 * kPi * kPi * dot(g * tensor_A2, g.data()));
}

// The sum of q f(s) D exp(2 pi i g.r) over the atoms as they stand, for g in reciprocal angstroms.
Complex atom_sum(const bb_direct_sum& problem, const Row& g, double s_squared) {
  Complex sum;
  for (std::uint32_t n = 0; n < problem.atom_count; ++n) {
    const bb_atom& atom = problem.atoms[n];
    sum += atom.occupancy * form_factor(problem.species[atom.species], s_squared) *
           debye_waller(atom, g, s_squared) * phasor(dot(g, atom.position_A));
  }
  return sum;
}

// One cell. Instead of moving each atom by a copy (M, v) and an operator (R, T), move the index:
// H.(R A (M r + v) + T) = (H R A M).r + (H R A).v + H.T
Complex cell_sum(const bb_direct_sum& problem, const Row& h) {
  const Row scattering_per_A = h * problem.fractionalise_per_A;
  const double s_squared = dot(scattering_per_A, scattering_per_A.data()) / 4;
  Complex sum;
  for (std::uint32_t n = 0; n < problem.symmetry_count; ++n) {
    const bb_operator& symmetry = problem.symmetry[n];
    const Row turned_per_A = h * symmetry.matrix * problem.fractionalise_per_A;
    for (std::uint32_t m = 0; m < problem.copy_count; ++m) {
      const bb_operator& copy = problem.copies[m];
      sum += atom_sum(problem, turned_per_A * copy.matrix, s_squared) *
             phasor(dot(turned_per_A, copy.shift) + dot(h, symmetry.shift));
    }
  }
  return sum;
}

// The sum of exp(2 pi i h u) over u = 0 ... N - 1, a geometric series.
Complex row_of_cells(double h, double cells) {
  const double offset = h - std::rint(h);
  if (offset == 0) return cells;
  const double fringes = std::sin(kPi * cells * offset) / std::sin(kPi * offset);
  return fringes * phasor((cells - 1) * offset / 2);
}

// L(H): a block of cells at each shift.
Complex lattice_sum(const bb_direct_sum& problem, const Row& h) {
  Complex sum;
  for (std::uint64_t n = 0; n < problem.cell_shift_count; ++n) {
    sum += phasor(dot(h, &problem.cell_shifts[3 * n]));
  }
  for (int axis = 0; axis < 3; ++axis) sum *= row_of_cells(h[axis], problem.block[axis]);
  return sum;
}

// The problem stays valid until `release`, so a port on the host need not copy it.
bb_status upload(bb_context* /*context*/, const void* problem, bb_job** job, bb_text* reason) {
  const auto* sum = static_cast<const bb_direct_sum*>(problem);
  try {
    *job = new bb_job{sum, std::vector<Complex>(sum->index_count)};
    return BB_OK;
  } catch (const std::exception& error) {  // no exception may cross the C interface
    std::snprintf(reason->text, sizeof reason->text, "%s", error.what());
    return BB_ERROR;
  }
}

// Each index is independent of the others: this is the loop to give to a GPU.
bb_status run(bb_job* job, bb_text* /*reason*/) {
  const bb_direct_sum& problem = *job->problem;
  for (std::uint64_t n = 0; n < problem.index_count; ++n) {
    const Row h{problem.indices[3 * n], problem.indices[3 * n + 1], problem.indices[3 * n + 2]};
    job->factors[n] = lattice_sum(problem, h) * cell_sum(problem, h);
  }
  return BB_OK;
}

bb_status download(bb_job* job, std::uint32_t /*output*/, void* host, std::uint64_t size_bytes,
                   bb_text* /*reason*/) {
  std::memcpy(host, job->factors.data(), size_bytes);
  return BB_OK;
}

void release(bb_job* job) { delete job; }

// The members that stay zero, here and in the port, are optional.
constexpr bb_variant kSerial = [] {
  bb_variant variant{};
  variant.struct_size = sizeof variant;
  variant.kernel = "direct_sum";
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
  port.name = "example";
  port.variants = kVariants.data();
  port.variant_count = kVariants.size();
  return port;
}();

}  // namespace

const bb_port* bb_get_port() { return &kPort; }
