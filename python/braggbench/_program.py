"""Starts the braggbench program that came with this package."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence

from . import _core
from ._progress import Progress
from .errors import InputError

BAD_INPUT = 2


def program_path() -> str:
    return str(_core.installation_root() / "bin" / "braggbench")


def environment() -> dict[str, str]:
    """A port in Python then runs in this Python."""
    return {"BRAGGBENCH_PYTHON": sys.executable, **os.environ}


def main() -> None:
    """The command `braggbench`."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them
        signal.signal(number, signal.SIG_DFL)
    os.execve(program_path(), sys.argv, environment())


def call(
    words: Sequence[str], may_refuse: bool = True
) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end, or until Ctrl-C. Raises InputError if it refuses its input."""
    with (
        tempfile.TemporaryFile("w+", errors="replace") as out,
        tempfile.TemporaryFile("w+", errors="replace") as err,
        subprocess.Popen(
            [program_path(), *words],
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            env=environment(),
        ) as process,
        Progress() as progress,
    ):
        try:
            while not has_ended(process):
                progress.show(words[0])
        finally:
            process.terminate()
        out.seek(0)
        err.seek(0)
        ended = subprocess.CompletedProcess(
            words, process.wait(), out.read(), err.read()
        )
    if may_refuse and ended.returncode == BAD_INPUT:
        raise InputError(complaint_of(ended))
    return ended


def has_ended(process: "subprocess.Popen[bytes]") -> bool:
    try:
        process.wait(0.2)
    except subprocess.TimeoutExpired:
        return False
    return True


def complaint_of(ended: subprocess.CompletedProcess[str]) -> str:
    said = ended.stderr.rpartition("braggbench: ")[2].strip()
    return said or f"braggbench ended with status {ended.returncode}"
