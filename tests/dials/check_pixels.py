"""Checks that `integrate` and `map` work on the pixels that dxtbx reads, masks and corrects.

Run it with the Python of a DIALS installation:

    python tests/dials/check_pixels.py build/bin/braggbench
"""

import argparse
import json
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from dials.array_family import flex
from dxtbx.model import Crystal
from dxtbx.model.experiment_list import ExperimentListFactory

ROWS, COLUMNS = 24, 40
SATURATION = 70000
# Of the values that are compared. Rounding to a step of 1/256 photon stays below it.
COUNTS_BOUND = 0.03


@dataclass(frozen=True)
class Variant:
    name: str
    dtype: str = "i4"
    modules: int = 1
    bit_depth: int = 0
    has_own_names: bool = False
    keeps_order: bool = False
    has_unlike_panels: bool = False
    pickle_protocol: int | None = None


VARIANTS = [
    Variant("16 bits", dtype="u2", bit_depth=16),
    Variant("12 bits in 16", dtype="u2", bit_depth=12),
    Variant("32 bits", dtype="u4", bit_depth=32),
    Variant("own names", modules=12, has_own_names=True),
    Variant("order of creation", modules=12, has_own_names=True, keeps_order=True),
    Variant("floats", dtype="f4", modules=2),
    Variant("doubles of unlike panels", dtype=">f8", modules=3, has_unlike_panels=True),
    Variant("unlike panels", modules=3, has_unlike_panels=True),
    *(
        Variant(f"files of protocol {n}", modules=2, pickle_protocol=n)
        for n in range(6)
    ),
]


def stored_frame(variant: Variant, random: np.random.Generator) -> Any:
    """Modules lie side by side. Each has one spot, which tells it from the others."""
    frame = random.poisson(3, (ROWS, COLUMNS * variant.modules)).astype(float)
    for module in range(variant.modules):
        x = module * COLUMNS + 8 + module
        frame[10:12, x : x + 2] += 1500 + 100 * module
    if "f" in variant.dtype:
        frame = 0.9 * frame + 0.1
        frame[1, 1:4] = np.nan, np.inf, -np.inf
    if variant.bit_depth:
        top = 2 ** min(variant.bit_depth, 31)
        frame[2, 1:3] = top - 1, top - 2
    else:
        frame[2, 1:3] = SATURATION + 1, -1
    return frame.astype(variant.dtype)


def add_group(parent: Any, name: str, nx_class: str, keeps_order: bool = False) -> Any:
    group = parent.create_group(name, track_order=keeps_order)
    group.attrs["NX_class"] = nx_class
    return group


def add_step(
    group: Any, name: str, mm: float, vector: list[float], depends_on: str
) -> Any:
    step = group.create_dataset(name, data=mm)
    step.attrs.update(
        units="mm",
        transformation_type="translation",
        vector=vector,
        depends_on=depends_on,
    )
    return step


def write_nxmx(path: Path, variant: Variant, random: np.random.Generator) -> None:
    frame = stored_frame(variant, random)
    usual = ["entry", "data", "data", "instrument", "detector"]
    names = (
        ["scan", "images", "photons", "beamline", "ELE_D0"]
        if variant.has_own_names
        else usual
    )
    with h5py.File(path, "w") as file:
        # dxtbx looks here for the name of a beamline.
        file.create_group("entry/instrument")
        entry = file.require_group(names[0])
        entry.attrs["NX_class"] = "NXentry"
        entry["definition"] = "NXmx"
        data = add_group(entry, names[1], "NXdata")
        data.attrs["signal"] = names[2]
        data[names[2]] = frame[None]
        data["dark"] = np.zeros_like(frame)[None]
        add_group(entry, "sample", "NXsample")["depends_on"] = "."
        instrument = entry.require_group(names[3])
        instrument.attrs["NX_class"] = "NXinstrument"
        beam = add_group(instrument, "beam", "NXbeam")
        beam.create_dataset("incident_wavelength", data=1.0).attrs["units"] = "angstrom"
        detector = add_group(instrument, names[4], "NXdetector", variant.keeps_order)
        detector.update(
            sensor_material="Si", underload_value=0, saturation_value=SATURATION
        )
        detector.create_dataset("sensor_thickness", data=0.3).attrs["units"] = "mm"
        detector["pixel_mask"] = masked_corners(frame.shape, random).astype("i4")
        if variant.bit_depth:
            detector["bit_depth_readout"] = variant.bit_depth
        distance = add_step(detector, "distance", 100.0, [0, 0, 1.0], ".").name
        for number in random.permutation(variant.modules):
            module = add_group(detector, f"module{number}", "NXdetector_module")
            module.update(data_origin=[0, number * COLUMNS], data_size=[ROWS, COLUMNS])
            offset = add_step(
                module, "module_offset", 5.0 * number + 1, [0, 1.0, 0], distance
            ).name
            add_step(module, "fast_pixel_direction", 0.1, [-1.0, 0, 0], offset)
            add_step(module, "slow_pixel_direction", 0.1, [0, -1.0, 0], offset)


