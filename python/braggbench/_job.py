"""One problem of a port's function, from its upload to its download."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._libraries import Numpy, OpenLibraries
from .ports import Variant
from .problem import Problem


class WrongResult(Exception):
    """What the function has returned cannot be the kernel's output."""


class Job:
    def __init__(
        self,
        variant: Variant,
        libraries: OpenLibraries,
        fields: list[tuple[str, NDArray[Any]]],
        layouts: list[dict[str, Any]],
    ) -> None:
        self._variant = variant
        self._libraries = libraries
        self._library = libraries.get(variant.library, variant.is_on_gpu)
        self._layouts = layouts
        problem = Problem(fields, self._library.move)
        self._argument = variant.prepare(problem) if variant.prepare else problem
        self._results: list[tuple[Numpy, Any]] = []
        self._as_returned: list[Any] = []
        libraries.wait()

    def run(self, is_watched: bool) -> None:
        """A watched run also copies each result at once, to show if it changes later."""
        self._results, self._as_returned = [], []
        returned = self._variant.function(self._argument)
        results = returned if isinstance(returned, tuple) else (returned,)
        if len(results) != len(self._layouts):
            raise WrongResult(
                f"it returned {len(results)} arrays, not {len(self._layouts)}"
            )
        for result in results:
            if not hasattr(result, "__dlpack__"):
                raise WrongResult(
                    f"it returned a {type(result).__name__}, which is no array"
                )
            library = self._libraries.for_result(result, self._library)
            self._results.append((library, library.force(result)))
        if is_watched:
            self._as_returned = [
                library.copy(array) for library, array in self._results
            ]
        self._libraries.wait()

    def download(self) -> list[bytes]:
        outputs = [
            as_output(library.to_host(array), layout)
            for (library, array), layout in zip(self._results, self._layouts)
        ]
        for n, copy in enumerate(self._as_returned):
            if (
                as_output(self._results[n][0].to_host(copy), self._layouts[n])
                != outputs[n]
            ):
                raise WrongResult(
                    "its result changed after it had returned: it must wait for the "
                    "streams and threads that it uses"
                )
        return outputs


def as_output(array: NDArray[Any], layout: dict[str, Any]) -> bytes:
    """In the type and order that the kernel's header gives."""
    if array.dtype.kind not in "iufc":
        raise WrongResult(f"it returned an array of {array.dtype}")
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], axis=-1)
    if not layout["varies"] and array.size != layout["count"]:
        raise WrongResult(f"it returned {array.size} numbers, not {layout['count']}")
    axes = [length for length in array.shape if length != 1]
    if len(axes) == 2 and axes != layout.get("image_shape", axes):
        rows, columns = layout["image_shape"]
        raise WrongResult(
            f"its image is {array.shape}, not {rows} rows of {columns} pixels"
        )
    with np.errstate(invalid="ignore"):
        output = array.astype(layout["type"], copy=False)
    if layout["type"] == "uint32" and not np.array_equal(output, array):
        raise WrongResult("it returned a number that no uint32 holds")
    return output.tobytes()
