"""The kernel `simulation` in NumPy, for a square crystal and one flat panel."""

from itertools import product

import numpy as np
from plain_simulation import Array, tables_of

import braggbench


def intensities(crystal: braggbench.Problem, index: Array) -> Array:
    """F^2 L^2 at fractional indices."""
    nearest = np.ceil(index - 0.5)
    offset, count = index - nearest, crystal.cell_count
    lattice = np.prod(count * np.sinc(count * offset) / np.sinc(offset), axis=-1)

    table = crystal.tables[0]
    place = nearest.astype(int) - table.first
    is_inside = np.all((place >= 0) & (place < table.count), axis=-1)
    element = np.ravel_multi_index(np.moveaxis(place, -1, 0), table.count, mode="clip")
    amplitude = np.where(
        is_inside, table.amplitudes[element], crystal.default_amplitude
    )
    return (amplitude * lattice) ** 2


@braggbench.port("simulation", "fp64")
def arrays(problem: braggbench.Problem) -> Array:
    tables = tables_of(problem)
    corner, fast, slow = tables.panel
    row, column = np.indices(tables.shape)[..., None]
    steps = (np.arange(problem.detector.oversample) + 0.5) / problem.detector.oversample

    image = np.zeros(tables.shape)
    for v, u in product(steps, steps):
        point = corner + (column + u) * fast + (row + v) * slow
        distance = np.linalg.norm(point, axis=-1)
        d = point / distance[..., None]
        for k, e, m, (wavenumber, weight, kahn) in tables.sources:
            polarisation = (1 + (d @ k) ** 2 - kahn * ((d @ e) ** 2 - (d @ m) ** 2)) / 2
            q = wavenumber * (d - k)
            scattering = sum(
                intensities(problem.crystal, q @ cell.T) for cell in tables.cells
            )
            image += weight * tables.facing_m3 / distance**3 * polarisation * scattering
    return tables.photon_scale * image