def masked_corners(shape: tuple[int, ...], random: np.random.Generator) -> Any:
    """Some pixels of the last rows, which hold no spot."""
    return (random.random(shape) < 0.2) & (np.arange(ROWS)[:, None] > 18)


def write_list(folder: Path, variant: Variant, random: np.random.Generator) -> None:
    experiments = ExperimentListFactory.from_filenames([str(folder / "frame.h5")])
    experiments[0].crystal = Crystal((10, 0, 0), (0, 11, 0), (0, 0, 12), "P1")
    document = experiments.to_dict()
    if variant.has_unlike_panels:
        for number, panel in enumerate(document["detector"][0]["panels"]):
            panel.update(gain=0.7 + number, pedestal=0.3 * number)
    if variant.pickle_protocol is not None:
        shape = (ROWS, COLUMNS)
        makers: dict[str, Callable[[], Any]] = {
            "mask": lambda: flex.bool(~masked_corners(shape, random)),
            "gain": lambda: flex.double(random.uniform(0.8, 1.6, shape)),
            "pedestal": lambda: flex.double(random.uniform(-1, 1, shape)),
        }
        for key, make in makers.items():
            arrays = tuple(make() for _ in range(variant.modules))
            (folder / key).write_bytes(pickle.dumps(arrays, variant.pickle_protocol))
            document["imageset"][0][key] = key
    (folder / "a.expt").write_text(json.dumps(document))


def faults_of(program: Path, folder: Path, variant: Variant) -> list[str]:
    random = np.random.default_rng(VARIANTS.index(variant))
    write_nxmx(folder / "frame.h5", variant, random)
    write_list(folder, variant, random)
    imageset = ExperimentListFactory.from_json_file(str(folder / "a.expt"))[0].imageset
    photons = np.array(
        [panel.as_numpy_array() for panel in imageset.get_corrected_data(0)]
    )
    valid = np.array([panel.as_numpy_array() for panel in imageset.get_mask(0)])
    photons[~valid] = 0

    for command in (
        "map a.expt --grid 32,32,32 --voxels-per-index 1 --out m.h5",
        "integrate a.expt --half-mosaicity 0.1 --domain-size 1000 --threshold 100"
        " --out r.tsv --spots s.tsv",
    ):
        done = subprocess.run(
            [program, *command.split()],
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            return [done.stderr]
    with h5py.File(folder / "m.h5") as file:
        hits, counts = (
            file["entry/reciprocal_map"][key][()].sum() for key in ("hits", "counts")
        )
    spots = np.atleast_1d(np.genfromtxt(folder / "s.tsv", names=True))["counts"]
    strong = np.where(photons > 100, photons, 0).sum(axis=(1, 2))

    faults = []
    if hits != valid.sum():
        faults.append(f"{hits} valid pixels, for {valid.sum()}")
    if not abs(counts - photons.sum()) < COUNTS_BOUND * np.sqrt(hits) / 2:
        faults.append(f"{counts} counts, for {photons.sum()}")
    if spots.shape != strong.shape or not np.abs(spots - strong).max() < COUNTS_BOUND:
        faults.append(f"spots of {spots} counts, for {strong}")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("braggbench", type=Path)
    program = parser.parse_args().braggbench.resolve()
    failures = 0
    with tempfile.TemporaryDirectory() as name:
        for number, variant in enumerate(VARIANTS):
            folder = Path(name) / str(number)
            folder.mkdir()
            faults = faults_of(program, folder, variant)
            print(f"{variant.name}: {'; '.join(faults) or 'as in dxtbx'}")
            failures += len(faults)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
