"""Checks predictions and maps against DIALS's, for models that vary and distorted detectors.

Run it with the Python of a DIALS installation:

    python tests/dials/check_geometry.py build/bin/braggbench
"""

import argparse
import json
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

import h5py
import numpy as np
from dials.algorithms.integration import Corrections
from dials.array_family import flex
from dxtbx.model.experiment_list import ExperimentListFactory
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Array: TypeAlias = NDArray[np.float64]

WIDTH, HEIGHT = 320, 280
FRAMES, STEP_DEG = 450, 0.2
MAPPED_FRAMES = 10
DMIN = 1.6
CELL = np.array([[31.0, 4, -6], [-7, 38, 5], [3, -9, 47]])
# DIALS takes a chord for each frame's arc, which moves a crossing by up to step / (8 zeta) frames.
LEAST_ZETA = 0.1
PIXEL_BOUND = 0.01
FRAME_BOUND = 0.01


def turn(vector_deg: Array) -> Array:
    return np.asarray(Rotation.from_rotvec(vector_deg, degrees=True).as_matrix())


def experiment_list(frames: int, varying: str) -> dict[str, Any]:
    """The crystal slips by 2 degrees and swells by 1%. The beam and the axis wander."""
    times = np.linspace(0, 1, frames + 1)
    crystal: dict[str, Any] = {"__id__": "crystal", "space_group_hall_symbol": " P 1"}
    crystal |= {
        f"real_space_{edge}": list(row) for edge, row in zip("abc", CELL, strict=True)
    }
    beam: dict[str, Any] = {"direction": [0, 0, 1], "wavelength": 1.1, "probe": "x-ray"}
    goniometer: dict[str, Any] = {
        "axes": [[0.6, 0, 0.8], [1, 0, 0], [0, 0, 1]],
        "angles": [40, 0, 10],
        "names": ["phi", "omega", "chi"],
        "scan_axis": 1,
    }
    if "crystal" in varying:
        crystal["A_at_scan_points"] = [
            list(
                (
                    turn(np.array([t, 1.7 * t * t, np.sin(4 * t)]))
                    @ np.linalg.inv(CELL)
                ).flat
            )
            for t in times
        ]
        swelling = 1 + 0.01 * times[:, None]
        crystal["A_at_scan_points"] = (crystal["A_at_scan_points"] / swelling).tolist()
    if "beam" in varying:
        beam["s0_at_scan_points"] = [
            list(turn(0.2 * np.array([np.sin(5 * t), t, 0])) @ [0, 0, -1 / 1.1])
            for t in times
        ]
    if "goniometer" in varying:
        goniometer["setting_rotation_at_scan_points"] = [
            list(turn(np.array([0, 0.5 * t, 10 + 0.3 * np.sin(6 * t)])).flat)
            for t in times
        ]
    panel = {
        "fast_axis": [1, 0, 0],
        "slow_axis": [0, -1, 0],
        "origin": [-47, 44, -60],
        "image_size": [WIDTH, HEIGHT],
        "pixel_size": [0.3, 0.3],
        "trusted_range": [0, 60000],
        "thickness": 0.45,
        "mu": 3.0,
        "px_mm_strategy": {"type": "ParallaxCorrectedPxMmStrategy"},
    }
    models = {
        "beam": beam,
        "crystal": crystal,
        "goniometer": goniometer,
        "detector": {"panels": [panel]},
        "scan": {
            "image_range": [11, 10 + frames],
            "batch_offset": 0,
            "properties": {"oscillation": list(-20 + STEP_DEG * np.arange(frames))},
            "valid_image_ranges": {},
        },
        "imageset": {"__id__": "ImageSequence", "template": "f_###.img"},
        "profile": {
            "__id__": "gaussian_rs",
            "n_sigma": 3,
            "sigma_b": 0.1,
            "sigma_m": 0.1,
        },
    }
    entry = {"__id__": "Experiment"} | dict.fromkeys(models, 0)
    lists = {kind: [model] for kind, model in models.items()}
    return {"__id__": "ExperimentList", "experiment": [entry]} | lists


