"""Checks that DIALS takes the .refl, .expt and .mtz files of `integrate`, and means the same by them.

It needs measured frames, so set BRAGGBENCH_CONFORMANCE. Run it with the Python of a DIALS
installation whose programs are on PATH:

    python tests/dials/check_outputs.py build/bin/braggbench
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import gemmi
import numpy as np
from check_dials import run
from dials.array_family import flex
from dxtbx.model.experiment_list import ExperimentList, ExperimentListFactory
from iotbx import mtz as iotbx_mtz

# DIALS leaves an axis as the file rounds it. One here is too long by 3.4e-5, and so is DIALS's lp.
CORRECTION_BOUND = 5e-5
# Against DIALS's own integration of the same list, as largest differences. Both predictors search
# for the crossing of a drifting crystal, and stop at a small part of a pixel and of a frame.
COLUMN_BOUNDS = {
    "imageset_id": 0,
    "panel": 0,
    "d": 1e-9,
    "s1": 1e-5,
    "zeta": CORRECTION_BOUND,
    "lp": CORRECTION_BOUND,
    "qe": 1e-5,
    "xyzcal.px": 0.005,
    "xyzcal.mm": 0.001,
    "partiality": 3e-3,  # the tails beyond 3 sigma, of which either may sum a frame more
}
STILL_BOUND_PER_A = 1e-5  # for single precision
SWEEP_BOUND_PER_A = 1e-4  # for the crystal's drift from the middle of a frame


def require(is_right: Any, claim: str) -> None:
    print(f"{'ok' if is_right else 'WRONG':6}{claim}")
    if not is_right:
        sys.exit(1)


def difference(ours: Any, theirs: Any) -> float:
    return float(np.abs(np.array(ours, float) - np.array(theirs, float)).max())


def integrate(program: str, expt: Path, folder: Path) -> tuple[Any, Any]:
    """DIALS's reading of the files, which opens the images too."""
    folder.mkdir()
    outputs = [f"--out=ours.{ending}" for ending in ("refl", "expt", "mtz")]
    run([program, "integrate", os.path.relpath(expt, folder), *outputs], folder)
    experiments = ExperimentListFactory.from_json_file(str(folder / "ours.expt"))
    table = flex.reflection_table.from_file(str(folder / "ours.refl"))
    table.assert_experiment_identifiers_are_consistent(experiments)
    again = table.copy()
    again.compute_corrections(experiments)
    for name in ("lp", "qe"):
        found = difference(table[name], again[name])
        require(found < CORRECTION_BOUND, f"{name} is DIALS's")
    return experiments, table


def check_columns(ours: Any, theirs: Any) -> None:
    require(
        {name: type(ours[name]) for name in ours}
        == {name: type(theirs[name]) for name in theirs},
        "the columns and their types are those of dials.integrate",
    )
    z = theirs["xyzcal.px"].parts()[2]
    theirs = theirs.select((z > 0) & (z < 15))  # beyond a scan, its models are a guess
    rows = [
        {key: n for n, key in enumerate(zip(t["id"], t["miller_index"], t["entering"]))}
        for t in (ours, theirs)
    ]
    common = sorted(rows[0].keys() & rows[1].keys())
    require(len(common) > 0.8 * len(theirs), f"{len(common)} of {len(theirs)} rows")
    ours, theirs = (
        table.select(flex.size_t([row[key] for key in common]))
        for table, row in zip((ours, theirs), rows)
    )
    for name, bound in COLUMN_BOUNDS.items():
        found = difference(ours[name], theirs[name])
        require(found <= bound, f"{name} differs by {found:.2g}")
    scale = sum(ours["intensity.sum.value"]) / sum(theirs["intensity.sum.value"])
    require(abs(scale - 1) < 0.05, f"the sums are {scale:.3f} of DIALS's")


def check_mtz(path: Path, table: Any) -> None:
    """Each reflection must lie on the Ewald sphere, going by its batch's header alone."""
    count = (table["partiality"] >= 0.4).count(True)
    theirs = iotbx_mtz.object(str(path))
    mtz = gemmi.read_mtz_file(str(path))
    require(theirs.n_reflections() == mtz.nreflections == count, f"{count} MTZ rows")
    batches = {batch.num(): batch for batch in theirs.batches()}
    require(list(batches) == [b.number for b in mtz.batches], "batches in both readers")
    require(len(theirs.as_miller_arrays(merge_equivalents=False)) > 0, "iotbx's arrays")
    mtz.switch_to_original_hkl()
    columns = dict(zip(mtz.column_labels(), mtz.array.T))
    offsets = []
    for index, number, angle_deg in zip(
        mtz.make_miller_array(), columns["BATCH"], columns["ROT"]
    ):
        batch = batches[int(number)]
        to_fractions = np.array(gemmi.UnitCell(*batch.cell()).frac.mat.tolist())
        b = np.linalg.cholesky(to_fractions @ to_fractions.T).T
        r = np.reshape(batch.umat(), (3, 3)).T @ b @ index
        turned = flex.vec3_double([tuple(r)]).rotate_around_origin(
            tuple(batch.scanax()), float(np.radians(angle_deg))
        )
        s0 = -np.array(batch.so()) / batch.alambd()
        offsets.append(np.linalg.norm(s0 + turned[0]) - np.linalg.norm(s0))
    if "delpsical.rad" in table:  # a still's are off by this turn
        sin_theta = 0.5 / (np.array(table["d"]) * np.linalg.norm(table["s1"], axis=1))
        slopes = np.sqrt(1 - sin_theta**2) / np.array(table["d"])
        found = difference(np.abs(offsets), np.abs(slopes * table["delpsical.rad"]))
        bound = STILL_BOUND_PER_A
    else:
        found, bound = difference(offsets, 0), SWEEP_BOUND_PER_A
    require(found < bound, f"batches miss the sphere by {found:.2g} / A")


def check_sweeps(program: str, data: Path, folder: Path) -> None:
    experiments, table = integrate(program, data / "masked.expt", folder)
    require(
        not experiments[0].imageset.get_mask(0)[0][860, 730], "the mask file is found"
    )
    require(experiments[0].crystal.num_scan_points == 16, "the crystal still varies")
    check_columns(table, flex.reflection_table.from_file(str(data / "integrated.refl")))
    check_mtz(folder / "ours.mtz", table)


def check_stills(program: str, data: Path, folder: Path) -> None:
    stills = ExperimentList()
    for name in ("still2.expt", "still5.expt"):
        stills.extend(ExperimentListFactory.from_json_file(str(data / name)))
    stills.as_file(str(folder.parent / "stills.expt"))
    _, table = integrate(program, folder.parent / "stills.expt", folder)
    check_mtz(folder / "ours.mtz", table)
    run(["dials.scale", "ours.expt", "ours.refl", "output.html=None"], folder)
    run(["dials.merge", "scaled.expt", "scaled.refl", "output.html=None"], folder)
    merged = gemmi.read_mtz_file(str(folder / "merged.mtz")).nreflections
    require(merged > 0.7 * len(table), f"{len(table)} rows merge into {merged}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = str(parser.parse_args().program.resolve())
    if not os.environ.get("BRAGGBENCH_CONFORMANCE"):
        print("skipped: BRAGGBENCH_CONFORMANCE is not set")
        return 0
    data = Path(os.environ["BRAGGBENCH_CONFORMANCE"]).resolve() / "integration"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        check_sweeps(program, data / "dials-defaults", folder / "sweeps")
        check_stills(program, data / "thaumatin", folder / "stills")
    return 0


if __name__ == "__main__":
    sys.exit(main())
