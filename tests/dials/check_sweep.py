"""Takes a simulated sweep of a drifting crystal through DIALS and `integrate` to merged data.

Run it with the Python of a DIALS installation whose programs are on PATH:

    python tests/dials/check_sweep.py build/bin/braggbench
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from cctbx import crystal
from check_campaign import NEXUS_TO_DIALS
from check_dials import Finding, run
from dials.array_family import flex
from dxtbx.model.experiment_list import ExperimentListFactory
from iotbx import mtz
from scenes import Array
from scipy.spatial.transform import Rotation

SYMMETRY = crystal.symmetry((30, 38, 45, 90, 90, 90), "P212121")
WILSON_B_A2 = 20
FRAMES = 180
START_DEG = 10
WIDTH_DEG = 0.5
SWEEP = (
    "--model physical -hkl F.hkl -cell 30 38 45 -misset 21 -33 48 -gauss_xtal -Na 13 -Nb 11 -Nc 9 "
    "-mosaic 0.3 -mosaic_domains 4 -lambda 1 -fluence 1e28 -beamsize 0.0001 "
    "--background water:2e-6 -detpixels 600 -distance 60 -oversample 1 -seed 1 "
    f"-phi {START_DEG} -osc {WIDTH_DEG} --frames {FRAMES} "
    "--drift-misset 0.4,-0.3,0.3 --drift-cell 0.5 --nexus-noise sweep.h5"
)
# The detector's edge is at 2.18 A. Few reflections of its corners are seen twice.
D_MIN_A = 2.0
SHELLS = 8

LEAST_CC = 0.995
LEAST_SHARE_OF_DIALS = 0.95  # of its unique reflections, in each shell
# The overall CC is that of the strong reflections. It would hide a loss in the outer shells.
LEAST_CC_IN_SHELL = 0.98
SHELL_SCALE_BOUND = 0.05
# The best static cell is off by 0.0025.
STRAIN_BOUND = 0.001
# Refinement can turn the beam and the crystal together. A wrong spindle or start is off by degrees.
TURN_BOUND_DEG = 0.5


def write_amplitudes(path: Path) -> Any:
    """Returns |F|^2 of the unique reflections, drawn from Wilson's distribution."""
    unique = SYMMETRY.build_miller_set(anomalous_flag=False, d_min=1.6)
    means = 1e4 * np.exp(-WILSON_B_A2 / 2 * unique.d_star_sq().data().as_numpy_array())
    truth = unique.array(flex.double(np.random.default_rng(1).exponential(means)))
    everywhere = truth.expand_to_p1().generate_bijvoet_mates()
    path.write_text(
        "".join(
            f"{' '.join(map(str, index))} {np.sqrt(intensity):.4f}\n"
            for index, intensity in everywhere
        )
    )
    return truth


def check_import(folder: Path) -> Finding:
    experiments = ExperimentListFactory.from_json_file(
        str(folder / "imported.expt"), False
    )
    scan = experiments[0].scan
    is_right = (
        len(experiments) == 1
        and scan.get_image_range() == (1, FRAMES)
        and np.allclose(scan.get_oscillation(), (START_DEG, WIDTH_DEG))
    )
    return is_right, f"imported {len(experiments)} sweep of {len(scan)} frames"


def check_drift(folder: Path) -> Finding:
    """Compares the refined crystal with the true one in every frame."""
    refined = ExperimentListFactory.from_json_file(str(folder / "refined.expt"), False)
    model = refined[0].crystal
    edges = np.array([model.get_A_at_scan_point(n) for n in range(FRAMES + 1)])
    middles = ((edges[:-1] + edges[1:]) / 2).reshape(-1, 3, 3)
    with h5py.File(folder / "sweep.h5") as sweep:
        true = NEXUS_TO_DIALS @ sweep["entry/sample/ub_matrix"][()]
    reindexing = np.linalg.solve(true[0], middles[0]).round()
    left, stretches, right = np.linalg.svd(middles @ np.linalg.inv(true @ reindexing))
    strain = np.abs(stretches - 1).max()
    turn_deg = np.degrees(Rotation.from_matrix(left @ right).magnitude().max())
    return (
        strain < STRAIN_BOUND and turn_deg < TURN_BOUND_DEG,
        f"the refined crystal is true to {strain:.1e} in its cell and {turn_deg:.2f} degrees",
    )


