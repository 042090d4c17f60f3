"""Detector frames, from files and for the kernels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _core, _hdf5_trial
from ._progress import Progress
from .errors import InputError

_INT32 = np.iinfo(np.int32)

MASKED_PIXEL: int = _INT32.min
"""What a pixel holds that has no usable value."""


def read_frames(
    file: _arguments.FileName,
    frames: int | slice | Sequence[int] = slice(None),
    *,
    mask_overloads: bool = True,
) -> NDArray[Any]:
    """Reads a CBF, SMV or NeXus file, which may be compressed.

    Args:
        file: Its name.
        frames: Which frames to read, from 0. By default all. A single number leaves out the
            axis of frames.
        mask_overloads: Whether a pixel above the file's limit counts as masked.

    Returns:
        Frames, rows and columns of int32, with an axis of panels before the rows if there are
        several. Gaps and bad pixels are `MASKED_PIXEL`. Real numbers are float32, with NaN.
    """
    name = _arguments.text("file", file)
    _hdf5_trial.require_harmless([name])
    opened = _core.FrameFile(name)
    count, panels, *rows_and_columns = opened.shape()
    try:
        chosen = np.arange(count)[
            frames if isinstance(frames, slice) else np.asarray(frames)
        ]
    except (IndexError, TypeError, ValueError) as error:
        raise InputError(f"frames must choose among {count}: {error}") from None
    shape = [panels] * (panels > 1) + rows_and_columns
    pixels = np.empty([*chosen.shape, *shape], np.int32)
    most_trusted = opened.most_trusted() if mask_overloads else None
    is_real = opened.holds_reals()
    # A photon counter's CBF states its limit, and marks gaps with -1 and bad pixels with -2.
    marks_with_negatives = opened.most_trusted() is not None and not _core.is_hdf5_file(
        name
    )
    with Progress() as progress:
        for n, (number, frame) in enumerate(
            zip(chosen.flat, pixels.reshape(-1, *shape))
        ):
            opened.read(int(number), frame)
            if marks_with_negatives and not is_real:
                frame[frame < 0] = MASKED_PIXEL
            if most_trusted is not None:
                values: NDArray[Any] = frame.view(np.float32) if is_real else frame
                values[values > most_trusted] = np.nan if is_real else MASKED_PIXEL
            progress.show(f"{n + 1} of {chosen.size} frames read")
    return pixels.view(np.float32) if is_real else pixels


def as_frames(pixels: ArrayLike, mask: ArrayLike | None) -> NDArray[np.int32]:
    """Frames, panels, rows and columns of int32. Such an array is not copied."""
    array = _arguments.host_array("pixels", pixels, "iu")
    if array.ndim not in (2, 3, 4) or array.size == 0:
        raise InputError(
            "pixels must have rows and columns, perhaps after frames and panels, "
            f"not the shape {array.shape}"
        )
    if not np.can_cast(array.dtype, np.int32):
        # An EIGER marks its gaps with 2^32 - 1, so what int32 cannot hold is masked.
        fits = (array >= max(_INT32.min, np.iinfo(array.dtype).min)) & (
            array <= _INT32.max
        )
        array = np.where(fits, array.astype(np.int32), np.int32(MASKED_PIXEL))
    if mask is not None:
        kept = _arguments.host_array("mask", mask, "biu")
        if kept.ndim < 2 or kept.shape != array.shape[-kept.ndim :]:
            raise InputError(
                f"mask has the shape {kept.shape}, but pixels {array.shape}"
            )
        array = np.where(kept, array, np.int32(MASKED_PIXEL))
    frames = array.shape[0] if array.ndim > 2 else 1
    return np.ascontiguousarray(array, np.int32).reshape(frames, -1, *array.shape[-2:])
