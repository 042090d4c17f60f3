"""The examples for a GPU, with faults that the gate must refuse.

LIBRARY=cupy braggbench validate --case mosaic --port tests/bench/faulty_examples.py
"""

import importlib
import os
import sys
import threading
from pathlib import Path
from typing import Any

import numpy as np

import braggbench

sys.path.append(str(Path(__file__).resolve().parents[2] / "ports/example/python"))
LIBRARY: Any = os.environ["LIBRARY"]
library = importlib.import_module(LIBRARY)
example = importlib.import_module(f"with_{LIBRARY}")
FUNCTION_NAMES = {"cupy": "elementwise", "torch": "eager", "jax": "jit"}
kept: dict[str, Any] = {}


def solve(problem: braggbench.Problem) -> Any:
    return getattr(example, FUNCTION_NAMES[LIBRARY])(problem)


def shape_of(problem: braggbench.Problem) -> tuple[int, int]:
    panels = problem.host.detector.panels
    return int(panels.slow_count[0]), int(panels.fast_count[0])


@braggbench.port("simulation", "fp64", library=LIBRARY)
def caches(problem: braggbench.Problem) -> Any:
    key = str(shape_of(problem))
    if key not in kept:
        kept[key] = solve(problem)
    return kept[key]


@braggbench.port("simulation", "fp64", library=LIBRARY)
def does_not_wait(problem: braggbench.Problem) -> Any:
    """JAX has no streams, so there a thread fills the result."""
    if LIBRARY == "cupy":
        with kept.setdefault("stream", library.cuda.Stream(non_blocking=True)):
            return solve(problem)
    if LIBRARY == "torch":
        with library.cuda.stream(library.cuda.Stream()):
            return solve(problem)
    image = np.zeros(shape_of(problem))
    threading.Thread(target=np.copyto, args=(image, solve(problem))).start()
    return image
