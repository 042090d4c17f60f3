"""The functions of an Engine, on one that the process shares."""

import functools
import os
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from .engine import Engine

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")


@functools.cache
def _engine_of(process: int) -> Engine:
    """An engine does not survive a fork, so each process has its own."""
    return Engine()


def _shared(
    method: Callable[Concatenate[Engine, Arguments], Outcome],
) -> Callable[Arguments, Outcome]:
    def function(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Outcome:
        return method(_engine_of(os.getpid()), *arguments, **keywords)

    # Bound, so that help() shows no `self`.
    functools.update_wrapper(function, method.__get__(Engine))
    function.__qualname__ = method.__name__
    return function


simulate: Callable[..., Any] = _shared(Engine.simulate)  # type: ignore[arg-type]
structure_factors = _shared(Engine.structure_factors)
reflections = _shared(Engine.reflections)
find_spots = _shared(Engine.find_spots)
find_lattices = _shared(Engine.find_lattices)
integrate = _shared(Engine.integrate)
map = _shared(Engine.map)
