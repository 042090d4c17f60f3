"""Checks of arguments, whose errors name the argument."""

import math
import numbers
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

FileName = str | os.PathLike[str]


def one_of(name: str, value: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def text(name: str, value: object) -> str:
    """Also of a path."""
    if not isinstance(value, (str, os.PathLike)):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    if "\0" in os.fspath(value):
        raise InputError(f"{name} holds a null character")
    return str(os.fspath(value))


def texts(name: str, values: object) -> list[str]:
    """One or several."""
    several = values if isinstance(values, (list, tuple)) else [values]
    return [text(name, value) for value in several]


def whole(name: str, value: object, least: int = 0, most: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    if not least <= int(value) <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def real(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    if not 0 <= float(value) < math.inf:
        raise InputError(f"{name} must be finite and not negative, not {value}")
    return float(value)


def positive(name: str, value: object) -> float | None:
    """None stays None."""
    if isinstance(value, numbers.Real) and float(value) <= 0:
        raise InputError(f"{name} must be above 0, not {value}")
    return None if value is None else real(name, value)


def host_array(name: str, value: Any, kinds: str) -> NDArray[Any]:
    """Without a copy where that can be. `kinds` are those of NumPy's types that may stand."""
    if np.ma.is_masked(value):
        raise TypeError(f"{name} is a masked array, whose mask would be lost")
    try:
        speaks_dlpack = hasattr(value, "__dlpack__") and not isinstance(
            value, np.ndarray
        )
        array = np.from_dlpack(value) if speaks_dlpack else np.asarray(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(f"{name} must be an array on the host: {error}") from None
    if array.dtype.kind not in kinds:
        wanted = (
            "numbers"
            if "c" in kinds
            else "real numbers"
            if "f" in kinds
            else "integers"
        )
        raise TypeError(f"{name} must hold {wanted}, not {array.dtype}")
    return array


def rows_of_three(name: str, value: Any, rows: int | None = None) -> NDArray[Any]:
    is_plain = type(value) is np.ndarray and value.dtype.kind == "f"
    array: NDArray[Any] = value if is_plain else host_array(name, value, "iuf")
    if array.ndim != 2 or array.shape[1] != 3 or rows not in (None, len(array)):
        raise InputError(
            f"{name} must have the shape ({rows or 'n'}, 3), not {array.shape}"
        )
    return array


def triples(name: str, value: Any, rows: int | None = None) -> NDArray[np.float64]:
    """Rows of three finite numbers."""
    array = rows_of_three(name, value, rows)
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity")
    return np.ascontiguousarray(array, np.float64)
