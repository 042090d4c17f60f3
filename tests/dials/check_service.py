"""dials.find_spots_client against `serve` and against DIALS's server. Usage: check_service.py BRAGGBENCH

It prints their times too, each on one core.
"""

import bz2
import gzip
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

from dials.command_line import find_spots_client

PROGRAM = os.path.abspath(sys.argv[1])
FRAMES = [
    "thaumatin/thau_3_2_0002.cbf.bz2",
    "thaumatin/thau_3_2_0005.cbf.bz2",
    "lcysteine/l-cyst_01_00001.cbf.gz",
    "lcysteine/l-cyst_02_00005.cbf.gz",
    "lcysteine/l-cyst_04_00009.cbf.gz",
]
ALGORITHM = "spotfinder.threshold.algorithm=dispersion"
PARAMETERS = [
    [],
    ["d_min=2.2", "d_max=20", "ice_rings.filter=False"],
    ["sigma_strong=5", "min_spot_size=2"],
]
COUNTS = ["n_spots_total", "n_spots_no_ice", "n_spots_4A"]
ESTIMATES = ["estimated_d_min", "d_min_distl_method_1", "d_min_distl_method_2"]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def start(command: list[str], port_option: str) -> tuple[subprocess.Popen[bytes], int]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    core = str(max(os.sched_getaffinity(0)))
    server = subprocess.Popen(
        ["taskset", "-c", core, *command, f"{port_option}={port}"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    while server.poll() is None:
        try:
            socket.create_connection(("127.0.0.1", port)).close()
            return server, port
        except ConnectionError:
            time.sleep(0.2)
    raise RuntimeError(f"{command[0]} did not start")


def ask_client(
    port: int, frames: list[Path], parameters: list[str]
) -> list[dict[str, Any]]:
    """Through the client's own function, since its option json= fails in DIALS 3.26."""
    return [
        json.loads(
            find_spots_client.work(
                "127.0.0.1", port, str(frame), [ALGORITHM, *parameters]
            )
        )
        for frame in frames
    ]


def printed_by_client(port: int, *words: str | Path) -> str:
    command = [
        "dials.find_spots_client",
        "host=127.0.0.1",
        f"port={port}",
        "nproc=1",
        *words,
    ]
    return subprocess.run(
        command, check=True, stdin=subprocess.DEVNULL, capture_output=True, text=True
    ).stdout


def seconds_for(port: int, frame: Path) -> float:
    start_s = time.perf_counter()
    DIRECT.open(f"http://127.0.0.1:{port}{frame};{ALGORITHM}").read()
    return time.perf_counter() - start_s


def compare(ours: int, theirs: int, frames: list[Path]) -> None:
    worst_A = 0.0
    for parameters in PARAMETERS:
        for own, other in zip(
            ask_client(ours, frames, parameters),
            ask_client(theirs, frames, parameters),
            strict=True,
        ):
            assert own.keys() == other.keys() and own["image"] == other["image"], (
                own,
                other,
            )
            assert [own[key] for key in COUNTS] == [other[key] for key in COUNTS], (
                own,
                other,
            )
            assert (
                abs(own["total_intensity"] - other["total_intensity"])
                <= 1e-3 * other["total_intensity"]
            ), (own, other)
            worst_A = max(worst_A, *(abs(own[key] - other[key]) for key in ESTIMATES))
            assert worst_A < 0.1, (own, other)
    print(f"Equal counts, and resolutions within {worst_A:.2g} angstrom")
    printed = [printed_by_client(port, ALGORITHM, *frames) for port in (ours, theirs)]
    assert printed[0].count("<spot_count>") == len(frames), printed
    assert [line for line in printed[0].splitlines() if "count" in line] == [
        line for line in printed[1].splitlines() if "count" in line
    ], printed
    assert "Success" in printed_by_client(ours, "ping")
    indexed = printed_by_client(ours, frames[0], "index=True")
    assert "<unit_cell>57." in indexed or "<unit_cell>58." in indexed, indexed
    # In turn, so that neither still holds the frame.
    rounds = [
        [(seconds_for(ours, frame), seconds_for(theirs, frame)) for frame in frames]
        for _ in range(3)
    ]
    for frame, pairs in zip(frames, zip(*rounds, strict=True), strict=True):
        own_s, other_s = (sorted(times)[1] for times in zip(*pairs, strict=True))
        print(
            f"{frame.name}: {1000 * own_s:.0f} ms against {1000 * other_s:.0f}, {other_s / own_s:.1f} times as fast"
        )


def main() -> None:
    if "BRAGGBENCH_DATA" not in os.environ:
        return print("Skipped: BRAGGBENCH_DATA is not set")
    images = Path(os.environ["BRAGGBENCH_DATA"]).resolve() / "images"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        frames = [Path(folder) / Path(name).stem for name in FRAMES]
        for name, frame in zip(FRAMES, frames, strict=True):
            unpack = gzip.decompress if name.endswith(".gz") else bz2.decompress
            frame.write_bytes(unpack((images / name).read_bytes()))
        servers = [start([PROGRAM, "serve", "--root", folder], "--listen")]
        try:
            servers.append(start(["dials.find_spots_server", "nproc=1"], "port"))
            compare(servers[0][1], servers[1][1], frames)
        finally:
            for server, _ in servers:
                os.killpg(server.pid, 15)
                server.wait()


main()
