"""Checks that DIALS reads braggbench's images as they were meant, and can index one.

Run it with the Python of a DIALS installation whose programs are on PATH:

    python tests/dials/check_dials.py build/bin/braggbench
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from dxtbx.model.experiment_list import ExperimentListFactory
from scenes import SCENES, Array, Scene

CRYSTAL = "-cell 23 29 34 -default_F 100 -N 5 -misset 21 -33 48 -oversample 1"
WAVELENGTH_A = 1.3
# DIALS opens an SMV file only if its name ends in a number.
OUTPUTS = "-intfile scaled_001.img -noisefile noise_001.img --nexus float.h5 --nexus-noise noise.h5"
# An SMV header has six digits, which is 1e-4 of a pixel here. Half a pixel is the usual mistake.
POSITION_BOUND_PIXELS = 1e-3

STILL_CELL = np.array([58.0, 67.0, 79.0, 90.0, 90.0, 90.0])
STILL = (
    "--model physical -cell 58 67 79 -default_F 100 -N 25 -gauss_xtal -misset 21 -33 48 "
    "-lambda 1.3 -detpixels_f 900 -detpixels_s 800 -pixel 0.15 -distance 110 -Xbeam 55 -Ybeam 72 "
    "-oversample 2 -fluence 2e27 -beamsize 0.0001 --background water:0.00005 -seed 1"
)
# As in docs/files.md.
IMPORTS = {"noise_001.img": ["panel.pedestal=40"], "noise.h5": []}
# A still fixes the edge along the beam poorly; a wrong lattice would be tens of per cent off.
EDGE_BOUND = 0.01
ANGLE_BOUND_DEG = 0.5

Finding = tuple[bool, str]


def run(command: list[str], folder: Path) -> None:
    result = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")


def landmarks_meant(scene: Scene) -> Array:
    """Rows in mm: every panel's corners, and a point along the beam and along the spindle."""
    points: list[Array] = [100 * scene.beam]
    for panel in scene.panels:
        for i, j in corners(panel.size):
            points.append(
                panel.origin_mm + panel.pixel_mm * (i * panel.fast + j * panel.slow)
            )
    if scene.spindle is not None:
        points.append(100 * scene.spindle)
    return np.array(points)


def landmarks_read(experiment: Any, with_spindle: bool) -> Array:
    points = [100 * np.array(experiment.beam.get_unit_s0())]
    for panel in experiment.detector:
        for corner in corners(panel.get_image_size()):
            points.append(np.array(panel.get_pixel_lab_coord(corner)))
    if with_spindle:
        points.append(100 * np.array(experiment.goniometer.get_rotation_axis()))
    return np.array(points)


def corners(size: tuple[int, int]) -> list[tuple[int, int]]:
    return [(0, 0), (size[0], 0), (0, size[1]), size]


def misfit_mm(meant: Array, read: Array, mirrored: bool) -> float:
    """The largest distance left by the best rotation about the sample (Kabsch's method)."""
    left, _, right = np.linalg.svd(meant.T @ read)
    hand = np.linalg.det(left @ right) * (-1 if mirrored else 1)
    turned = meant @ left @ np.diag([1, 1, hand]) @ right
    return float(np.linalg.norm(turned - read, axis=1).max())


def pixels_written(folder: Path, name: str) -> Array:
    """From other files of the same run, so that DIALS is compared with something it did not read."""
    photons = np.fromfile(folder / "floatimage.bin", "<f4").astype(float)
    if name in ("float.h5", "scaled_001.img"):
        return photons
    counts = np.frombuffer((folder / "noise_001.img").read_bytes(), "<u2")
    return counts[-photons.size :].astype(float)


