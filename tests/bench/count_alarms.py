"""Counts how often real comparisons call a port slower, unchanged and with a known slowdown.

    python3 tests/bench/count_alarms.py --percent 0 20 -- --case mosaic-cpu --threads 1

The words after -- go to `braggbench bench`, and should choose one case.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

ROW = re.compile(
    r" ([\d.]+) +[\d.]+ to [\w. ]+? +(slower|faster|same|cannot tell)$", re.MULTILINE
)


def output_of(command: list[str], environment: dict[str, str]) -> str:
    result = subprocess.run(
        command, env=environment, capture_output=True, text=True, check=False
    )
    if result.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def compare_once(options: argparse.Namespace, percent: float) -> tuple[float, str]:
    """The measured ratio and the finding."""
    port = options.build.resolve() / f"lib/braggbench/braggbench-port-{options.port}.so"
    slowed = f"{options.slowed.resolve()}:{options.variant}"
    program = str(options.build / "bin/braggbench")
    environment = dict(os.environ, SLOWED_PORT=str(port), SLOWED_PERCENT=str(percent))
    effect = ["--min-effect", str(options.min_effect)]
    bench = [program, "bench", *effect, *options.words]
    if options.separate:
        with tempfile.TemporaryDirectory() as folder:
            files = [f"{folder}/base.json", f"{folder}/new.json"]
            for build, file in zip([f"{port}:{options.variant}", slowed], files):
                output_of([*bench, "--port", build, "--json", file], environment)
            text = output_of([program, "compare", *effect, *files], environment)
    else:
        text = output_of([*bench, "--port", slowed, "--base", str(port)], environment)
    rows = ROW.findall(text)
    if len(rows) != 1:
        sys.exit(f"This is not one comparison of times:\n{text}")
    return float(rows[0][0]), rows[0][1]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default="build", help="or a bundle")
    parser.add_argument("--slowed", type=Path, default="build/test-ports/slowed.so")
    parser.add_argument("--port", default="openmp")
    parser.add_argument("--variant", default="tuned")
    parser.add_argument("--percent", type=float, nargs="+", default=[0, 20])
    parser.add_argument("--min-effect", type=float, default=5)
    parser.add_argument("--trials", type=int, default=100, help="for each percentage")
    parser.add_argument("--stop-after", type=float, default=1e9, metavar="SECONDS")
    parser.add_argument("--separate", action="store_true", help="do not interleave")
    parser.add_argument("words", nargs="+")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    trials: dict[float, list[tuple[float, str]]] = {p: [] for p in options.percent}
    start = time.monotonic()
    for _ in range(options.trials):
        for percent, outcomes in trials.items():
            outcomes.append(compare_once(options, percent))
            print(f"{percent:+g}%:", *outcomes[-1], file=sys.stderr)
        if time.monotonic() - start > options.stop_after:
            break
    for percent, outcomes in trials.items():
        findings = Counter(finding for _, finding in outcomes)
        counts = ", ".join(f"{count} {name}" for name, count in findings.most_common())
        ratio = statistics.median(ratio for ratio, _ in outcomes)
        print(f"{percent:+g}%: of {len(outcomes)}, {counts}; median ratio {ratio:.3f}")
    print(f"{time.monotonic() - start:.0f} s, load average {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
