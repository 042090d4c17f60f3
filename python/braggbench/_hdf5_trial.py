"""Opens HDF5 files in another process first, since damage to one can crash or hang that library."""

import functools
import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from . import _core
from .errors import InputError

PATIENCE_S = 120
_SCRIPT = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as t; t.read_ends(sys.argv[1])"


def require_harmless(files: Iterable[str]) -> None:
    """Other errors are left for the real reading to report."""
    for file in files:
        with suppress(OSError):
            if os.path.isfile(file) and _core.is_hdf5_file(file):
                _try_once(os.path.abspath(file), os.stat(file).st_mtime_ns)


def require_harmless_images(expt_file: str) -> None:
    """For those of a DIALS experiment list."""
    if os.path.isfile(expt_file):  # a pipe can be read only once
        require_harmless(map(str, _core.images_of(expt_file)))


@functools.lru_cache(maxsize=4096)
def _try_once(file: str, modified_ns: int) -> None:
    command = [sys.executable, "-c", _SCRIPT, file, *sys.path]
    try:
        ended = subprocess.run(command, capture_output=True, timeout=PATIENCE_S)
    except subprocess.TimeoutExpired:
        raise InputError(f"{file} is damaged: the HDF5 library hangs on it") from None
    if ended.returncode < 0:
        raise InputError(f"{file} is damaged: the HDF5 library crashes on it")


def read_ends(file: str) -> None:
    opened = _core.FrameFile(file)
    count, *shape = opened.shape()
    for frame in {0, count - 1}:
        opened.read(frame, np.empty(shape, np.int32))
