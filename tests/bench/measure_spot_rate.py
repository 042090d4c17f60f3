"""Prints the rates from an EIGER 16M's file in the page cache to lists of spots.

python3 tests/bench/measure_spot_rate.py cuda=12000 openmp=1000

Each argument is a port and its number of frames. The temporary folder gets 8 GB: two
data files of 500 frames, to which the master file links in turn.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from importlib import import_module
from pathlib import Path

import h5py
import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "python"))
eiger = import_module("eiger")

SHAPE = (4362, 4148)
UNLIKE_FRAMES = 4
SPOTS = 500


def write_frames(folder: Path, counts: list[int]) -> None:
    """A master file for each count."""
    rows, columns = np.ogrid[: SHAPE[0], : SHAPE[1]]
    gaps = (rows % 550 >= 512) | (columns % 1040 >= 1028)
    random = np.random.default_rng(1)
    chunks = []
    for _ in range(UNLIKE_FRAMES):
        pixels = eiger.spotted_frame(random, SHAPE, SPOTS)[0]
        pixels[gaps] = 65535
        chunks.append(eiger.chunk_of(pixels))
    print(f"{len(chunks[0]) / 1e6:.1f} MB a frame", flush=True)
    eiger.write_master(
        folder / "a.h5",
        chunks * (1000 // UNLIKE_FRAMES),
        SHAPE,
        mask=gaps,
        per_file=500,
    )
    for count in counts:
        with h5py.File(
            shutil.copy(folder / "a.h5", folder / f"{count}.h5"), "r+"
        ) as file:
            file["entry/data"].clear()
            for part in range(count // 500):
                file[f"entry/data/data_{part + 1:06}"] = h5py.ExternalLink(
                    f"a_data_{part % 2 + 1:06}.h5", "/data"
                )


def rate_text(frames: int, seconds: float) -> str:
    return f"{frames / seconds:.0f} frames a second, {2e-9 * np.prod(SHAPE) * frames / seconds:.1f} GB/s"


def time_command(port: str, master: Path, frames: int) -> list[str]:
    """Of the whole process. Returns the rows of its table."""
    table = master.with_suffix(".tsv")
    start = time.perf_counter()
    subprocess.run(
        ["braggbench", "spots", master, "--port", port, "--out", table],
        check=True,
        capture_output=True,
    )
    print(
        f"{port}, spots: {rate_text(frames, time.perf_counter() - start)}", flush=True
    )
    return table.read_text().splitlines()[1:]


def time_service(port: str, master: Path, frames: int) -> int:
    """From the first request to the end of its answer, and then for a second. Returns the spots."""
    command = [
        "braggbench",
        "serve",
        "--root",
        str(master.parent),
        "--port",
        port,
        "--listen",
        "0",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as service:
        assert service.stdout is not None
        address = f"{service.stdout.readline().strip()}api/spots?file={master.name}&min_spot_size=3"
        try:
            for turn in ("first", "second"):
                start = time.perf_counter()
                answer = (
                    urllib.request.build_opener(urllib.request.ProxyHandler({}))
                    .open(address)
                    .read()
                )
                print(
                    f"{port}, {turn} request: {rate_text(frames, time.perf_counter() - start)}",
                    flush=True,
                )
        finally:
            service.terminate()
    return sum(
        places.count(b",") + 1 for places in re.findall(rb'"x":\[([^]]+)', answer)
    )


def main(arguments: list[str]) -> None:
    runs = [
        (port, int(count))
        for port, count in (argument.split("=") for argument in arguments)
    ]
    with tempfile.TemporaryDirectory() as folder:
        write_frames(Path(folder), [frames for _, frames in runs])
        first: list[str] = []
        for port, frames in runs:
            master = Path(folder) / f"{frames}.h5"
            rows = time_command(port, master, frames)
            first = first or rows
            assert rows[: len(first)] == first[: len(rows)], "the ports' tables differ"
            assert (
                time_service(port, master, frames) == len(rows) > 0.8 * SPOTS * frames
            )


main(sys.argv[1:])
