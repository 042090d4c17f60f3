"""gemmi's direct sum as a port. Run it with a Python that has gemmi."""

from typing import Any

import gemmi
import numpy as np
from plain_sum import TWELFTHS, atoms_of, cell_of, indices_of, operators_of

import braggbench


def elements_of(species: braggbench.Problem) -> list[Any]:
    """gemmi takes a form factor from its own table, by the element."""
    elements = [gemmi.Element(number) for number in species.atomic_number.tolist()]
    if np.any(species.f_prime) or np.any(species.f_double_prime):
        raise braggbench.Declined("the adapter passes no anomalous terms")
    for element, c in zip(elements, species.c):
        if element.it92 is None or abs(element.it92.c - c) > 1e-5:
            raise braggbench.Declined(
                "gemmi's direct sum has only its own form factors"
            )
    return elements


def to_gemmi(problem: braggbench.Problem) -> tuple[Any, Any, Any]:
    """In P 1 with the mates as strict copies, so that any origin will do."""
    indices, elements = indices_of(problem).tolist(), elements_of(problem.species)
    structure = gemmi.Structure()
    structure.cell, structure.spacegroup_hm = gemmi.UnitCell(*cell_of(problem)), "P 1"
    orthogonalise, fractionalise = structure.cell.orth, structure.cell.frac
    for matrix, shift in operators_of(problem):
        mate = gemmi.Transform(
            gemmi.Mat33(matrix.tolist()), gemmi.Vec3(*shift / TWELFTHS)
        )
        if not mate.approx(gemmi.Transform(), 1e-9):
            structure.ncs.append(
                gemmi.NcsOp(orthogonalise.combine(mate).combine(fractionalise))
            )
    if len(structure.ncs) != len(problem.symmetry.shift) - 1:
        raise braggbench.Declined("gemmi's direct sum needs the identity operator")
    structure.setup_cell_images()

    residue = gemmi.Residue()
    for ours in atoms_of(problem):
        atom = gemmi.Atom()
        atom.element, atom.occ, atom.b_iso = (
            elements[ours.species],
            ours.occupancy,
            ours.b_A2,
        )
        atom.pos = structure.cell.orthogonalize(gemmi.Fractional(*ours.position))
        if ours.u_A2:
            atom.aniso = gemmi.SMat33f(*ours.u_A2)
        residue.add_atom(atom)
    model = gemmi.Model(1)
    model.add_chain(gemmi.Chain("A")).add_residue(residue)
    return structure, model, indices


# It holds occupancies, displacements and form factors in float, hence its class.
@braggbench.port("direct_sum", "mixed")
def direct(problem: braggbench.Problem) -> Any:
    structure, model, indices = to_gemmi(problem)
    calculator = gemmi.StructureFactorCalculatorX(structure.cell)
    return np.array(
        [calculator.calculate_sf_from_model(model, index) for index in indices]
    )
