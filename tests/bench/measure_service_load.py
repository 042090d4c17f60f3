"""Puts `serve` under the load of many clients, checks every answer, and prints its memory.

python3 tests/bench/measure_service_load.py [CLIENTS [SECONDS]]

A tenth of the requests are bad. The defaults are 64 clients and 600 seconds.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "python"))
eiger, serving = import_module("eiger"), import_module("serving")

SHAPE = (514, 1030)
FILES = 12
FRAMES = 4


def planted(file: int, frame: int) -> int:
    return 20 + FRAMES * file + frame


def write_files(root: Path) -> None:
    draws = np.random.default_rng(1)
    for file in range(FILES):
        chunks = [
            eiger.chunk_of(
                eiger.spotted_frame(draws, SHAPE, planted(file, frame), mean=0.5)[0]
            )
            for frame in range(FRAMES)
        ]
        eiger.write_master(root / f"{file}.h5", chunks, SHAPE, per_file=2 * (file % 2))
    eiger.write_master(root / "corrupt.h5", [chunks[0][:999]], SHAPE)
    (root / "half.h5").write_bytes((root / "0.h5").read_bytes()[:30000])


def ask_badly(service: Any, draws: random.Random) -> None:
    status, request = draws.choice([
        (404, {"file": "none.h5"}), (403, {"file": "../0.h5"}), (422, {"file": "corrupt.h5"}),
        (422, {"file": "half.h5"}), (400, {"file": "0.h5", "colour": 1}),
        (422, {"file": "0.h5", "first": 99}), (422, {"body": draws.randbytes(5000)}),
        (413, {"body": bytes(3 * 2**20)}),
    ])  # fmt: skip
    assert service.refusal(status, **request)


def ask_well(service: Any, root: Path, draws: random.Random) -> None:
    file, frame, way = draws.randrange(FILES), draws.randrange(FRAMES), draws.random()
    if way < 0.4:
        scores = [service.get(f"{root}/{file}.h5;scan_range={frame + 1},{frame + 1}")]
    elif way < 0.9 or file % 2 == 1:
        scores = service.frames(file=f"{file}.h5", first=frame + 1, last=frame + 1)
    else:
        scores = service.frames(
            body=(root / f"{file}.h5").read_bytes(), first=frame + 1, last=frame + 1
        )
    assert [score["n_spots_total"] for score in scores] == [planted(file, frame)], (
        scores
    )


def be_client(service: Any, root: Path, seed: int, end_s: float) -> Counter[str]:
    draws = random.Random(seed)
    counts: Counter[str] = Counter()
    while time.monotonic() < end_s:
        if draws.random() < 0.1:
            ask_badly(service, draws)
            counts["bad requests refused"] += 1
        else:
            ask_well(service, root, draws)
            counts["right answers"] += 1
    return counts


def resident_mib(processes: list[int]) -> float:
    lines = [
        line
        for process in processes
        for line in Path(f"/proc/{process}/status").read_text().splitlines()
    ]
    return (
        sum(int(line.split()[1]) for line in lines if line.startswith("VmRSS")) / 1024
    )


def main(clients: int = 64, seconds: int = 600) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(clients) as threads,
    ):
        write_files(Path(folder))
        with serving.Service("serve", "--root", folder, "--max-upload", 2) as service:
            end_s = time.monotonic() + seconds
            running = [
                threads.submit(be_client, service, Path(folder), seed, end_s)
                for seed in range(clients)
            ]
            for tenth in range(1, 11):
                time.sleep(seconds / 10)
                own_mib, workers_mib = (
                    resident_mib([service.process.pid]),
                    resident_mib(service.workers()),
                )
                print(
                    f"{tenth * seconds / 10:.0f} s: {own_mib:.0f} MiB, and {workers_mib:.0f} in the workers",
                    flush=True,
                )
            print(dict(sum((client.result() for client in running), Counter())))
            print(f"{service.metric('lost_workers_total'):.0f} workers lost")


main(*map(int, sys.argv[1:]))
