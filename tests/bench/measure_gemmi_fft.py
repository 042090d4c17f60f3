"""Compares `sfcalc` with gemmi's FFT route on one core: whole processes, and their errors.

    python3 tests/bench/measure_gemmi_fft.py --gemmi gemmi 1jb0.pdb.gz --dmin 2.5

The programs take turns and write an MTZ file. Errors come from further runs that write text, and
are against the direct sum.
"""

import argparse
import cmath
import csv
import math
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

Factors = dict[tuple[int, ...], complex]
VARIANTS = ("gridded", "gridded-mixed")


def run(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def seconds_of(command: list[str]) -> float:
    start = time.perf_counter()
    run(command)
    return time.perf_counter() - start


def own_factors(command: list[str], table: Path) -> Factors:
    run([*command, "--out", str(table)])
    lines = [
        line for line in table.read_text().splitlines() if not line.startswith("#")
    ]
    rows = list(csv.reader(lines, delimiter="\t"))[1:]
    return {
        tuple(map(int, row[:3])): complex(float(row[3]), float(row[4])) for row in rows
    }


def gemmi_factors(command: list[str]) -> Factors:
    """Its lines are `(h k l) amplitude phase`, in degrees."""
    rows = re.findall(r"\((-?\d+) (-?\d+) (-?\d+)\)\s+(\S+)\s+(\S+)", run(command))
    return {
        tuple(map(int, row[:3])): cmath.rect(float(row[3]), math.radians(float(row[4])))
        for row in rows
    }


def errors_of(found: Factors, exact: Factors) -> str:
    """The relative L2 error, and the largest error over the root mean square of F."""
    shared = found.keys() & exact.keys()
    errors = [abs(found[index] - exact[index]) for index in shared]
    norm = math.hypot(*(abs(exact[index]) for index in shared))
    worst = max(errors) * math.sqrt(len(shared)) / norm
    return f"{math.hypot(*errors) / norm:.1e} | {worst:.1e} | {len(shared):,}"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--dmin", required=True)
    parser.add_argument("--braggbench", default="build/bin/braggbench")
    parser.add_argument(
        "--gemmi", default="gemmi", help="its program, not the Python module"
    )
    parser.add_argument("--rounds", type=int, default=7)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    gemmi = [options.gemmi, "sfcalc", f"--dmin={options.dmin}", options.model]

    def own(variant: str) -> list[str]:
        command = [options.braggbench, "sfcalc", options.model, "--dmin", options.dmin]
        return [*command, "--threads", "1", "--port", f"openmp:{variant}"]

    with tempfile.TemporaryDirectory() as folder:
        mtz, table = f"{folder}/F.mtz", Path(folder) / "F.tsv"
        commands = {"gemmi": [*gemmi, f"--to-mtz={mtz}"]}
        commands |= {variant: [*own(variant), "--out", mtz] for variant in VARIANTS}
        rounds = [
            {name: seconds_of(command) for name, command in commands.items()}
            for _ in range(options.rounds)
        ]
        exact = own_factors(own("tuned"), table)
        found = {variant: own_factors(own(variant), table) for variant in VARIANTS}
        found["gemmi"] = gemmi_factors(gemmi)

    seconds = {
        name: statistics.median(one[name] for one in rounds) for name in commands
    }
    print(run([options.gemmi, "--version"]).strip())
    print("| Route | Seconds | Over gemmi's | L2 error | Worst error | Reflections |")
    for name, median in seconds.items():
        ratio = median / seconds["gemmi"]
        print(
            f"| {name} | {median:.2f} | {ratio:.2f} | {errors_of(found[name], exact)} |"
        )


if __name__ == "__main__":
    main()
