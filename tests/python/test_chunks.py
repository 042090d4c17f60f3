"""Frames in chunks of bitshuffle and LZ4. BRAGGBENCH_GPU_PORTS names the GPU ports to try."""

import os

import eiger
import numpy as np
import pytest

SHAPE = (259, 261)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.int16, np.uint32, np.int32])
@pytest.mark.parametrize("step_deg", [0, 0.1])
@pytest.mark.parametrize(
    "port", os.environ.get("BRAGGBENCH_GPU_PORTS", "reference").split()
)
def test_a_port_finds_the_spots_of_chunks_as_openmp_does(
    workspace, port, kind, step_deg
):
    """A GPU's port decodes them itself."""
    random = np.random.default_rng(2)
    frames = [eiger.spotted_frame(random, SHAPE, 30, kind=kind)[0] for _ in range(11)]
    for pixels in frames:
        pixels[100:103] = np.iinfo(kind).max
    chunks = [eiger.chunk_of(pixels) for pixels in frames]
    chunks[2] = chunks[2][:16] + bytes(9) + chunks[2][25:]
    chunks[5], chunks[9] = None, eiger.chunk_of(frames[9], 4096)
    mask = np.zeros(SHAPE)
    mask[:, 40:90] = 1
    eiger.write_master("a.h5", chunks, SHAPE, kind, mask, per_file=4, step_deg=step_deg)
    workspace.run("spots a.h5 --port openmp --out cpu.tsv", status=2)
    workspace.run("spots a.h5 --out other.tsv", "--port", port, status=2)
    assert "frame 3 of" in workspace.err and "2 frame(s) were skipped" in workspace.err
    found = np.loadtxt("other.tsv", skiprows=1)
    np.testing.assert_array_equal(found, np.loadtxt("cpu.tsv", skiprows=1))
    assert len(found) > 100 and not ((found[:, 1] > 40) & (found[:, 1] < 90)).any()
