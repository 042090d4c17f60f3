"""The description of one image."""

import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _core
from .errors import InputError


class Exposure:
    """A detector, a beam, and a crystal or a background. It never changes.

    `Engine.exposure` makes one. Those that `rotated` and `with_cell` make from it share its
    tables, which an engine then keeps on its device.
    """

    def __init__(self, core: _core.Exposure, cell_A: list[float] | None = None) -> None:
        self._core = core
        self._cell_A = cell_A

    @property
    def shape(self) -> tuple[int, ...]:
        """That of its image: rows and columns, after panels if there are several alike."""
        return tuple(self._core.shape())

    @property
    def cell_A(self) -> NDArray[np.float64]:
        """The crystal's axes a, b and c in the laboratory, as rows."""
        entries = self._cell_A or self._core.cell_A()
        if entries is None:
            raise InputError("the exposure has no crystal")
        return np.array(entries).reshape(3, 3)

    def with_cell(self, cell_A: ArrayLike) -> "Exposure":
        """The same with these rows as the crystal's axes.

        It keeps the table of F, the number of cells, and so the spots' widths in h, k and l.
        """
        axes_A = _arguments.triples("cell_A", cell_A, 3)
        if np.linalg.matrix_rank(axes_A) < 3:
            raise InputError("the axes of cell_A lie in one plane")
        return Exposure(self._core, axes_A.ravel().tolist())

    def rotated(self, rotation: ArrayLike) -> "Exposure":
        """The same with each axis v of the crystal turned to `rotation @ v`."""
        matrix = _arguments.triples("rotation", rotation, 3)
        if abs(matrix @ matrix.T - np.eye(3)).max() > 1e-5:
            raise InputError("rotation must be orthogonal; with_cell takes any axes")
        if np.linalg.det(matrix) < 0:
            raise InputError("rotation mirrors the crystal; with_cell takes any axes")
        return Exposure(self._core, (self.cell_A @ matrix.T).ravel().tolist())


def flags_from(keywords: Mapping[str, Any]) -> str:
    """nanoBragg's flags for keywords such as `cell=(79, 79, 38, 90, 90, 90)`."""
    words = []
    for name, value in keywords.items():
        if value is None or value is False:
            continue
        words.append("-lambda" if name in ("wavelength", "lambda_") else f"-{name}")
        if value is not True:
            several = isinstance(value, (list, tuple)) or np.ndim(value) > 0
            words += [word_for(name, one) for one in (value if several else [value])]
    return " ".join(words)


def word_for(name: str, value: object) -> str:
    if isinstance(value, (str, os.PathLike)):
        escaped = _arguments.text(name, value).replace("\\", "\\\\").replace('"', '\\"')
        return f'"{escaped}"'
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    raise TypeError(
        f"{name} must be numbers, a name or True, not {type(value).__name__}"
    )
