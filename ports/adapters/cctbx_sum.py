"""cctbx's direct sum as a port. Run it with a Python that has cctbx."""

from math import pi
from typing import Any

from cctbx import adptbx, sgtbx, uctbx, xray
from cctbx.array_family import flex
from cctbx.eltbx import xray_scattering
from plain_sum import TWELFTHS, atoms_of, cell_of, indices_of, operators_of

import braggbench


def space_group_of(problem: braggbench.Problem) -> Any:
    group = sgtbx.space_group()
    try:
        for matrix, shift in operators_of(problem):
            rotation = sgtbx.rot_mx(matrix.ravel().tolist())
            group.expand_smx(
                sgtbx.rt_mx(rotation, sgtbx.tr_vec(shift.tolist(), TWELFTHS))
            )
    except RuntimeError as error:
        raise braggbench.Declined(str(error)) from None
    if group.order_z() != len(problem.symmetry.shift):
        raise braggbench.Declined("cctbx takes only operators that form a group")
    return group


def to_cctbx(problem: braggbench.Problem) -> tuple[Any, ...]:
    indices = flex.miller_index(indices_of(problem).tolist())
    cell, species = uctbx.unit_cell(cell_of(problem)), problem.species
    group = space_group_of(problem)
    scatterers = flex.xray_scatterer()
    for atom in atoms_of(problem):
        scatterer = xray.scatterer(
            site=atom.position,
            u=adptbx.u_cart_as_u_star(cell, atom.u_A2)
            if atom.u_A2
            else atom.b_A2 / (8 * pi**2),
            occupancy=atom.occupancy,
            scattering_type=str(atom.species),
            fp=species.f_prime[atom.species],
            fdp=species.f_double_prime[atom.species],
        )
        # In P 1, so that an atom on a special position keeps its place and its weight.
        scatterer.apply_symmetry(cell, sgtbx.space_group())
        scatterers.append(scatterer)

    registry = xray.scattering_type_registry()
    for n, (a, b_A2, c) in enumerate(zip(species.a, species.b_A2, species.c)):
        registry.process(str(n))
        registry.assign(str(n), xray_scattering.gaussian(a.tolist(), b_A2.tolist(), c))
    return cell, group, indices, scatterers, registry


@braggbench.port("direct_sum", "fp64")
def direct(problem: braggbench.Problem) -> Any:
    return (
        xray.ext.structure_factors_direct(*to_cctbx(problem)).f_calc().as_numpy_array()
    )
