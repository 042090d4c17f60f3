"""The geometry that frames state in their own headers."""

import gzip
from pathlib import Path

import h5py
import numpy as np
import pytest
from planted import read_refl, write_mini_cbf

import braggbench

LINES = {
    "Detector:": "PILATUS 100K, S/N 1-0001",
    "Pixel_size": "172e-6 m x 172e-6 m",
    "Silicon": "sensor, thickness 0.000450 m",
    "Count_cutoff": "115897 counts",
    "Wavelength": "0.96859 A",
    "Detector_distance": "0.35100 m",
    "Beam_xy": "(20.00, 10.00) pixels",
    "Start_angle": "30.0 deg.",
    "Angle_increment": "0.0 deg.",
    "Oscillation_axis": "X, CW",
}
FLAGS = "-cell 40 50 60 -default_F 100 -N 20 -misset 10 20 30 -detpixels_f 64 -detpixels_s 48"


def write_frame(name, **changes):
    pixels = np.ones((30, 40), int)
    pixels[10:12, 20:22] = 500
    write_mini_cbf(name, pixels, LINES | changes)
    return name


def model_of(found, kind, number=0):
    return found.experiments[kind][found.experiments["experiment"][number][kind]]


def test_a_mini_cbf_gives_its_panel_and_its_spots():
    found = braggbench.spots(write_frame("a_007.cbf"), out="a.refl")
    (panel,) = model_of(found, "detector")["panels"]
    assert panel["origin"] == pytest.approx([-20 * 0.172, 10 * 0.172, -351])
    assert (panel["fast_axis"], panel["slow_axis"]) == ([1, 0, 0], [0, -1, 0])
    assert panel["trusted_range"] == [0, 115897] and panel["image_size"] == [40, 30]
    assert (panel["thickness"], panel["mu"]) == pytest.approx((0.45, 3.83262), rel=1e-5)
    assert found.table.tolist() == [(0, 21, 11, 0.5, 4, 2000, 0)]
    assert read_refl("a.refl", "xyzobs.px.value", "<f8").tolist() == [21, 11, 6.5]
    assert read_refl("a.refl", "bbox", "<i4").tolist() == [20, 22, 10, 12, 6, 7]


def test_frames_that_follow_one_another_form_a_sweep():
    angles = {1: 30, 2: 30.5, 3: 31, 4: 90, 5: 90.5, 7: 91}
    names = [
        write_frame(
            f"x2_{n:03}.cbf", Start_angle=f"{angle} deg.", Angle_increment="0.5 deg."
        )
        for n, angle in angles.items()
    ]
    for name in names:
        Path(name + ".gz").write_bytes(gzip.compress(Path(name).read_bytes()))
    found = braggbench.spots([name + ".gz" for name in reversed(names)])
    scans = [model_of(found, "scan", n) for n in range(3)]
    assert [scan["image_range"] for scan in scans] == [[1, 3], [4, 5], [7, 7]]
    assert [scan["properties"]["oscillation"][0] for scan in scans] == [30, 90, 91]
    assert model_of(found, "imageset")["template"].endswith("/x2_###.cbf.gz")
    assert found.table["z"].tolist() == [1.5, 4, 6.5]


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"Beam_xy": None}, "no Beam_xy"),
        ({"Beam_xy": "(0.00, 0.00) pixels"}, "never set"),
        ({"Detector_distance": "0.00000 m"}, "Detector_distance is 0"),
        ({"Wavelength": "0.0251 A"}, "X-rays"),
        ({"Detector_2theta": "30.0 deg."}, "swung"),
        ({"Detector:": "PILATUS 12M, S/N 120-0100"}, "curved"),
        (
            {"Detector:": "PILATUS 6M, S/N 60-0123", "Angle_increment": "0.1 deg."},
            "goniometer",
        ),
        (
            {"Oscillation_axis": "X, CCW", "Angle_increment": "0.1 deg."},
            "Oscillation_axis",
        ),
    ],
)
def test_a_header_that_cannot_be_trusted_asks_for_a_list(changes, cause):
    with pytest.raises(braggbench.InputError, match=f"a.cbf .*{cause}.*Give an .expt"):
        braggbench.spots(write_frame("a.cbf", **changes))


@pytest.mark.parametrize("convention", ["-mosflm", "-xds", "-adxv", "-denzo"])
def test_a_simulated_smv_file_and_its_nexus_file_agree(workspace, convention):
    workspace.run(
        f"simulate {FLAGS} {convention} -Xbeam 2.1 -Ybeam 3.3 --nexus-noise a.nxs"
    )
    panels = [
        model_of(braggbench.spots(name), "detector")["panels"][0]
        for name in ("noiseimage.img", "a.nxs")
    ]
    # Their laboratories may differ by a turn about the beam.
    places = [
        np.array([panel["fast_axis"], panel["slow_axis"]]) @ panel["origin"]
        for panel in panels
    ]
    assert places[0] == pytest.approx(places[1], abs=1e-4)
    assert panels[0]["origin"][2] == pytest.approx(panels[1]["origin"][2])


def test_nxmx_follows_its_chain_in_any_unit(workspace):
    workspace.run(f"simulate {FLAGS} -twotheta 20 --nexus-noise a.nxs")
    before = model_of(braggbench.spots("a.nxs"), "detector")["panels"][0]
    with h5py.File("a.nxs", "r+") as file:
        axes = file["entry/instrument/detector/transformations"]
        axes["origin"].attrs["depends_on"] = "turn"
        axes["turn"] = np.pi / 2
        axes["turn"].attrs.update(
            transformation_type="rotation", units="rad", vector=[0, 0, 1], depends_on=".",
            offset=[0, 0, 0.01], offset_units="m",
        )  # fmt: skip
    after = model_of(braggbench.spots("a.nxs"), "detector")["panels"][0]
    x, y, z = before["origin"]
    assert after["origin"] == pytest.approx([y, -x, z - 10])

    with h5py.File("a.nxs", "r+") as file:
        file["entry/instrument/detector/transformations/turn"].attrs["depends_on"] = (
            "origin"
        )
    with pytest.raises(braggbench.InputError, match="depends on itself"):
        braggbench.spots("a.nxs")


def test_hdf5_without_geometry_asks_for_a_list():
    with h5py.File("a.h5", "w") as file:
        file["entry/data/data"] = np.ones((1, 9, 9), "i4")
    with pytest.raises(braggbench.InputError, match="not NXmx.*Give an .expt"):
        braggbench.spots("a.h5")


def test_numbers_without_leading_zeros_form_one_sweep():
    names = [
        write_frame(f"a_{n}.cbf", Start_angle=f"{n} deg.", Angle_increment="1 deg.")
        for n in range(8, 13)
    ]
    found = braggbench.spots(sorted(names))
    assert [scan["image_range"] for scan in found.experiments["scan"]] == [[8, 12]]
    assert found.experiments["imageset"][0]["template"].endswith("a_#.cbf")
    assert not found.skipped
