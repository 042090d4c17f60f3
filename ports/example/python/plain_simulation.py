"""What the four examples share: the problems that they take, and a few small tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import braggbench

Array = Any  # of any of the four libraries

ELECTRON_RADIUS_SQUARED_M2 = 7.94079248018965e-30
SQUARE = 0  # BB_SQUARE in model/simulation.h


@dataclass
class Tables:
    """Made in each run, on the host."""

    photon_scale: float  # all that stands before the sums
    panel: Array  # rows: the corner, a pixel's fast edge and its slow edge, in metres
    facing_m3: float  # the solid angle is this over |p|^3
    shape: tuple[int, int]  # rows and columns
    # For each source: its direction k, the axes e and m, and (1 / lambda, weight, K).
    sources: Array
    cells: Array  # for each orientation: the rows a, b and c


def tables_of(problem: braggbench.Problem) -> Tables:
    problem = problem.host
    require_plain(problem)
    detector, beam = problem.detector, problem.beam
    panels, cells = detector.panels, cells_of(problem.crystal)
    size_m = panels.pixel_size_m[0]
    samples = detector.oversample**2 * len(cells)
    return Tables(
        problem.scale * ELECTRON_RADIUS_SQUARED_M2 * beam.fluence_per_m2 / samples,
        np.array(
            [panels.origin_m[0], size_m * panels.fast[0], size_m * panels.slow[0]]
        ),
        float(size_m**2 * panels.origin_m[0] @ panels.normal[0]),
        (int(panels.slow_count[0]), int(panels.fast_count[0])),
        sources_of(beam),
        cells,
    )


def require_plain(problem: braggbench.Problem) -> None:
    detector, crystal = problem.detector, problem.crystal
    for feature, is_used in {
        "several panels": len(detector.panels.fast_count) > 1,
        "a mask": len(detector.mask) > 0,
        "a curved or thick sensor": detector.curvature or detector.layer_thickness_m,
        "point pixels": detector.solid_angle == 2,
        "a crystal that is not square": crystal.shape != SQUARE,
        "interpolation": crystal.tricubic,
        "several tables": len(crystal.tables) > 1,
        "a limit of resolution": problem.dmin_A,
        "water": problem.water_per_sample or problem.water_per_pixel,
        "factors for whole pixels": problem.solid_angle_sampling
        or problem.polarisation_sampling,
        "an unpolarised model": not problem.beam.apply_polarisation,
    }.items():
        if is_used:
            raise braggbench.Declined(f"the example does not take {feature}")


def cells_of(crystal: braggbench.Problem) -> Array:
    """The cell, turned about the spindle by each phi step and then by each mosaic domain."""
    cell, u = crystal.cell_A, crystal.spindle
    phi = crystal.first_phi_rad + crystal.phi_step_rad * np.arange(crystal.phi_count)
    cosine, sine = np.cos(phi)[:, None, None], np.sin(phi)[:, None, None]
    turned = (
        cosine * cell + sine * np.cross(u, cell) + (1 - cosine) * np.outer(cell @ u, u)
    )
    domains = crystal.domains.reshape(-1, 3, 3)
    return np.einsum("dij,paj->pdai", domains, turned).reshape(-1, 3, 3)


def sources_of(beam: braggbench.Problem) -> Array:
    """P = [1 + (d.k)^2 - K ((d.e)^2 - (d.m)^2)] / 2, with m along polar axis x k."""
    sources = beam.sources
    m = np.cross(beam.polar_axis, sources.direction)
    m /= np.maximum(np.linalg.norm(m, axis=1, keepdims=True), 1e-300)
    kahn = np.full(len(m), beam.kahn_factor)
    numbers = np.stack([1 / sources.wavelength_A, sources.weight, kahn], axis=1)
    return np.stack(
        [sources.direction, np.cross(sources.direction, m), m, numbers], axis=1
    )