def check_file(scene: Scene, folder: Path, name: str) -> Finding:
    experiment = ExperimentListFactory.from_filenames([str(folder / name)])[0]
    is_smv = name.endswith(".img")
    misfit_pixels = misfit_mm(
        landmarks_meant(scene),
        landmarks_read(experiment, scene.spindle is not None),
        mirrored=is_smv and scene.mirrored_in_smv,
    ) / min(panel.pixel_mm for panel in scene.panels)
    read = np.concatenate(
        [
            panel.as_numpy_array().ravel()
            for panel in experiment.imageset.get_raw_data(0)
        ]
    )
    checks = {
        "geometry": misfit_pixels < POSITION_BOUND_PIXELS,
        "wavelength": np.isclose(experiment.beam.get_wavelength(), WAVELENGTH_A),
        "pixels": read.max() > 0
        and np.allclose(
            read,
            pixels_written(folder, name),
            rtol=1e-6,
            atol=0.51 if is_smv else 1e-30,
        ),
        "scan": scene.spindle is None
        or np.allclose(experiment.scan.get_oscillation(), scene.oscillation_deg),
    }
    wrong = "".join(
        f", wrong {what}" for what, is_right in checks.items() if not is_right
    )
    return not wrong, f"{scene.name}, {name}: {misfit_pixels:.1e} pixels off{wrong}"


def check_scene(program: str, scene: Scene, folder: Path) -> Iterator[Finding]:
    (folder / "case.toml").write_text(scene.case_text)
    flags = (
        f"--case case.toml {CRYSTAL} -lambda {WAVELENGTH_A} {scene.flags} -fluence 1e26 "
        f"-scale 1 -adc 0 -seed 1 {OUTPUTS}"
    )
    run([program, "simulate", *flags.split()], folder)
    smv_files = ["scaled_001.img", "noise_001.img"] if scene.fits_smv else []
    for name in ["float.h5", "noise.h5", *smv_files]:
        yield check_file(scene, folder, name)


def check_counts(folder: Path, name: str) -> Finding:
    """DIALS must get the photons that were counted, and mask no pixel for being empty."""
    imported = ExperimentListFactory.from_json_file(str(folder / "imported.expt"))
    images = imported[0].imageset
    with h5py.File(folder / "noise.h5") as file:
        counts = file["entry/data/data"][0]
    empty = int(np.count_nonzero(counts == 0))
    masked = images.get_mask(0)[0].count(False)
    is_equal = np.array_equal(images.get_corrected_data(0)[0].as_numpy_array(), counts)
    return (
        is_equal and empty > 0 and masked == 0,
        f"still, {name}: {empty} empty pixels, {masked} masked",
    )


def check_indexing(folder: Path, name: str) -> Finding:
    """DIALS is told neither the cell nor the symmetry."""
    run(["dials.find_spots", "imported.expt", "nproc=1", "min_spot_size=2"], folder)
    options = ["indexing.method=fft1d", "detector.fix=all"]
    run(["dials.index", "imported.expt", "strong.refl", *options], folder)
    indexed = ExperimentListFactory.from_json_file(str(folder / "indexed.expt"), False)
    cell = np.array(indexed[0].crystal.get_unit_cell().parameters())
    is_right = np.allclose(
        np.sort(cell[:3]), STILL_CELL[:3], rtol=EDGE_BOUND
    ) and np.allclose(cell[3:], STILL_CELL[3:], atol=ANGLE_BOUND_DEG, rtol=0)
    return is_right, f"still, {name}: indexed as {' '.join(f'{x:.2f}' for x in cell)}"


def findings(program: str, scratch: Path) -> Iterator[Finding]:
    for scene in SCENES:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        yield from check_scene(program, scene, folder)
    run([program, "simulate", *STILL.split(), *OUTPUTS.split()], scratch)
    for name, options in IMPORTS.items():
        run(
            ["dials.import", name, *options, "convert_sequences_to_stills=True"],
            scratch,
        )
        yield check_counts(scratch, name)
        yield check_indexing(scratch, name)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path, help="the braggbench program")
    program = str(parser.parse_args().program.resolve())
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for passed, text in findings(program, Path(scratch)):
            print("pass" if passed else "FAIL", text, flush=True)
            failures += not passed
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