def write_inputs(folder: Path) -> Array:
    """Writes the frames, which are all alike, and the maps. Returns the pixels."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    pixels = (x + 3 * y) % 7 + 20
    header = f"{{\nHEADER_BYTES=512;\nBYTE_ORDER=little_endian;\nSIZE1={WIDTH};\nSIZE2={HEIGHT};\n}}"
    (folder / "f.img").write_bytes(
        header.ljust(512).encode() + pixels.astype("<u2").tobytes()
    )
    for number in range(11, 11 + FRAMES):
        (folder / f"f_{number:03}.img").symlink_to("f.img")
    maps = {
        "dx": 2 * np.sin(y / 90) + 0.01 * x + 0.7 * (x > 130),
        "dy": 1.5 * np.cos(x / 70),
    }
    for name, values in maps.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps((flex.double(values),)))
    return np.asarray(pixels, dtype=float)


def load(path: Path, models: dict[str, Any]) -> Any:
    path.write_text(json.dumps(models))
    return ExperimentListFactory.from_json_file(str(path), check_format=False)[0]


def predictions_agree(program: str, path: Path, models: dict[str, Any]) -> bool:
    experiment = load(path, models)
    table = path.with_suffix(".tsv")
    command = [
        program,
        "integrate",
        str(path),
        "--dmin",
        str(DMIN - 0.02),
        "--out",
        str(table),
    ]
    subprocess.run(command, check=True, capture_output=True)
    rows = np.genfromtxt(table, names=True, dtype=None, encoding="utf-8")
    ours = {(row["h"], row["k"], row["l"], bool(row["entering"])): row for row in rows}

    theirs = flex.reflection_table.from_predictions(experiment, dmin=DMIN, margin=3)
    theirs.compute_zeta(experiment)
    corrections = Corrections(
        experiment.beam, experiment.goniometer, experiment.detector
    )
    errors, missing, seen = [], 0, set()
    for row in theirs.rows():
        key = (*row["miller_index"], row["entering"])
        seen.add(key)
        x, y, z = row["xyzcal.px"]
        if abs(row["zeta"]) < LEAST_ZETA or not (
            1 < x < WIDTH - 1 and 1 < y < HEIGHT - 1
        ):
            continue
        if key not in ours:
            missing += 1
            continue
        own = ours[key]
        lp_error = own["lp"] - corrections.lp(row["s1"])
        errors.append([np.hypot(own["x"] - x, own["y"] - y), own["z"] - z, lp_error])
    # DIALS loses a crossing near the end of a frame, if it takes the beam's move to complete it.
    near_end = 0.02 if "s0_at_scan_points" in models["beam"][0] else 0
    extra = sum(
        key not in seen
        for key, row in ours.items()
        if 10.1 < row["z"] < 9.9 + FRAMES
        and abs(row["z"] - round(row["z"])) * abs(row["zeta"]) >= near_end
        and row["d"] > DMIN + 0.01
        and abs(row["zeta"]) > LEAST_ZETA
        and 7 < row["x"] < WIDTH - 7
        and 7 < row["y"] < HEIGHT - 7
    )
    pixel, frame, lp = np.abs(errors).max(axis=0)
    if models["imageset"][0].get("dx"):  # a map steps from pixel to pixel
        pixel = np.quantile(np.array(errors)[:, 0], 0.995)
    print(
        f"{path.stem}: {len(errors)} predictions, {missing} missing, {extra} extra; "
        f"off by up to {pixel:.2g} pixels and {frame:.2g} frames, lp by {lp:.2g}"
    )
    # DIALS's corrections use the static beam and axis, which are up to 0.01 radians from ours.
    lp_bound = 0.02 if "s0_at_scan_points" in models["beam"][0] else 1e-4
    within = pixel < PIXEL_BOUND and frame < FRAME_BOUND and lp < lp_bound
    return bool(len(errors) > 10000 and missing == extra == 0 and within)


def map_agrees(program: str, path: Path, models: dict[str, Any], pixels: Array) -> bool:
    experiment = load(path, models)
    size, result = 96, path.with_suffix(".h5")
    options = [
        "--grid",
        f"{size},{size},{size}",
        "--voxels-per-index",
        "1",
        "--out",
        str(result),
    ]
    subprocess.run(
        [program, "map", str(path), *options], check=True, capture_output=True
    )
    with h5py.File(result) as file:
        ours = file["entry/reciprocal_map/counts"][...]

    panel, goniometer = experiment.detector[0], experiment.goniometer
    rays = np.array(
        [
            panel.get_pixel_lab_coord((x + 0.5, y + 0.5))
            for y in range(HEIGHT)
            for x in range(WIDTH)
        ]
    )
    rays /= np.linalg.norm(rays, axis=1)[:, None]
    fixed = np.reshape(goniometer.get_fixed_rotation(), (3, 3))
    axis = np.array(goniometer.get_rotation_axis_datum())
    expected = np.zeros_like(ours)
    for frame in range(MAPPED_FRAMES):
        setting, a, s0 = (
            (np.array(at(frame)) + at(frame + 1)) / 2
            for at in (
                goniometer.get_setting_rotation_at_scan_point,
                experiment.crystal.get_A_at_scan_point,
                experiment.beam.get_s0_at_scan_point,
            )
        )
        scanned = turn(axis * experiment.scan.get_angle_from_array_index(10.5 + frame))
        to_lab = setting.reshape(3, 3) @ scanned @ fixed @ a.reshape(3, 3)
        indices = (rays * np.linalg.norm(s0) - s0) @ np.linalg.inv(to_lab).T
        np.add.at(
            expected, tuple(np.rint(indices).astype(int).T + size // 2), pixels.ravel()
        )
    moved = np.abs(ours - expected).sum() / 2 / expected.sum()
    print(f"{path.stem}: {moved:.2%} of the counts are in another voxel")
    # A voxel is some 5 pixels wide, and the tiles miss the maps by up to 0.01 pixels.
    return bool(moved < 0.003 and ours.sum() == expected.sum())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = str(parser.parse_args().program.resolve())
    everything = "crystal beam goniometer"
    electrons = experiment_list(FRAMES, "crystal")
    electrons["beam"][0]["probe"] = "electron"
    distorted = experiment_list(FRAMES, "crystal")
    mapped = experiment_list(MAPPED_FRAMES, everything)
    for models in distorted, mapped:
        models["imageset"][0] |= {"dx": "dx.pickle", "dy": "dy.pickle"}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pixels = write_inputs(folder)
        passed = [
            predictions_agree(
                program, folder / "all.expt", experiment_list(FRAMES, everything)
            ),
            predictions_agree(program, folder / "electrons.expt", electrons),
            predictions_agree(program, folder / "distorted.expt", distorted),
            map_agrees(program, folder / "mapped.expt", mapped, pixels),
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
