"""The decorator that makes a function a port."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args

from ._arguments import one_of

Precision = Literal["fp64", "mixed", "fp32"]
LibraryName = Literal["numpy", "cupy", "torch", "jax"]
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Variant:
    """One function of a port."""

    function: Callable[[Any], Any]
    kernel: str
    precision: str
    library: str
    is_on_gpu: bool
    name: str
    prepare: Callable[[Any], Any] | None


def port(
    kernel: str,
    precision: Precision,
    *,
    library: LibraryName = "numpy",
    device: Literal["cpu", "gpu"] | None = None,
    name: str | None = None,
    prepare: Callable[[Any], Any] | None = None,
) -> Callable[[Function], Function]:
    """Marks a function as a variant of a kernel, for `braggbench validate --port FILE.py`.

    The function gets a `Problem` and returns the output, or a tuple of the outputs.

    Args:
        kernel: What it computes, such as "simulation".
        precision: The class that it claims.
        library: Whose arrays it gets.
        device: Where those lie. By default on the GPU, unless they are NumPy's.
        name: That of the variant. By default the function's.
        prepare: Turns the problem into what the function gets instead. It is not timed, so it
            may only convert and copy.
    """
    if not isinstance(kernel, str):
        raise TypeError('kernel must be a name, as in @port("simulation", "fp64")')
    one_of("precision", precision, get_args(Precision))
    one_of("library", library, get_args(LibraryName))
    devices = {"numpy": ["cpu"], "cupy": ["gpu"]}.get(library, ["gpu", "cpu"])
    is_on_gpu = one_of("device", device or devices[0], devices) == "gpu"

    def mark(function: Function) -> Function:
        variant = Variant(
            function,
            kernel,
            precision,
            library,
            is_on_gpu,
            name or function.__name__,
            prepare,
        )
        setattr(function, "braggbench_variant", variant)
        return function

    return mark
