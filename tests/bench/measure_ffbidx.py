"""Times the kernel `indexing` beside ffbidx, on one GPU and the same spots.

python3 tests/bench/measure_ffbidx.py /path/to/libfast_indexer.so [PORT...]

Both get spots in the host's memory, and give back a refined lattice there.
"""

import ctypes
import os
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indexer = Callable[[Sequence[Array]], list[Array | None]]

FRAMES = 1024
SPOTS = 80
CELL_A = np.diag([79.0, 79.0, 38.0])


def plant(random: np.random.Generator, false_share: float) -> tuple[Array, Array]:
    """The true spots of a lattice, to 2 angstrom in a beam of 1 angstrom, and all spots."""
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0] * random.choice([-1, 1], 3)
    axes_A = CELL_A @ (turn * np.linalg.det(turn))
    beam = np.array([0, 0, -1.0])
    # As on a real still, they thin out towards the edge.
    radius, azimuth = random.uniform([0, 0], [0.5, 2 * np.pi], (10 * SPOTS, 2)).T
    radius *= random.uniform(0.3, 1, radius.size)
    rays = beam + np.c_[radius * np.cos(azimuth), radius * np.sin(azimuth), 0 * radius]
    on_sphere = rays / np.linalg.norm(rays, axis=1)[:, None] - beam
    nodes = np.unique(np.rint(on_sphere @ axes_A.T), axis=0) @ np.linalg.inv(axes_A).T
    is_lit = abs(np.linalg.norm(nodes + beam, axis=1) - 1) < 6e-4
    false = round(SPOTS * false_share)
    true = random.permutation(nodes[is_lit & nodes.any(axis=1)])[: SPOTS - false]
    true += random.normal(0, 2e-4, true.shape)
    return true, random.permutation(np.vstack([true, on_sphere[:false]]))


def is_right(found_A: Array | None, true_spots: Array) -> bool:
    """By the spots, since an unconstrained fit to one still leaves a cell off along the beam."""
    if (
        found_A is None
        or not 0.75 < abs(np.linalg.det(found_A) / np.linalg.det(CELL_A)) < 1.33
    ):
        return False
    indices = true_spots @ found_A.T
    return bool(np.mean(abs(indices - np.rint(indices)).max(axis=1) < 0.2) > 0.8)


def structure(*kinds: Any) -> Any:
    fields = [(f"field{n}", kind) for n, kind in enumerate(kinds)]
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


class Ffbidx:
    """Through its C interface, with its defaults. Its Python package has others, which search more."""

    def __init__(self, library: ctypes.CDLL, cells: int, is_as_in_python: bool) -> None:
        self.library, self.cell_count = library, cells
        self.lasting, self.search, self.fit = (
            (ctypes.c_uint * 1024)() for _ in range(3)
        )
        library.set_defaults(self.lasting, self.search, self.fit)
        self.lasting[0], self.lasting[2] = cells, SPOTS
        if is_as_in_python:
            self.lasting[4] = True  # redundant_computations
            self.search[4] = int(np.float32(0.1).view(np.uint32))  # dist1
        self.handle = library.create_indexer(self.lasting, False, None, None)
        if self.handle < 0:
            raise RuntimeError("ffbidx cannot use a GPU")
        # It pins each row, so each has pages of its own.
        self.rows = np.zeros((10, 4096), np.float32)
        self.rows[:3, :3] = CELL_A.T
        places = [row.ctypes.data for row in self.rows]
        pointer, count, flag = ctypes.c_void_p, ctypes.c_uint, ctypes.c_bool
        self.given = structure(*[pointer] * 6, count, count, flag, flag)(
            *places[:6], 1, SPOTS, True, True
        )
        self.found = structure(*[pointer] * 4, count)(*places[6:], cells)

    def index(self, spots: Array) -> Array | None:
        self.rows[3:6, : len(spots)] = spots.T
        self.given.field7, self.found.field4 = len(spots), self.cell_count
        best = self.library.indexer_op(
            self.handle,
            ctypes.byref(self.given),
            ctypes.byref(self.found),
            self.search,
            self.fit,
        )
        self.given.field8 = False
        return (
            None
            if best < 0
            else self.rows[6:9, 3 * best : 3 * best + 3].T.astype(np.float64)
        )

    def __call__(self, frames: Sequence[Array]) -> list[Array | None]:
        return [self.index(spots) for spots in frames]


def shared_among(indexers: list[Ffbidx], frames: Sequence[Array]) -> list[Array | None]:
    size = len(frames) // len(indexers)
    with ThreadPoolExecutor(len(indexers)) as threads:
        parts = [
            threads.submit(one, frames[n * size : (n + 1) * size])
            for n, one in enumerate(indexers)
        ]
    return [found for part in parts for found in part.result()]


def ours(engine: Any, frames: Sequence[Array]) -> list[Array | None]:
    return [
        found[0] if len(found) else None
        for found in engine.find_lattices(frames, CELL_A)
    ]


def median_ms(index: Indexer, calls: Sequence[Sequence[Array]]) -> float:
    times_ms = []
    for frames in calls:
        start = time.perf_counter()
        index(frames)
        times_ms.append(1000 * (time.perf_counter() - start) / len(frames))
    return float(np.median(times_ms))


def main(library_file: str, *ports: str) -> None:
    library = ctypes.CDLL(library_file)
    import braggbench  # after ffbidx, which needs the newer C++ library

    entrants: dict[str, tuple[Indexer, list[Indexer]]] = {}
    for cells, defaults in [(1, "C"), (1, "Python"), (32, "Python")]:
        several = [Ffbidx(library, cells, defaults == "Python") for _ in range(16)]
        ways: list[Indexer] = [partial(shared_among, several[:n]) for n in (4, 16)]
        entrants[f"ffbidx, {defaults}'s defaults, {cells} cell(s)"] = several[0], ways
    for port in ports or ["cuda"]:
        index = partial(ours, braggbench.Engine(port=port))
        entrants[port] = index, [index]
    for false_share in (0.2, 0.5):
        random = np.random.default_rng(1)
        truths, frames = zip(
            *(plant(random, false_share) for _ in range(FRAMES)), strict=True
        )
        print(f"{FRAMES} stills of {SPOTS} spots, {false_share:.0%} of them false")
        for name, (alone, in_batches) in entrants.items():
            right = sum(map(is_right, in_batches[-1](frames), truths))
            single_ms = median_ms(alone, [[spots] for spots in frames])
            rates = [f"{1000 / median_ms(way, [frames] * 3):.0f}" for way in in_batches]
            print(
                f"  {name}: {right} right; {single_ms:.3f} ms alone; {', '.join(rates)} a second in batches",
                flush=True,
            )
    os._exit(0)  # ffbidx would unpin its rows after Python has freed them


main(*sys.argv[1:])
