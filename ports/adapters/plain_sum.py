"""What cctbx's and gemmi's direct sums share: whole indices, and one cell of listed atoms."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import braggbench

TWELFTHS = 12  # in which both libraries can hold an operator's shift


@dataclass
class Atom:
    position: Any  # fractional
    occupancy: float
    b_A2: float
    u_A2: tuple[float, ...] | None  # Cartesian, in the order 11 22 33 12 13 23
    species: int


def whole(numbers: Any, lacking: str) -> Any:
    """The same as integers, or else it declines."""
    if np.any(abs(numbers - np.rint(numbers)) > 1e-13):
        raise braggbench.Declined(f"the library's direct sum has no {lacking}")
    return np.rint(numbers).astype(int)


def indices_of(problem: braggbench.Problem) -> Any:
    if len(problem.cell_shifts) > 1 or problem.block.max() > 1:
        raise braggbench.Declined("the library's direct sum has no sum over cells")
    whole(problem.cell_shifts, "displaced cell")
    return whole(problem.indices, "fractional indices")


def operators_of(problem: braggbench.Problem) -> Iterator[tuple[Any, Any]]:
    """Each as a matrix, and a shift in twelfths."""
    matrices = whole(problem.symmetry.matrix, "such symmetry")
    return zip(
        matrices, whole(TWELFTHS * problem.symmetry.shift, "such symmetry") % TWELFTHS
    )


def edges_of(problem: braggbench.Problem) -> Any:
    """The cell's axes as columns. Both libraries put a along x, and b in the xy plane."""
    edges_A = np.linalg.inv(problem.fractionalise_per_A.reshape(3, 3))
    if abs(np.tril(edges_A, -1)).max() > 1e-12 or edges_A.diagonal().min() < 0:
        raise braggbench.Declined("the library's direct sum has no turned cell")
    return edges_A


def cell_of(problem: braggbench.Problem) -> list[float]:
    """a, b, c, alpha, beta and gamma."""
    edges_A = edges_of(problem).T
    lengths_A = np.linalg.norm(edges_A, axis=1)
    a, b, c = edges_A / lengths_A[:, None]
    return [*lengths_A.tolist(), *np.degrees(np.arccos([b @ c, a @ c, a @ b])).tolist()]


def atoms_of(problem: braggbench.Problem) -> Iterator[Atom]:
    """Those of all strict copies."""
    atoms, fractionalise = problem.atoms, problem.fractionalise_per_A.reshape(3, 3)
    tensors = atoms.u_A2[:, [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
    for matrix, shift in zip(problem.copies.matrix, problem.copies.shift):
        positions = (atoms.position_A @ matrix.T + shift) @ fractionalise.T
        turned = (matrix @ tensors @ matrix.T)[
            :, [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]
        ]
        for n, position in enumerate(positions.tolist()):
            u_A2 = tuple(turned[n].tolist()) if atoms.anisotropic[n] else None
            yield Atom(
                position, atoms.occupancy[n], atoms.b_A2[n], u_A2, atoms.species[n]
            )
