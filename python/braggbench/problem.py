"""A kernel's problem as named arrays."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Problem:
    """The members of a kernel's C struct, under the names that its header gives them.

    `problem.crystal.cell_A` and `problem["crystal/cell_A"]` are the same. A single number is
    a Python number, and a list of structs has an array for each member. `problem.host` is the
    same problem with NumPy's arrays.
    """

    host: "Problem"

    def __init__(
        self,
        fields: Iterable[tuple[str, NDArray[Any]]],
        move: Callable[[NDArray[Any]], Any] | None = None,
    ) -> None:
        listed = list(fields)
        self.host = self if move is None else Problem(listed)
        self._members: dict[str, Any] = {}
        groups: dict[str, list[tuple[str, NDArray[Any]]]] = {}
        for path, array in listed:
            name, _, rest = path.partition("/")
            if rest:
                groups.setdefault(name, []).append((rest, array))
            elif array.ndim == 0:
                self._members[name] = array.item()
            else:
                self._members[name] = array if move is None else move(array)
        for name, inner in groups.items():
            group = Problem(inner, move)
            is_list = "0" in group.keys()
            self._members[name] = [group[n] for n in group.keys()] if is_list else group

    def keys(self) -> list[str]:
        """The names of its own members."""
        return list(self._members)

    def __getitem__(self, path: str) -> Any:
        found: Any = self
        for name in path.split("/"):
            found = (
                found[int(name)] if isinstance(found, list) else found._members[name]
            )
        return found

    def __getattr__(self, name: str) -> Any:
        members = vars(self).get("_members", {})
        if name not in members:
            raise AttributeError(
                f"there is no {name!r} here, only {', '.join(members)}"
            )
        return members[name]

    def __dir__(self) -> list[str]:
        return [*self._members, "host", "keys"]

    def __repr__(self) -> str:
        return f"<Problem with {', '.join(self._members)}>"


def for_arithmetic(array: NDArray[Any]) -> NDArray[Any]:
    """A read-only array. Unsigned counts become int64, which every library can subtract."""
    if array.ndim > 0 and array.dtype in (np.uint32, np.uint64):
        array = array.astype(np.int64)
    array.flags.writeable = False
    return array
