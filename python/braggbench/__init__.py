"""Diffraction kernels on CPUs and GPUs, and a gate for your own ports of them.

docs/python.md is the manual.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import Declined, InputError, PortError
from .ports import port
from .problem import Problem

if TYPE_CHECKING:
    from .catalogue import Bounds, Case, case, cases
    from .engine import Engine
    from .exposure import Exposure
    from .frames import MASKED_PIXEL, read_frames
    from .gate import Result, Run, assert_matches, bench, check, validate
    from .processing import Lattice, Processed, index, metrology, process, spots
    from .results import ReciprocalMap
    from .shortcuts import (
        find_lattices,
        find_spots,
        integrate,
        map,
        reflections,
        simulate,
        structure_factors,
    )

__all__ = [
    "MASKED_PIXEL",
    "Bounds",
    "Case",
    "Declined",
    "Engine",
    "Exposure",
    "InputError",
    "Lattice",
    "PortError",
    "Problem",
    "Processed",
    "ReciprocalMap",
    "Result",
    "Run",
    "assert_matches",
    "bench",
    "case",
    "cases",
    "check",
    "find_lattices",
    "find_spots",
    "index",
    "integrate",
    "map",
    "metrology",
    "port",
    "process",
    "read_frames",
    "reflections",
    "simulate",
    "spots",
    "structure_factors",
    "validate",
]

# These need the compiled module, which a port does not, and which only pip builds.
_COMPILED_PARTS = (
    "shortcuts catalogue engine exposure frames gate processing results".split()
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for part in _COMPILED_PARTS if name in __all__ else []:
            names = vars(importlib.import_module(f".{part}", __name__))
            if name in names:
                return globals().setdefault(name, names[name])
        raise AttributeError(f"module 'braggbench' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
