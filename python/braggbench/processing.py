"""From bare frames to intensities. These run the braggbench program, in a process of its own."""

import io
import json
import logging
import os
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _program
from ._arguments import FileName
from .errors import InputError, PortError

Files = FileName | Sequence[FileName]

_WHOLE_COLUMNS = {
    "lattice",
    "h",
    "k",
    "l",
    "panel",
    "pixels",
    "experiment",
    "tile",
    "spots",
}
_SKIPPED = "warning: skipped, since "


@dataclass(frozen=True)
class Lattice:
    """One crystal on one still or sweep.

    Attributes:
        cell_A: Its axes a, b and c, as rows.
        hall_symbol: That of its space group.
        identifier: That of its experiment in the list.
    """

    cell_A: NDArray[np.float64]
    hall_symbol: str
    identifier: str

    @property
    def cell(self) -> tuple[float, ...]:
        """a, b and c in angstrom, and alpha, beta and gamma in degrees."""
        lengths_A = np.linalg.norm(self.cell_A, axis=1)
        a, b, c = self.cell_A / lengths_A[:, None]
        return (
            *lengths_A.tolist(),
            *np.degrees(np.arccos([b @ c, a @ c, a @ b])).tolist(),
        )


@dataclass(frozen=True)
class Processed:
    """What one of these commands has made. It prints as the command's summary.

    Attributes:
        table: A structured array with the columns of the command's table.
        experiments: The DIALS experiment list, as its JSON.
        skipped: Why each frame that could not be used was left out.
    """

    table: NDArray[np.void] = field(repr=False)
    experiments: dict[str, Any] = field(repr=False)
    skipped: list[str]
    summary: str

    @property
    def lattices(self) -> list[Lattice]:
        """In the order to which the table's column `lattice` refers."""
        return [
            Lattice(
                np.array([crystal[f"real_space_{axis}"] for axis in "abc"]),
                crystal["space_group_hall_symbol"],
                entry["identifier"],
            )
            for entry in self.experiments["experiment"]
            if "crystal" in entry
            for crystal in [self.experiments["crystal"][entry["crystal"]]]
        ]

    def __str__(self) -> str:
        return self.summary


def spots(frames: Files, *, out: Files = (), **options: Any) -> Processed:
    """Finds the strong spots on files of frames, and reads their geometry.

    Args:
        frames: CBF, SMV or NeXus files, or one DIALS experiment list.
        out: Files to write too, each by its ending .tsv, .refl or .expt.
        **options: The command's, such as `gain=25`, `min_spot_size=2` or `port="cuda"`.
    """
    return _with_files("spots", _arguments.texts("frames", frames), out, options)


def index(
    frames: Files,
    strong: FileName | None = None,
    *,
    cell: Sequence[float] | None = None,
    space_group: str | int | None = None,
    out: Files = (),
    **options: Any,
) -> Processed:
    """Finds and refines the lattices on stills and sweeps. The table has the indexed spots.

    Args:
        frames: CBF, SMV or NeXus files, or one DIALS experiment list.
        strong: A .refl file of their spots. By default those are found.
        cell: a, b, c, alpha, beta and gamma. By default it is found, and the summary then
            proposes its Bravais lattices.
        space_group: A symbol or a number. By default P 1.
        out: Files to write too, each by its ending .expt, .refl or .tsv.
        **options: The command's, such as `max_lattices=2` or `gain=25`.
    """
    files = _arguments.texts("frames", frames)
    if strong is not None:
        files.append(_arguments.text("strong", strong))
    return _with_files(
        "index", files, out, {"cell": cell, "space_group": space_group, **options}
    )


def metrology(
    experiments: FileName, indexed: FileName, *, level: int = 0, out: Files = ()
) -> Processed:
    """Refines a detector's tiles against indexed stills. The table has each tile's shift.

    Args:
        experiments: The .expt file that `index` wrote.
        indexed: Its .refl file.
        level: Of the detector's hierarchy, in which 0 is the whole.
        out: Files to write too, each by its ending .expt, .tsv or .svg.
    """
    files = [
        _arguments.text("experiments", experiments),
        _arguments.text("indexed", indexed),
    ]
    return _with_files(
        "metrology", files, out, {"level": _arguments.whole("level", level)}
    )


def process(
    frames: Files,
    out: FileName,
    *,
    cell: Sequence[float] | None = None,
    space_group: str | int | None = None,
    **options: Any,
) -> Processed:
    """Finds spots, indexes, refines and integrates. The table has the reflections.

    Args:
        frames: CBF, SMV or NeXus files, or one DIALS experiment list.
        out: The folder for the files for DIALS, the table and the page.
        cell: a, b, c, alpha, beta and gamma. By default it is found.
        space_group: A symbol or a number. By default P 1.
        **options: The command's, such as `dmin=2` or `min_spots=20`.
    """
    folder = Path(_arguments.text("out", out))
    return _run(
        "process",
        _arguments.texts("frames", frames),
        {"out": folder, "cell": cell, "space_group": space_group, **options},
        folder / "integrated.expt",
        folder / "reflections.tsv",
    )


def _with_files(
    command: str, files: list[str], out: Files, options: Mapping[str, Any]
) -> Processed:
    with tempfile.TemporaryDirectory() as folder:
        own = Path(folder, "result.expt"), Path(folder, "result.tsv")
        outputs = [*own, *_arguments.texts("out", out)]
        return _run(command, files, {**options, "out": outputs}, *own)


def _words_for(name: str, value: Any) -> list[str]:
    if name == "cell":
        numbers = _arguments.host_array("cell", value, "iuf")
        if numbers.shape != (6,):
            raise InputError(
                f"cell must be six numbers, not of the shape {numbers.shape}"
            )
        value = ",".join(map(str, numbers.tolist()))
    return [
        f"--{name.replace('_', '-')}="
        + (
            str(one)
            if isinstance(one, (int, float, np.number))
            else _arguments.text(name, one)
        )
        for one in (value if isinstance(value, list) else [value])
    ]


def _run(
    command: str,
    files: list[str],
    options: Mapping[str, Any],
    list_file: Path,
    table_file: Path,
) -> Processed:
    words = [command]
    for name, value in options.items():
        words += [] if value is None else _words_for(name, value)
    before_ns = table_file.stat().st_mtime_ns if table_file.exists() else None
    # Status 2 and 3 also stand for a frame skipped and for no lattice, with the files written.
    ended = _program.call([*words, *map(os.path.abspath, files)], may_refuse=False)
    if not table_file.exists() or table_file.stat().st_mtime_ns == before_ns:
        refusal = InputError if ended.returncode == _program.BAD_INPUT else PortError
        raise refusal(_program.complaint_of(ended))
    said = [line.removeprefix("braggbench: ") for line in ended.stderr.splitlines()]
    for line in said:
        if line.startswith("warning: "):
            warnings.warn(
                line.removeprefix("warning: "), stacklevel=4 - (command == "process")
            )
        else:
            logging.getLogger("braggbench").info(line)
    return Processed(
        _read_table(table_file.read_text()),
        json.loads(list_file.read_bytes()),
        [line.removeprefix(_SKIPPED) for line in said if line.startswith(_SKIPPED)],
        ended.stdout or said[-1],
    )


def _read_table(text: str) -> NDArray[np.void]:
    header, _, rows = text.partition("\n")
    types = [
        (name, "i8" if name in _WHOLE_COLUMNS else "U12" if name == "status" else "f8")
        for name in header.split("\t")
    ]
    if not rows:
        return np.empty(0, types)
    return np.loadtxt(io.StringIO(rows), types, delimiter="\t", ndmin=1)
