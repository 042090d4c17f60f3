"""`process`, on simulated frames."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import eiger
import h5py
import numpy as np
import pytest
from planted import is_same_lattice, read_refl, write_mini_cbf
from serving import Service

import braggbench
from braggbench import _program

CELL = (40, 50, 60, 90, 90, 90)
CRYSTAL = "--cell 40,50,60,90,90,90 --space-group P222"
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
HEADER = {
    "Pixel_size": "200e-6 m x 200e-6 m",
    "Wavelength": "1.3 A",
    "Detector_distance": "0.1 m",
    "Beam_xy": "(251, 251) pixels",
}


@pytest.fixture
def master(workspace):
    workspace.run(
        "campaign --images 5 --out stills --case", workspace.write("a.toml", CASE)
    )
    return "stills/master.h5"


@pytest.fixture
def cbf_files(master):
    """Five hits, and a blank."""
    frames = braggbench.read_frames(master)
    names = [f"<i>{n}.cbf" for n in range(6)]
    blank = np.random.default_rng(1).poisson(1, frames[0].shape)
    for name, pixels in zip(names, [*frames, blank]):
        write_mini_cbf(name, pixels, HEADER)
    return names


def test_it_finds_the_true_lattices_and_gives_what_integrate_would(master):
    found = braggbench.process(master, "out", cell=CELL, space_group="P222")
    with h5py.File(master) as file:
        truths = np.linalg.inv(file["entry/sample/ub_matrix"][:]) * [-1, 1, -1]
    for one, true in zip(found.lattices, truths, strict=True):
        assert is_same_lattice(one.cell_A, true, within=0.02)
    assert sorted(os.listdir("out")) == [
        "integrated.expt", "integrated.refl", "reflections.tsv", "report.html",
    ]  # fmt: skip

    summed = found.table[found.table["status"] == "ok"]
    assert len(summed) > 500 and np.all(summed["qe"] == 1)
    assert np.array_equal(
        read_refl("out/integrated.refl", "id", "<i4"), summed["lattice"]
    )
    assert read_refl("out/integrated.refl", "partial_id", "<u8").tolist() == list(
        range(len(summed))
    )
    again = braggbench.integrate("out/integrated.expt")
    np.testing.assert_allclose(again["intensity"], found.table["intensity"], rtol=1e-8)


def test_threads_and_ranks_change_nothing(workspace, master):
    workspace.run(f"process {master} --threads 1 --out one")
    workspace.run(f"process {master} --threads 3 --out three")
    folders = ["three"]
    if (
        shutil.which("mpirun")
        and (Path(_program.program_path()).parents[1] / "lib/braggbench/mpi").exists()
    ):
        allowed = {
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        }
        line = [
            "mpirun",
            "-n",
            "3",
            _program.program_path(),
            "process",
            master,
            "--out",
            "ranks",
        ]
        subprocess.run(line, env=os.environ | allowed, check=True)
        folders.append("ranks")
    for folder in folders:
        assert sorted(os.listdir(folder)) == sorted(os.listdir("one"))
        for file in Path("one").iterdir():
            assert file.read_bytes() == Path(folder, file.name).read_bytes(), file


@pytest.mark.parametrize("damaged", [0, 2])
def test_a_damaged_frame_is_named_and_skipped(workspace, cbf_files, damaged):
    file = Path(cbf_files[damaged])
    file.write_bytes(file.read_bytes()[:9000])
    workspace.run(f"process {CRYSTAL} --out out", *cbf_files, status=2)
    assert f"skipped, since {file.absolute()}" in workspace.err
    assert "4 of 6 stills indexed" in workspace.out
    assert len(json.loads(Path("out/integrated.expt").read_text())["experiment"]) == 4
    page = Path("out/report.html").read_text()
    assert "<i>" not in page and f"&lt;i&gt;{damaged}.cbf" in page
    assert "4 of 6, 66.7%" in page and "4 of 4, 100.0%" in page and "Mean I/σ" in page

    with pytest.warns(UserWarning, match=file.name):
        assert len(braggbench.index(cbf_files, cell=CELL).skipped) == 1


def test_frames_that_cannot_be_read_at_all_leave_earlier_results(workspace, cbf_files):
    workspace.run(f"process {CRYSTAL} --out out", cbf_files[0])
    before = {file: file.read_bytes() for file in Path("out").iterdir()}
    Path("b.cbf").write_text("no frame")
    workspace.run(f"process b.cbf {CRYSTAL} --out out", status=2)
    assert "b.cbf is not a CBF" in workspace.err
    assert before == {file: file.read_bytes() for file in Path("out").iterdir()}


def test_a_blank_run_says_so(workspace, cbf_files):
    workspace.run("process --out out", cbf_files[5], status=3)
    assert "No lattice was found" in workspace.out
    assert "0 of 1, 0.0%" in Path("out/report.html").read_text()


@pytest.mark.parametrize("step_deg", [0.5, -0.5])
def test_a_sweep_is_indexed_and_integrated_round_a_damaged_frame(workspace, step_deg):
    workspace.run(
        "simulate -cell 40 50 60 -default_F 100 -N 25 -gauss_xtal -misset 10 20 30 -lambda 1.3"
        " -fluence 1e27 -detpixels 300 -pixel 0.3 -distance 100 -oversample 2 -osc 0.5 -phisteps 5"
        " --frames 12 --nexus-noise sweep.nxs"
    )
    whole = braggbench.process("sweep.nxs", "whole", space_group="P222")
    (lattice,) = whole.lattices
    assert lattice.cell == pytest.approx(CELL, abs=0.1)

    names = [f"s_{n + 1:02}.cbf" for n in range(12)]
    frames = braggbench.read_frames("sweep.nxs")[:: int(np.sign(step_deg))]
    for n, (name, pixels) in enumerate(zip(names, frames)):
        lines = HEADER | {
            "Pixel_size": "300e-6 m x 300e-6 m", "Beam_xy": "(151, 151) pixels",
            "Start_angle": n * step_deg, "Angle_increment": step_deg,
        }  # fmt: skip
        write_mini_cbf(name, pixels, lines)
    Path(names[5]).write_text("lost")
    with pytest.warns(UserWarning, match="s_06.cbf"):
        rest = braggbench.process(names, "rest", cell=CELL, space_group="P222")
    summed = rest.table[rest.table["status"] == "ok"]
    assert len(rest.lattices) == 1 and len(summed) > 100
    assert not np.any((summed["z0"] <= 5) & (summed["z1"] > 5))


def test_a_table_of_other_frames_is_refused(workspace, cbf_files):
    workspace.run("spots --out a.refl", *cbf_files[:4])
    workspace.run("index --out a.expt a.refl", *cbf_files[:4])
    workspace.run("index --out a.expt a.refl", *cbf_files[1:5], status=2)
    assert "does not show the spots" in workspace.err


@pytest.mark.parametrize(
    "port", os.environ.get("BRAGGBENCH_GPU_PORTS", "openmp").split()
)
def test_a_long_file_has_its_fixed_and_its_passing_shadows_masked(workspace, port):
    case = workspace.write("a.toml", CASE.replace("0.005", "0.05"))
    workspace.run("campaign --port openmp --images 1 --out one --case", case)
    (lit,) = braggbench.read_frames("one/master.h5").astype("<u4")
    fixed = lit.copy()
    fixed[:, 380:] = 0
    passing = fixed.copy()
    passing[:140] = 0
    chunks = [eiger.chunk_of(fixed)] * 64
    chunks[7], chunks[9] = eiger.chunk_of(passing), None
    with h5py.File("one/master.h5") as given, h5py.File("long.h5", "w") as file:
        given.copy("entry", file)
        del file["entry/data"], file["entry/instrument/beam/incident_wavelength"]
        file["entry/instrument/beam/incident_wavelength"] = 1.3
        file["entry/instrument/beam/incident_wavelength"].attrs["units"] = "angstrom"
        eiger.write_chunks(
            file.create_group("entry/data"), "data", chunks, lit.shape, "<u4"
        )
    workspace.run(f"process long.h5 --port {port} --out out {CRYSTAL}", status=2)
    assert "frame 10 of" in workspace.err
    table = np.genfromtxt("out/reflections.tsv", None, names=True, encoding="utf-8")
    summed = table[table["status"] == "ok"]
    assert len(set(summed["lattice"])) == 63 and summed["x"].max() < 380
    usual, shaded = (summed[summed["lattice"] == n] for n in (6, 7))
    assert usual["y"].min() < 100 and shaded["y"].min() > 140
    assert np.any(table["status"][table["lattice"] == 6] == "shadow")
    assert len(shaded) > 0.9 * np.count_nonzero(usual["y"] > 165)


def test_a_cell_that_is_twice_too_large_is_named(master):
    with pytest.warns(match="1/2 the volume"):
        braggbench.index(master, cell=(80, 50, 60, 90, 90, 90))


def test_the_service_indexes_but_forces_no_other_cell_on_a_frame(master):
    with Service("serve", "--root", "stills", "--workers", 1) as service:
        right, wrong = (
            service.frames(file="master.h5", index=True, unit_cell=f"{axes},90,90,90")
            for axes in ["40,50,60", "79,79,38"]
        )
    assert all(score["fraction_indexed"] > 0.7 for score in right)
    assert [score["lattices"] for score in wrong] == [[]] * 5
