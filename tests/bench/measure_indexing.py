"""Prints how many planted lattices `index` finds on 1,000 stills, and its time on one core.

python3 tests/bench/measure_indexing.py [PORT]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import braggbench

sys.path.append(str(Path(__file__).resolve().parents[1] / "python"))
import planted  # noqa: E402

STILLS = 1000
CRYSTALS = {
    "lysozyme": ((79, 79, 38, 90, 90, 90), "P43212"),
    "thermolysin": ((93, 93, 130, 90, 90, 120), "P6122"),
    "triclinic": ((47, 62, 74, 81, 76, 70), "P1"),
}


def measure(cell: tuple[float, ...], space_group: str, port: str) -> str:
    stills = planted.Stills()
    for _ in range(STILLS):
        crystals = [planted.axes_of(cell)] * stills.random.integers(1, 4)
        stills.add(crystals, spots=stills.random.integers(40, 121), false_share=0.2)
    files = stills.write()
    start = time.perf_counter()
    found = braggbench.index(
        *files, cell=cell, space_group=space_group, port=port, threads=1
    )
    seconds = time.perf_counter() - start

    listed = found.experiments
    matched: list[set[int]] = [set() for _ in range(STILLS)]
    for entry, lattice in zip(listed["experiment"], found.lattices, strict=True):
        still = int(Path(listed["imageset"][entry["imageset"]]["images"][0]).stem)
        for number, true in enumerate(stills.truths[still]):
            if planted.is_same_lattice(lattice.cell_A, true):
                matched[still].add(number)
    counts = np.array([len(numbers) for numbers in matched])
    firsts = np.count_nonzero(counts)
    others = sum(map(len, stills.truths)) - STILLS
    return (
        f"{firsts} of {STILLS} first lattices, {counts.sum() - firsts} of {others} others, "
        f"{len(found.lattices) - counts.sum()} false; {1000 * seconds / STILLS:.1f} ms a still"
    )


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for name, crystal in CRYSTALS.items():
        print(f"{name}: {measure(*crystal, (sys.argv[1:] or ['openmp'])[0])}")
