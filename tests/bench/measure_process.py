"""Prints the rate and the memory of `process` on simulated stills of lysozyme.

python3 tests/bench/measure_process.py --side 2500 --frames 1000 10000 [--port cuda]

They are stored as an EIGER stores them, in bitshuffle and LZ4 behind a master file.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import h5py

sys.path.append(str(Path(__file__).resolve().parents[1] / "python"))
eiger = import_module("eiger")

UNLIKE_STILLS = 20
STILLS_IN_FILE = 100
CRYSTAL = ["--cell=79,79,38,90,90,90", "--space-group=P422"]


def simulate(side: int, seed: int) -> bytes:
    flags = (
        "-cell 79 79 38 90 90 90 -default_F 9000 -Na 25 -Nb 25 -Nc 50 -gauss_xtal -lambda 1"
        " -mosaic 0.1 -mosaic_domains 10 -flux 1e12 -beamsize 0.003 -oversample 1"
        f" -detpixels {side} -pixel 0.172 -distance 350 -misset random --port openmp"
        f" -misset_seed {seed} -seed {seed} --background water:0.0001 --nexus-noise {seed}.h5"
    )
    command = ["braggbench", "simulate", *flags.split(), "-nopgm", "-nonoise"]
    subprocess.run(command, check=True, capture_output=True)
    with h5py.File(f"{seed}.h5") as file:
        return bytes(eiger.chunk_of(file["entry/data/data"][0].astype("<u4")))


def write_data_file(side: int) -> None:
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as threads:
        chunks = list(
            threads.map(simulate, [side] * UNLIKE_STILLS, range(UNLIKE_STILLS))
        )
    with h5py.File("data.h5", "w") as file:
        eiger.write_chunks(
            file,
            "data",
            chunks * (STILLS_IN_FILE // UNLIKE_STILLS),
            (side, side),
            "<u4",
        )


def write_master(frames: int) -> str:
    """All its links lead to the one data file."""
    name = shutil.copy("0.h5", f"master{frames}.h5")
    with h5py.File(name, "r+") as file:
        del file["entry/data/data"]
        for part in range(frames // STILLS_IN_FILE):
            file[f"entry/data/data_{part + 1:06}"] = h5py.ExternalLink(
                "data.h5", "/data"
            )
    return str(name)


def peak_mib(process: subprocess.Popen[str]) -> float:
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if "VmHWM" in line) / 1024


def measure(frames: int, options: list[str]) -> str:
    master = write_master(frames)
    out = Path(f"out{frames}")
    start = time.perf_counter()
    process = subprocess.Popen(
        ["braggbench", "process", master, *CRYSTAL, f"--out={out}", *options],
        stdout=subprocess.PIPE,
        text=True,
    )
    # The results are joined once the hidden file has stopped growing.
    stored_bytes, working_mib, all_mib = 0, 0.0, 0.0
    while process.poll() is None:
        mib = peak_mib(process)
        try:
            size_bytes = sum(part.stat().st_size for part in out.glob(".part-*"))
        except FileNotFoundError:
            size_bytes = 0
        if size_bytes > stored_bytes:
            stored_bytes, working_mib = size_bytes, all_mib
        all_mib = max(all_mib, mib)
        time.sleep(0.02)
    rate = frames / (time.perf_counter() - start)
    indexed = next(
        line for line in process.communicate()[0].splitlines() if "indexed" in line
    )
    return (
        f"{indexed}; {rate:.1f} a second; {working_mib:.0f} MiB while working, and "
        f"{all_mib:.0f} MiB to join {stored_bytes / 2**20:.0f} MiB of results"
    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--side", type=int, default=2500, help="in pixels")
parser.add_argument("--frames", type=int, nargs="+", default=[1000, 10000])
arguments, others = parser.parse_known_args()
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    write_data_file(arguments.side)
    for count in arguments.frames:
        print(measure(count, others), flush=True)