def merge(folder: Path, scale_options: list[str]) -> Any:
    run(["dials.symmetry", "integrated.expt", "integrated.refl"], folder)
    run(["dials.scale", "symmetrized.expt", "symmetrized.refl", *scale_options], folder)
    run(["dials.merge", "scaled.expt", "scaled.refl", "output.html=None"], folder)
    columns = mtz.object(str(folder / "merged.mtz")).as_miller_arrays()
    return next(column for column in columns if "IMEAN" in column.info().labels)


def by_dials(folder: Path) -> Any:
    folder.mkdir()
    run(["dials.integrate", "../refined.expt", "../refined.refl", "nproc=1"], folder)
    return merge(folder, ["intensity_choice=profile"])


def by_us(program: str, folder: Path) -> Any:
    folder.mkdir()
    outputs = ["--out", "integrated.refl", "--out", "integrated.expt"]
    run([program, "integrate", "../refined.expt", *outputs], folder)
    return merge(folder, [])


def values_at(indices: Any, intensities: Any) -> Array:
    """NaN for those that it lacks."""
    known = dict(zip(intensities.indices(), intensities.data(), strict=True))
    return np.array([known.get(index, np.nan) for index in indices])


def correlation(first: Array, second: Array) -> float:
    return float(np.corrcoef(first, second)[0, 1])


def compare(truth: Any, our_merge: Any, dials_merge: Any) -> Iterator[Finding]:
    truth = truth.resolution_filter(d_min=D_MIN_A).sort("resolution")
    d_A = truth.d_spacings().data().as_numpy_array()
    true, ours, dials = (
        values_at(truth.indices(), merged) for merged in (truth, our_merge, dials_merge)
    )
    common = np.isfinite(ours + dials)
    scale = ours[common].sum() / dials[common].sum()
    everything = np.arange(len(true))
    for shell in [*np.array_split(everything, SHELLS), everything]:
        rows = shell[common[shell]]
        with_input = correlation(ours[rows], true[rows])
        with_dials = correlation(ours[rows], dials[rows])
        ratio = ours[rows].sum() / dials[rows].sum() / scale
        is_right = (
            min(with_input, with_dials)
            >= (LEAST_CC if shell is everything else LEAST_CC_IN_SHELL)
            and abs(ratio - 1) <= SHELL_SCALE_BOUND
            and len(rows) >= LEAST_SHARE_OF_DIALS * np.isfinite(dials[shell]).sum()
        )
        yield (
            bool(is_right),
            f"{d_A[shell[0]]:5.2f} to {d_A[shell[-1]]:.2f} A, {len(rows):4} of {len(shell):4}: "
            f"CC {with_input:.4f} with the input and {with_dials:.4f} with DIALS, "
            f"{ratio:.3f} of DIALS's sum; "
            f"DIALS has CC {correlation(dials[rows], true[rows]):.4f} with the input",
        )


def findings(program: str, folder: Path) -> Iterator[Finding]:
    truth = write_amplitudes(folder / "F.hkl")
    run([program, "simulate", *SWEEP.split()], folder)
    run(["dials.import", "sweep.h5"], folder)
    yield check_import(folder)
    run(["dials.find_spots", "imported.expt"], folder)
    run(["dials.index", "imported.expt", "strong.refl"], folder)
    run(["dials.refine", "indexed.expt", "indexed.refl"], folder)
    yield check_drift(folder)
    with ThreadPoolExecutor() as pool:
        dials = pool.submit(by_dials, folder / "dials")
        ours = pool.submit(by_us, program, folder / "braggbench")
        yield from compare(truth, ours.result(), dials.result())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path, help="the braggbench program")
    parser.add_argument("--keep", type=Path, help="a new folder to leave the files in")
    arguments = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch) / "sweep"
        folder.mkdir()
        for passed, text in findings(str(arguments.program.resolve()), folder):
            print("pass" if passed else "FAIL", text, flush=True)
            failures += not passed
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
