"""The tables and grids that an engine returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# The members of bb_spot. A pixel's centre is at its number plus 1/2.
SPOT = np.dtype([(name, "f8") for name in "panel x y z pixel_count counts".split()])

REFLECTION = np.dtype(
    [
        *((name, "i4") for name in ("lattice", "h", "k", "l")),
        ("status", "U12"),
        *(
            (name, "f8")
            for name in "intensity variance correction partiality d_A".split()
        ),
        ("panel", "i4"),
        *((name, "f8") for name in "xyz"),
    ]
)


@dataclass(frozen=True)
class ReciprocalMap:
    """Frames gathered along the crystal's reciprocal axes.

    Each axis is in the order of `numpy.fft.fftfreq`, so index h is at `h * voxels_per_index`,
    and negative ones count from the end.

    Attributes:
        counts: The sum of the pixels in each voxel.
        hits: Their number.
        transform: `numpy.fft.rfftn` of the mean counts.
        cell_A: The crystal's axes a, b and c, as rows.
    """

    counts: NDArray[np.float64]
    hits: NDArray[np.float64]
    transform: NDArray[np.complex128]
    cell_A: NDArray[np.float64]
    voxels_per_index: int
