"""The kernel `simulation` in PyTorch, for a square crystal and one flat panel."""

from itertools import product

import torch
from plain_simulation import Array, tables_of

import braggbench


def intensities(crystal: braggbench.Problem, index: Array) -> Array:
    """F^2 L^2 at fractional indices."""
    nearest = torch.ceil(index - 0.5)
    offset, count = index - nearest, crystal.cell_count
    lattice = (count * torch.sinc(count * offset) / torch.sinc(offset)).prod(-1)

    table = crystal.tables[0]
    place = nearest.long() - table.first
    is_inside = ((place >= 0) & (place < table.count)).all(-1)
    box = table.amplitudes.view(*table.host.count.tolist())
    amplitude = box[(place * is_inside[..., None]).unbind(-1)]
    return (torch.where(is_inside, amplitude, crystal.default_amplitude) * lattice) ** 2


@braggbench.port("simulation", "fp64", library="torch")
def eager(problem: braggbench.Problem) -> Array:
    tables = tables_of(problem)
    like = problem.crystal.cell_A  # doubles on the device
    corner, fast, slow = like.new_tensor(tables.panel)
    sources, cells = like.new_tensor(tables.sources), like.new_tensor(tables.cells)
    row = torch.arange(tables.shape[0]).to(like)[:, None, None]
    column = torch.arange(tables.shape[1]).to(like)[:, None]
    n = problem.detector.oversample

    image = like.new_zeros(tables.shape)
    for v, u in product(range(n), range(n)):
        point = corner + (column + (u + 0.5) / n) * fast + (row + (v + 0.5) / n) * slow
        distance = point.norm(dim=-1)
        d = point / distance[..., None]
        for k, e, m, (wavenumber, weight, kahn) in sources:
            polarisation = (1 + (d @ k) ** 2 - kahn * ((d @ e) ** 2 - (d @ m) ** 2)) / 2
            q = wavenumber * (d - k)
            scattering = sum(intensities(problem.crystal, q @ cell.T) for cell in cells)
            image += weight * tables.facing_m3 / distance**3 * polarisation * scattering
    return tables.photon_scale * image
