"""`spots`, `index` and `process` beside DIALS. Usage: check_processing.py BRAGGBENCH"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from dials.array_family import flex
from dxtbx.model.experiment_list import ExperimentListFactory

PROGRAM = os.path.abspath(sys.argv[1])
CRYSTAL = ["--cell", "40,50,60,90,90,90", "--space-group", "P222"]
CASE = """
format_version = 1
kernel = "simulation"
gauss_floor = 1e-16
spot_scale = 300
flags = '''
-cell 40 50 60 90 90 90 -N 20 -gauss_xtal -mosaic 0.1 -mosaic_domains 5 -nointerpolate
-lambda 1.3 -flux 1e12 -exposure 1 -beamsize 0.003 -detpixels 500 -pixel 0.2 -distance 100
-oversample 2
'''
[structure_factors]
seed = 1
[[background]]
material = "water"
thickness_mm = 0.005
"""


def run(*words: str | Path) -> None:
    ended = subprocess.run(words, capture_output=True, text=True)
    assert ended.returncode == 0, (words, ended.stdout[-3000:], ended.stderr[-3000:])


def read_list(name: str) -> Any:
    return ExperimentListFactory.from_json_file(name)


def check_import(files: Sequence[str | Path]) -> None:
    """Against the models that DIALS holds, since it does not write a CSPAD's sensor."""
    run(PROGRAM, "spots", *files, "--out", "ours.expt", "--gain", "1")
    theirs = ExperimentListFactory.from_filenames(list(map(str, files)))
    for own, other in zip(read_list("ours.expt"), theirs, strict=True):
        np.testing.assert_allclose(own.beam.get_s0(), other.beam.get_s0(), atol=1e-9)
        for panel, their_panel in zip(own.detector, other.detector, strict=True):
            assert panel.get_image_size() == their_panel.get_image_size()
            assert panel.get_trusted_range() == their_panel.get_trusted_range()
            assert list(panel.get_mask()) == list(their_panel.get_mask())
            for point in [
                (0, 0),
                (panel.get_image_size()[0], 7),
                panel.get_image_size(),
            ]:
                places = [
                    one.get_pixel_lab_coord(point) for one in (panel, their_panel)
                ]
                np.testing.assert_allclose(
                    places[0], places[1], atol=2e-5, err_msg=str(files[0])
                )
        if other.scan and not other.scan.is_still():
            assert own.scan.get_image_range() == other.scan.get_image_range()
            np.testing.assert_allclose(
                own.scan.get_oscillation(), other.scan.get_oscillation()
            )
            for part in ("rotation_axis", "fixed_rotation", "setting_rotation"):
                values = [
                    getattr(one.goniometer, "get_" + part)() for one in (own, other)
                ]
                # DIALS keeps the length that the header gives an axis.
                units = [np.divide(value, np.linalg.norm(value)) for value in values]
                np.testing.assert_allclose(units[0], units[1], atol=1e-9)


def check_dials_indexes_our_spots(
    files: Sequence[str | Path], indexer: str = "dials.index", *options: str
) -> None:
    run("dials.import", *files)
    for given in (files, ["imported.expt"]):
        run(PROGRAM, "spots", *given, "--out", "strong.refl")
        run(indexer, "imported.expt", "strong.refl", *options)
    table = flex.reflection_table.from_file("indexed.refl")
    assert table.get_flags(table.flags.indexed).count(True) > 0.4 * len(table)


def check_stills() -> None:
    Path("a.toml").write_text(CASE)
    run(PROGRAM, "campaign", "--case", "a.toml", "--images", "40", "--out", "stills")
    check_import(["stills/master.h5"])
    run(PROGRAM, "process", "stills/master.h5", *CRYSTAL, "--out", "out")
    run("dials.scale", "out/integrated.expt", "out/integrated.refl")
    run("dials.merge", "scaled.expt", "scaled.refl")
    assert len(read_list("scaled.expt")) == 40


def check_sweep() -> None:
    flags = (
        "-cell 40 50 60 -default_F 100 -N 25 -gauss_xtal -misset 10 20 30 -lambda 1.3 -fluence 1e27"
        " -detpixels 300 -pixel 0.3 -distance 100 -oversample 2 -osc 0.5 -phisteps 5 -twotheta 5"
    )
    run(
        PROGRAM,
        "simulate",
        *flags.split(),
        "--frames",
        "30",
        "--nexus-noise",
        "sweep.nxs",
    )
    check_import(["sweep.nxs"])
    check_dials_indexes_our_spots(["sweep.nxs"])
    # DIALS's own spots keep their shoeboxes through our indexing, so it can go on from there.
    run("dials.find_spots", "imported.expt", "nproc=1")
    run(
        PROGRAM,
        "index",
        "imported.expt",
        "strong.refl",
        *CRYSTAL,
        "--out",
        "i.expt",
        "--out",
        "i.refl",
    )
    run("dials.refine", "i.expt", "i.refl", "scan_varying=False")
    run(
        "dials.integrate",
        "refined.expt",
        "refined.refl",
        "nproc=1",
        "profile.fitting=False",
    )


def check_measured(images: Path) -> None:
    shutil.copy(images / "formats/adsc.img.bz2", "adsc_001.img.bz2")
    check_import(["adsc_001.img.bz2"])
    for pattern in ("thaumatin/*", "lcysteine/*", "thermolysin/*.cbf"):
        check_import(sorted(images.glob(pattern)))
    check_dials_indexes_our_spots(
        sorted(images.glob("lcysteine/*")), "dials.index", "joint_indexing=True"
    )
    check_dials_indexes_our_spots(
        sorted(images.glob("thaumatin/*5.cbf.bz2")),
        "dials.ssx_index",
        "space_group=P41212",
        "unit_cell=57.8,57.8,150,90,90,90",
    )
    run(
        PROGRAM,
        "process",
        *sorted(images.glob("thaumatin/*")),
        "--space-group",
        "P41212",
        "--out",
        "out",
    )
    run("dials.scale", "out/integrated.expt", "out/integrated.refl")
    run("dials.merge", "scaled.expt", "scaled.refl")


data = os.environ.get("BRAGGBENCH_DATA")
images = data and Path(data, "images").absolute()
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    check_stills()
    check_sweep()
    if images:
        check_measured(images)
    else:
        print("The measured frames are left out: BRAGGBENCH_DATA is not set")
