"""Cases: named problems, with the reference's answers and their bounds."""

import functools
import os
import tempfile
from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _core, _program
from ._progress import Progress
from .errors import InputError, PortError
from .exposure import Exposure
from .ports import Precision
from .problem import Problem, for_arithmetic


@dataclass(frozen=True)
class Bounds:
    """The reference's values, and the range in which each element of a right answer lies.

    The arrays are flat, in the order of the kernel's header. A table has `columns`, and then a
    row for each of its entries.
    """

    value: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Case:
    """A named problem. `case` and `cases` find them. `source` is what `--case` takes for it."""

    source: str
    name: str
    kernel: str
    suites: tuple[str, ...]
    description: str

    def __str__(self) -> str:
        return self.name

    @functools.cached_property
    def problem(self) -> Problem:
        """The arrays that a port's function gets."""
        return Problem(
            (path, for_arithmetic(np.frombuffer(data, kind).reshape(shape)))
            for path, kind, shape, data in self._loaded.fields()
        )

    @functools.cached_property
    def exposure(self) -> Exposure:
        """For `simulate`, if the case is one of `simulation` or `background`."""
        return Exposure(self._loaded.exposure())

    def reference(
        self,
        precision: Precision = "fp64",
        *,
        output: int = 0,
        elements: ArrayLike | None = None,
    ) -> Bounds:
        """The reference's answer, with the bounds of a precision class.

        Args:
            precision: The class.
            output: Which of the kernel's outputs, from 0.
            elements: Their flat numbers. By default all, which takes long for a large case.
        """
        _arguments.one_of("precision", precision, get_args(Precision))
        number = _arguments.whole("output", output, 0, self._loaded.output_count() - 1)
        reference = _core.Reference(self._loaded, number, precision)
        chosen = np.arange(reference.length())
        if elements is not None:
            chosen = _arguments.host_array("elements", elements, "iu").ravel()
        rows = np.empty((len(chosen), 3))
        piece = 64 * (os.cpu_count() or 1)  # Ctrl-C is taken between two
        with Progress() as progress:
            for first in range(0, len(rows), piece):
                numbers = chosen[first : first + piece].astype(np.uint64)
                rows[first : first + piece] = reference.estimates(numbers)
                progress.show(f"{first / len(rows):.0%} of the reference done")
        columns = tuple(reference.columns()) if elements is None else ()
        shape = (-1, len(columns)) if columns else (-1,)
        value, low, high = (column.reshape(shape) for column in rows.T)
        return Bounds(value, low, high, columns)

    # The program builds the problem, since that may fork or read a damaged HDF5 file.
    @functools.cached_property
    def _loaded(self) -> _core.Problem:
        with tempfile.TemporaryDirectory() as folder:
            file = os.path.join(folder, "problem.h5")
            ended = _program.call(["export", f"--case={self.source}", f"--out={file}"])
            if ended.returncode != 0:
                raise PortError(_program.complaint_of(ended))
            return _core.Problem(file)


def case(name: "_arguments.FileName | Case") -> Case:
    """A built-in case, a random one such as "random-noise-1-5", a TOML file or a problem file."""
    if isinstance(name, Case):
        return name
    source = _arguments.text("case", name)
    if os.path.isfile(source) and source not in _core.built_in_case_names():
        source = os.path.abspath(source)
        if _core.is_hdf5_file(source):
            _program.call(["export", f"--case={source}", "--out=/dev/null"])
    own_name, kernel, suites, description = _core.describe_case(source)
    return Case(source, own_name, kernel, tuple(suites), description)


def cases(suite: str | None = None, kernel: str | None = None) -> list[Case]:
    """The built-in cases, or those of one suite and one kernel."""
    every = [case(name) for name in _core.built_in_case_names()]
    for name, wanted, known in (
        ("suite", suite, {word for one in every for word in one.suites}),
        ("kernel", kernel, {one.kernel for one in every}),
    ):
        if wanted is not None and wanted not in known:
            raise InputError(f"{name} must be one of {', '.join(sorted(known))}")
    return [
        one
        for one in every
        if suite in (None, *one.suites) and kernel in (None, one.kernel)
    ]
