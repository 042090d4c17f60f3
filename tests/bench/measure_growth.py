"""Prints how time and memory grow when each standard case is made ten times as large.

    python3 tests/bench/measure_growth.py --braggbench build/bin/braggbench --port cuda:mixed

Each size is one `braggbench bench`, so its CPU time and memory include the reference's. The
memory is that of the largest process: on the host, and on an NVIDIA GPU if there is one.
"""

import argparse
import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, field
from pathlib import Path

CASES = Path(__file__).resolve().parents[2] / "datasets/cases"
KERNELS_WITH_MIXED = ("simulation", "background", "direct_sum")

Edits = dict[str, str]


@dataclass
class Growth:
    """Replacements in a case's text that make its smaller and its larger size."""

    case: str
    dimension: str
    larger: Edits
    smaller: Edits = field(default_factory=dict)


@dataclass
class Cost:
    kernel_ms: float
    cpu_s: float
    memory_MiB: float
    gpu_memory_MiB: float


def finer(pixels: int, pixel_mm: float) -> Edits:
    """Ten times the pixels on the same area."""
    more = round(pixels * 10**0.5)
    return {
        f"-detpixels {pixels} -pixel {pixel_mm}": (
            f"-detpixels {more} -pixel {pixel_mm * pixels / more}"
        )
    }


WIDER = {"[2463, 2527]": "[7789, 7991]"}
TEN_FRAMES = {"frames = 100": "frames = 10"}

# A case holds at most 2^30 pixels, so those with many frames start below their size.
GROWTHS = [
    Growth("fringes", "pixels", finer(1024, 0.1)),
    Growth("mosaic", "domains", {"-mosaic_domains 25": "-mosaic_domains 250"}),
    Growth("synchrotron", "phi steps", {"-phisteps 5": "-phisteps 50"}),
    Growth("exafel", "pixels", finer(3000, 0.11)),
    Growth("exafel-background", "wavelengths", {"-dispsteps 100": "-dispsteps 1000"}),
    Growth("exafel-noise", "pixels", {"9_000_000": "90_000_000"}),
    Growth("pilatus6m-spots", "pixels", WIDER),
    Growth("pilatus6m-still", "pixels", WIDER),
    Growth("triclinic", "atoms", {"16_000": "160_000"}),
    Growth("psi-crystallite", "indices", finer(1024, 0.1)),
    Growth("psi-few-indices", "indices", finer(64, 1.6)),
    Growth("reciprocal-map", "frames, from 10", {}, TEN_FRAMES),
    Growth(
        "reciprocal-map-fft",
        "voxels, from 128³ to 280 × 280 × 270",
        {**TEN_FRAMES, "[256, 256, 256]": "[280, 280, 270]"},
        {**TEN_FRAMES, "[256, 256, 256]": "[128, 128, 128]"},
    ),
    Growth(
        "pilatus6m-stream",
        "frames, from 4",
        {"frames = 32": "frames = 40"},
        {"frames = 32": "frames = 4"},
    ),
]


def edited_case(name: str, edits: Edits) -> str:
    text = (CASES / f"{name}.toml").read_text()
    # No ceilings are measured for `quick`, whose cost would hide the case's own.
    for old, new in {**edits, '["standard"]': '["quick"]'}.items():
        if old not in text:
            sys.exit(f"{name}.toml no longer holds {old}")
        text = text.replace(old, new)
    return text


def port_for(case_text: str, port: str) -> str:
    """`tuned` stands in where a kernel has no `mixed`."""
    lines = [line for line in case_text.splitlines() if line.startswith("kernel")]
    has_mixed = all(line.split('"')[1] in KERNELS_WITH_MIXED for line in lines)
    return port if has_mixed else port.replace(":mixed", ":tuned")


