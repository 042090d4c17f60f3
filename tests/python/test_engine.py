"""The kernels from Python."""

import gc
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import h5py
import numpy as np
import pytest

import braggbench

FLAGS = "-cell 79 79 38 90 90 90 -default_F 100 -N 8 -detpixels_f 48 -detpixels_s 32 -pixel 1"
# Hours of work.
ENDLESS = "-cell 79 79 38 90 90 90 -default_F 100 -N 8 -detpixels 2000 -oversample 300"


def test_flags_keywords_and_the_command_give_one_image(workspace):
    image = braggbench.simulate(FLAGS + " -lambda 2 -gauss_xtal")
    workspace.run(f"simulate {FLAGS} -lambda 2 -gauss_xtal")
    assert image.shape == (32, 48) and image.flags.writeable and not image.flags.owndata
    assert np.array_equal(
        image.astype("f4").ravel(), np.fromfile("floatimage.bin", "f4")
    )
    assert np.array_equal(
        image, braggbench.simulate(FLAGS, wavelength=2, gauss_xtal=True)
    )


def test_a_rotated_exposure_is_a_misset_and_leaves_the_first_alone():
    engine = braggbench.Engine("openmp")
    exposure = engine.exposure(FLAGS, background="water:0.01")
    first = engine.simulate(exposure)
    cosine, sine = np.cos(np.radians(20)), np.sin(np.radians(20))
    turned = engine.simulate(
        exposure.rotated([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
    )
    assert np.array_equal(engine.simulate(exposure), first)
    expected = engine.simulate(FLAGS, misset=(0, 0, 20), background="water:0.01")
    np.testing.assert_allclose(turned, expected, rtol=1e-9)


@pytest.mark.parametrize("noise", [{}, {"noise_seed": 3}])
def test_images_on_the_device_are_independent_and_outlive_the_engine(noise):
    engine = braggbench.Engine("openmp")
    exposure = engine.exposure(FLAGS)
    exposures = [exposure, exposure.with_cell(1.1 * exposure.cell_A)]
    expected = [engine.simulate(one, **noise) for one in exposures]
    tensors = [engine.simulate(one, on_device=True, **noise) for one in exposures]
    assert np.array_equal(engine.simulate(exposure, **noise), expected[0])
    del engine
    gc.collect()
    for tensor, image in zip(tensors, expected):
        assert np.array_equal(np.from_dlpack(tensor), image)
    assert expected[0].dtype == ("u4" if noise else "f8")


def test_long_work_gives_the_same_image_in_pieces(workspace):
    flags = FLAGS + " -oversample 520"
    image = braggbench.Engine("openmp:mixed").simulate(flags)
    workspace.run(f"simulate {flags} --port openmp:mixed")
    np.testing.assert_allclose(
        image.ravel(), np.fromfile("floatimage.bin", "f4"), rtol=1e-6
    )


def test_ctrl_c_stops_the_work_while_other_threads_run_and_the_engine_goes_on():
    has_begun = threading.Event()

    def interrupt():
        has_begun.wait()
        os.kill(os.getpid(), signal.SIGINT)

    engine = braggbench.Engine(
        "openmp", progress=lambda share: share > 0 and has_begun.set()
    )
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        engine.simulate(ENDLESS)
    assert engine.simulate(FLAGS).sum() > 0


def total_in_child(_):
    return braggbench.simulate(FLAGS).sum()


def test_it_works_after_a_fork():
    total = total_in_child(0)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(total_in_child, range(2)) == [total, total]


def test_structure_factors_have_the_phase_of_their_atom(one_atom):
    f = braggbench.structure_factors(one_atom, [[0, 0, 0], [1, 0, 0], [2.5, 0, 0]])
    assert abs(f[0] - 7) < 0.01
    np.testing.assert_allclose(
        np.angle(f), 2 * np.pi * np.array([0, 1, 2.5]) / 8, atol=1e-12
    )
    indices, listed = braggbench.reflections(one_atom, 4)
    np.testing.assert_allclose(listed, braggbench.structure_factors(one_atom, indices))


@pytest.mark.parametrize("kind", ["i4", "u2", "u4", "i8", ">i4"])
def test_spots_are_found_in_any_integers(kind):
    pixels = np.zeros((2, 40, 60), kind)
    pixels[:, 10:12, 30:32] = 100
    pixels[1, 25:28, 5] = 50
    spots = braggbench.find_spots(pixels)
    assert spots[["x", "y", "z"]].tolist() == [
        (31, 11, 0.5),
        (31, 11, 1.5),
        (5.5, 26.5, 1.5),
    ]
    assert braggbench.find_spots(pixels, is_sweep=True)["counts"].tolist() == [800, 150]
    assert braggbench.find_spots(pixels[1].T)["y"].tolist() == [5.5, 31]
    assert len(braggbench.find_spots(pixels, mask=pixels[0] == 0)) == 1
    assert len(braggbench.find_spots(pixels[:, :5])) == 0
    assert np.array_equal(braggbench.Engine("reference").find_spots(pixels), spots)


def test_frames_are_read_as_they_were_written(workspace):
    workspace.run(f"simulate {FLAGS} --nexus-noise a.nxs")
    with h5py.File("a.nxs") as file:
        stored = file["entry/data/data"][:]
    assert np.array_equal(braggbench.read_frames("a.nxs"), stored)
    assert np.array_equal(braggbench.read_frames(Path("a.nxs"), -1), stored[0])
    with pytest.raises(braggbench.InputError, match="frames must choose among 1"):
        braggbench.read_frames("a.nxs", 1)


def test_a_photon_counters_gaps_and_bad_pixels_are_masked():
    steps = bytes([5, 0xFA, 0xFF, 9])  # 5, -1, -2 and 7
    Path("a.cbf").write_bytes(
        b"###CBF\ndata_a\n_array_data.header_contents\n;\n# Count_cutoff 100 counts\n;\n"
        b"_array_data.data\n;\n--CIF-BINARY-FORMAT-SECTION--\n"
        b'Content-Type: application/octet-stream; conversions="x-CBF_BYTE_OFFSET"\n'
        b'X-Binary-Size: 4\nX-Binary-Element-Type: "signed 32-bit integer"\n'
        b"X-Binary-Number-of-Elements: 4\nX-Binary-Size-Fastest-Dimension: 2\n"
        b"X-Binary-Size-Second-Dimension: 2\n\n\x0c\x1a\x04\xd5" + steps
    )
    masked = braggbench.MASKED_PIXEL
    assert braggbench.read_frames("a.cbf", 0).tolist() == [[5, masked], [masked, 7]]


def test_a_flag_without_effect_is_named():
    with pytest.warns(UserWarning, match="-seed.*noise_seed"):
        braggbench.simulate(FLAGS, seed=1)


def test_a_file_that_crashes_its_reader_is_an_exception(workspace, monkeypatch):
    h5py.File("a.h5", "w").close()
    monkeypatch.setattr("braggbench._hdf5_trial._SCRIPT", "import os; os.abort()")
    with pytest.raises(braggbench.InputError, match="a.h5 is damaged"):
        braggbench.read_frames("a.h5")


@pytest.fixture
def sweep_list(workspace):
    """Four frames of a crystal whose axes lie along the laboratory's, and their list."""
    crystal = (
        "-cell 30 35 40 -default_F 100 -N 20 -gauss_xtal -lambda 1.3 -fluence 1e27"
    )
    detector = "-xds -detpixels 200 -pixel 0.4 -distance 100 -oversample 2 -osc 1"
    workspace.run(f"simulate {crystal} {detector} --frames 4 --nexus-noise sweep.nxs")
    panel = {
        "fast_axis": [1, 0, 0], "slow_axis": [0, -1, 0], "origin": [-40, 40, -100],
        "image_size": [200, 200], "pixel_size": [0.4, 0.4], "trusted_range": [0, 2e9],
        "thickness": 0, "mu": 0, "mask": [], "px_mm_strategy": {"type": "SimplePxMmStrategy"},
    }  # fmt: skip
    models = {
        "beam": {"direction": [0, 0, 1], "wavelength": 1.3},
        "detector": {"panels": [panel]},
        "goniometer": {"rotation_axis": [1, 0, 0]},
        "scan": {"image_range": [1, 4], "oscillation": [0, 1]},
        "crystal": {
            "real_space_a": [30, 0, 0], "real_space_b": [0, -35, 0], "real_space_c": [0, 0, -40],
            "space_group_hall_symbol": " P 1",
        },
        "profile": {"sigma_m": 0.3},
        "imageset": {"__id__": "ImageSequence", "template": "sweep.nxs", "single_file_indices": [0, 1, 2, 3]},
    }  # fmt: skip
    listed = {name: [model] for name, model in models.items()}
    listed |= {"__id__": "ExperimentList", "experiment": [dict.fromkeys(models, 0)]}
    return workspace.write("sweep.expt", json.dumps(listed))


def test_a_sweep_is_integrated_as_by_the_command(workspace, sweep_list):
    workspace.run("integrate sweep.expt --out table.tsv")
    expected = np.genfromtxt(
        "table.tsv", names=True, dtype=None, encoding="utf-8", delimiter="\t"
    )
    table = braggbench.integrate(sweep_list)
    assert "ok" in table["status"]
    for name in ("h", "k", "l", "status"):
        assert table[name].tolist() == expected[name].tolist()
    np.testing.assert_allclose(table["x"], expected["x"], atol=0.01)


def test_a_map_holds_every_pixel_and_has_numpys_order(sweep_list):
    mapped = braggbench.map(sweep_list, size=(32, 36, 40), voxels_per_index=1)
    assert mapped.counts.shape == (32, 36, 40) and mapped.hits.sum() == 4 * 200 * 200
    assert mapped.counts.sum() == braggbench.read_frames("sweep.nxs").sum()
    means = mapped.counts / np.maximum(mapped.hits, 1)
    np.testing.assert_allclose(
        mapped.transform, np.fft.rfftn(means), atol=1e-9 * means.sum()
    )
    np.testing.assert_allclose(np.linalg.norm(mapped.cell_A, axis=1), [30, 35, 40])


@pytest.mark.parametrize(
    "call, name",
    [
        (lambda: braggbench.simulate(5), "exposure"),
        (lambda: braggbench.simulate(FLAGS, N={}), "N"),
        (lambda: braggbench.simulate(FLAGS, misset=(1, 2)), "misset"),
        (lambda: braggbench.simulate(FLAGS, mosiac=1), "mosiac"),
        (lambda: braggbench.simulate(FLAGS, noise_seed=-1), "noise_seed"),
        (lambda: braggbench.simulate(FLAGS, detpixels=10**6), "pixels"),
        (lambda: braggbench.Engine().exposure(FLAGS).rotated(np.eye(4)), "rotation"),
        (
            lambda: braggbench.Engine().exposure(FLAGS).with_cell(np.eye(3) * np.nan),
            "cell_A",
        ),
        (lambda: braggbench.Engine().exposure(FLAGS).rotated(-np.eye(3)), "mirrors"),
        (
            lambda: braggbench.Engine().exposure(FLAGS).with_cell(np.ones((3, 3))),
            "plane",
        ),
        (lambda: braggbench.structure_factors("a.pdb", [1, 2, 3]), "indices"),
        (lambda: braggbench.structure_factors("a.pdb", [["a"] * 3]), "indices"),
        (lambda: braggbench.structure_factors(None, [[1, 2, 3]]), "structure"),
        (lambda: braggbench.structure_factors("absent.pdb", [[1, 2, 3]]), "absent.pdb"),
        (lambda: braggbench.find_spots(np.zeros((9, 9))), "pixels"),
        (lambda: braggbench.find_spots([1, 2]), "pixels"),
        (lambda: braggbench.find_spots([[1, 2]], mask=[[True]]), "mask"),
        (lambda: braggbench.find_spots([[1, 2]], half_width=9), "half_width"),
        (lambda: braggbench.integrate("a.expt", dmin_A="2"), "dmin_A"),
        (lambda: braggbench.map("a.expt", size=5), "size"),
        (lambda: braggbench.Engine(threads=0), "threads"),
        (lambda: braggbench.cases("quik"), "suite"),
        (lambda: braggbench.validate("openmp", suit="quick"), "suit"),
    ],
)
def test_a_wrong_argument_is_named(call, name):
    with pytest.raises((TypeError, braggbench.InputError), match=name):
        call()


def test_every_public_name_has_a_docstring():
    for name in set(braggbench.__all__) - {"MASKED_PIXEL"}:
        assert getattr(braggbench, name).__doc__, name


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_examples_work(source, one_atom, page):
    one_atom.rename("1aki.pdb")
    listings = re.findall(
        r"^```python\n(.*?)^```", (source / page).read_text(), re.M | re.S
    )
    assert listings
    subprocess.run([sys.executable, "-c", "\n".join(listings)], check=True)
