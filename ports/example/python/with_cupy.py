"""The kernel `simulation` in CuPy, for a square crystal and one flat panel."""

import cupy
from plain_simulation import Array, tables_of

import braggbench

HELPERS = """
typedef const double* Row;
__device__ double dot(Row a, Row b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
__device__ double square(double x) { return x * x; }
"""

# A thread for each pixel i.
ONE_PIXEL = """
photons = 0;
for (int point = 0; point < n * n; ++point) {
  const double x = i % width + (point % n + 0.5) / n, y = i / width + (point / n + 0.5) / n;
  double d[3];
  for (int j = 0; j < 3; ++j) d[j] = panel[j] + x * panel[3 + j] + y * panel[6 + j];
  const double inverse = rsqrt(dot(d, d));
  for (int j = 0; j < 3; ++j) d[j] *= inverse;

  for (int s = 0; s < sources.size(); s += 12) {
    const Row k = &sources[s], e = k + 3, m = k + 6;
    const double wavenumber = k[9], weight = k[10], kahn = k[11];
    const double polarisation =
        (1 + square(dot(d, k)) - kahn * (square(dot(d, e)) - square(dot(d, m)))) / 2;
    double q[3];
    for (int j = 0; j < 3; ++j) q[j] = wavenumber * (d[j] - k[j]);

    for (int c = 0; c < cells.size(); c += 9) {
      double lattice = 1;
      long long element = 0;
      bool is_inside = true;
      for (int j = 0; j < 3; ++j) {
        const double index = dot(&cells[c + 3 * j], q), nearest = ceil(index - 0.5);
        const double offset = index - nearest;
        lattice *= offset == 0 ? cell_count[j] : sinpi(cell_count[j] * offset) / sinpi(offset);
        const int place = int(nearest) - first[j];
        is_inside = is_inside && place >= 0 && place < count[j];
        element = element * count[j] + place;
      }
      const double amplitude = is_inside ? amplitudes[element] : default_amplitude;
      photons += weight * inverse * inverse * inverse * polarisation * square(amplitude * lattice);
    }
  }
}
photons *= scale;
"""

each_pixel = cupy.ElementwiseKernel(
    "float64 scale, int32 width, int32 n, raw float64 panel, raw float64 sources, "
    "raw float64 cells, raw int64 cell_count, raw float64 amplitudes, raw int32 first, "
    "raw int32 count, float64 default_amplitude",
    "float64 photons",
    ONE_PIXEL,
    "simulate",
    preamble=HELPERS,
)


@braggbench.port("simulation", "fp64", library="cupy")
def elementwise(problem: braggbench.Problem) -> Array:
    tables, crystal = tables_of(problem), problem.crystal
    table = crystal.tables[0]
    return each_pixel(
        tables.photon_scale * tables.facing_m3,
        tables.shape[1],
        problem.detector.oversample,
        *(
            cupy.asarray(one.ravel())
            for one in (tables.panel, tables.sources, tables.cells)
        ),
        crystal.cell_count,
        table.amplitudes,
        table.first,
        table.count,
        crystal.default_amplitude,
        cupy.empty(tables.shape),
    )