def watch_gpu_memory(session: int, done: threading.Event) -> float:
    """The most that a process of that session holds, in MiB, at five looks a second."""
    query = ["nvidia-smi", "--query-compute-apps=pid,used_memory"]
    most = 0.0
    while shutil.which(query[0]) and not done.wait(0.2):
        rows = subprocess.check_output(
            [*query, "--format=csv,noheader,nounits"], text=True
        )
        for pid, used in (row.split(", ") for row in rows.splitlines()):
            with contextlib.suppress(
                ProcessLookupError, ValueError
            ):  # it has just ended
                if os.getsid(int(pid)) == session:
                    most = max(most, float(used))
    return most


def measure(options: argparse.Namespace, case_text: str, deadline: float) -> Cost | str:
    """The cost, or why there is none."""
    if time.monotonic() > deadline:
        return "not started"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "case.toml").write_text(case_text)
        command = [options.braggbench.resolve(), "bench", "--case", "case.toml"]
        command += ["--port", port_for(case_text, options.port), "--json", "out.json"]
        command += ["--processes", "1", "--seconds", "0.05", "--timeout", "7200"]
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(
                command, cwd=folder, stdout=log, stderr=log, start_new_session=True
            )
        stop = (process.pid, signal.SIGTERM)
        timer = threading.Timer(deadline - time.monotonic(), os.kill, stop)
        timer.start()
        done = threading.Event()
        with ThreadPoolExecutor(1) as watcher:
            gpu_memory = watcher.submit(watch_gpu_memory, process.pid, done)
            _, status, usage = os.wait4(process.pid, 0)
            done.set()
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode == -signal.SIGTERM:
            return "stopped"
        if process.returncode != 0:
            print((folder / "log").read_text(), file=sys.stderr)
            return f"status {process.returncode}"
        (result,) = json.loads((folder / "out.json").read_text())["results"]
    # The least sample, since other jobs may have used the processor meanwhile.
    kernel_ms = 1e3 * min(result["kernel_seconds"])
    cpu_s = usage.ru_utime + usage.ru_stime
    return Cost(kernel_ms, cpu_s, usage.ru_maxrss / 1024, gpu_memory.result())


def row_of(growth: Growth, small: Cost | str, large: Cost | str) -> str:
    def figure(value: float) -> str:
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    if isinstance(small, str):
        cells = [f"smaller: {small}", "", "", ""]
    elif isinstance(large, str):
        cells = [f"{figure(before)} → {large}" for before in astuple(small)]
    else:
        cells = [
            f"{figure(before)} → {figure(after)} ({after / before:.1f}×)"
            if before > 0
            else ""
            for before, after in zip(astuple(small), astuple(large))
        ]
    return f"| `{growth.case}` | {growth.dimension} | {' | '.join(cells)} |"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--braggbench", type=Path, default="build/bin/braggbench")
    parser.add_argument("--port", default="openmp:mixed", help="with its variant")
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time")
    parser.add_argument("--stop-after", type=float, default=1e6, metavar="SECONDS")
    parser.add_argument("cases", nargs="*", help="all by default")
    options = parser.parse_args()
    for name in set(options.cases) - {growth.case for growth in GROWTHS}:
        parser.error(f"{name} is not a standard case")
    return options


def main() -> None:
    options = parse_options()
    os.environ["OMP_WAIT_POLICY"] = "passive"  # spinning would count as CPU time
    start = time.monotonic()
    growths = [g for g in GROWTHS if g.case in options.cases or not options.cases]
    texts = [edited_case(g.case, e) for g in growths for e in (g.smaller, g.larger)]
    print("| Case | Ten times the | Kernel, ms | CPU time, s | Host, MiB | GPU, MiB |")
    print("|---|---|---|---|---|---|")
    with ThreadPoolExecutor(options.jobs) as pool:
        deadline = start + options.stop_after
        costs = pool.map(lambda text: measure(options, text, deadline), texts)
        for growth in growths:
            print(row_of(growth, next(costs), next(costs)), flush=True)
    print(f"{time.monotonic() - start:.0f} s in all", file=sys.stderr)


if __name__ == "__main__":
    main()
