"""Measured frames and spots, beside the lattices and the geometry that DIALS 3.26 gives them."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from planted import is_same_lattice

import braggbench

ANSWERS = Path(os.environ.get("BRAGGBENCH_CONFORMANCE", "absent")).absolute()
IMAGES = Path(os.environ.get("BRAGGBENCH_DATA", "absent")).absolute() / "images"
pytestmark = pytest.mark.skipif(
    not (ANSWERS.exists() and IMAGES.exists()),
    reason="set BRAGGBENCH_CONFORMANCE and BRAGGBENCH_DATA",
)

THAUMATIN = {"cell": (57.8, 57.8, 150, 90, 90, 90), "space_group": "P41212"}
THERMOLYSIN = {"cell": (92.9, 92.9, 130.4, 90, 90, 120), "space_group": "P6122"}


def dials_list(name):
    return json.loads((ANSWERS / name).read_text())


def assert_has_lattices(found, name, count=None):
    for crystal in dials_list(name)["crystal"][:count]:
        axes = np.array([crystal[f"real_space_{axis}"] for axis in "abc"])
        assert any(is_same_lattice(one.cell_A, axes) for one in found.lattices), name


def rmsd_px(table):
    return np.sqrt(
        np.mean(
            (table["x"] - table["x_predicted"]) ** 2
            + (table["y"] - table["y_predicted"]) ** 2
        )
    )


@pytest.mark.parametrize("crystal", [THAUMATIN, {}])
def test_thaumatin_from_bare_frames(crystal):
    found = braggbench.index(sorted(IMAGES.glob("thaumatin/*")), **crystal)
    assert len(found.lattices) == 2
    # dials.ssx_index keeps so many of the same spots, with this rmsd.
    for lattice, (still, spots, dials_px) in enumerate(
        [(2, 521, 1.697), (5, 843, 1.526)]
    ):
        assert_has_lattices(found, f"integration/thaumatin/still{still}.expt")
        own = found.table[found.table["lattice"] == lattice]
        assert len(own) >= spots and rmsd_px(own) < 1.1 * dials_px
    assert crystal or "* tP" in found.summary


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("still, count", [(401, 1), (601, 2), (701, 1), (801, 1)])
def test_thermolysin(still, count, size):
    name = f"integration/thermolysin/still{still}.expt"
    found = braggbench.index(ANSWERS / name, gain=25, min_spot_size=size, **THERMOLYSIN)
    assert len(found.lattices) == count
    assert_has_lattices(found, name)


def test_cysteine_from_bare_sweeps_without_a_cell():
    found = braggbench.index(sorted(IMAGES.glob("lcysteine/*")))
    assert len(found.lattices) == 4 and "* oP" in found.summary
    for sweep in range(1, 5):
        assert_has_lattices(found, f"integration/lcysteine/sweep{sweep}.expt")
    assert len(found.table) > 90 and rmsd_px(found.table) < 0.35


@pytest.mark.parametrize(
    "name, cell, group, count",
    [
        ("cunir", (96.4, 96.4, 96.4, 90, 90, 90), "P213", 5),
        ("several-lattices", (58.4, 58.4, 155.9, 90, 90, 90), "P41212", 2),
    ],
)
def test_lists_of_spots(name, cell, group, count):
    folder = ANSWERS / "indexing" / name
    found = braggbench.index(
        folder / "imported.expt", folder / "strong.refl", cell=cell, space_group=group
    )
    assert_has_lattices(found, folder / "dials.expt", count)


def panel_frames(detector):
    """For each panel, its fast and slow axes, its normal and its origin, as columns."""
    frames = {}

    def visit(node, parent):
        own = detector["panels"][node["panel"]] if "panel" in node else node
        fast, slow = own["fast_axis"], own["slow_axis"]
        frame = (
            parent
            @ np.r_[
                np.c_[fast, slow, np.cross(fast, slow), own["origin"]], [[0, 0, 0, 1]]
            ]
        )
        if "panel" in node:
            frames[node["panel"]] = frame[:3]
        for child in node.get("children", []):
            visit(child, frame)

    visit(detector["hierarchy"], np.eye(4))
    return np.array([frames[n] for n in sorted(frames)])


def test_metrology_of_a_cspad():
    folder = ANSWERS / "indexing/metrology"
    found = braggbench.metrology(
        folder / "displaced.expt", folder / "indexed.refl", level=2
    )
    difference = panel_frames(found.experiments["detector"][0]) - panel_frames(
        dials_list(folder / "true.expt")["detector"][0]
    )
    middle_mm = [97 * 0.10992, 92.5 * 0.10992, 0, 1]
    assert np.median(np.linalg.norm(difference @ middle_mm, axis=1)) < 0.1 * 0.10992


def test_img_cif_axes_give_what_dials_imports():
    ours = braggbench.spots(sorted(IMAGES.glob("lcysteine/*"))).experiments
    theirs = dials_list("integration/dials-defaults/imported.expt")
    for own, other in zip(ours["experiment"], theirs["experiment"], strict=True):
        own, other = (
            {
                kind: listed[kind][entry[kind]]
                for kind in ("detector", "goniometer", "scan")
            }
            for listed, entry in ((ours, own), (theirs, other))
        )
        np.testing.assert_allclose(
            panel_frames(own["detector"]), panel_frames(other["detector"]), atol=1e-9
        )
        for key in ("mask", "trusted_range", "thickness"):
            assert (
                own["detector"]["panels"][0][key] == other["detector"]["panels"][0][key]
            )
        assert own["goniometer"]["scan_axis"] == other["goniometer"]["scan_axis"]
        assert own["scan"]["properties"]["oscillation"] == pytest.approx(
            other["scan"]["properties"]["oscillation"]
        )


def test_a_curved_detector_asks_for_a_list():
    with pytest.raises(braggbench.InputError, match="curved.*Give an .expt"):
        braggbench.spots(IMAGES / "formats/DLS_I23_P12M_thau_00001.cbf.gz")
