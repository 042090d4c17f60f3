"""Detectors as flags or case files, each with its geometry worked out from docs/kernels.md."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

X, Y, Z = np.eye(3)
PIXEL_MM = 0.5
SIZE = (60, 44)
DISTANCE_MM = 80.0
DETECTOR = f"-pixel {PIXEL_MM} -detpixels_f {SIZE[0]} -detpixels_s {SIZE[1]} -distance {DISTANCE_MM}"


@dataclass(frozen=True)
class Panel:
    origin_mm: Array
    fast: Array
    slow: Array
    pixel_mm: float = PIXEL_MM
    size: tuple[int, int] = SIZE

    def turned(self, rotation: Array) -> "Panel":
        """About the sample."""
        origin_mm, fast, slow = (
            rotation @ v for v in (self.origin_mm, self.fast, self.slow)
        )
        return Panel(origin_mm, fast, slow, self.pixel_mm, self.size)

    def as_toml(self) -> str:
        return (
            f"[[panels]]\norigin_mm = {self.origin_mm.tolist()}\nfast = {self.fast.tolist()}\n"
            f"slow = {self.slow.tolist()}\npixel_mm = {self.pixel_mm}\nsize = {list(self.size)}\n"
        )


@dataclass(frozen=True)
class Scene:
    name: str
    flags: str
    beam: Array
    panels: list[Panel]
    fits_smv: bool = False  # one panel, square to the beam
    mirrored_in_smv: bool = (
        False  # SMV cannot say that fast x slow points at the source
    )
    spindle: Array | None = None
    oscillation_deg: tuple[float, float] = (0, 0)  # start and width
    case_text: str = ""


def rotation(axis: Array, degrees: float) -> Array:
    cross = np.cross(np.eye(3), axis)
    angle = np.radians(degrees)
    return np.asarray(
        np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
    )


def square_on(
    beam: Array, fast: Array, slow: Array, centre_mm: tuple[float, float]
) -> Panel:
    return Panel(
        DISTANCE_MM * beam - centre_mm[0] * fast - centre_mm[1] * slow, fast, slow
    )


MOSFLM = square_on(X, Z, -Y, (19.25, 7.25))
DENZO = square_on(X, Z, -Y, (19, 7))
ADXV = square_on(Z, X, -Y, (7, 3))
XDS = square_on(Z, X, Y, (6.25, 15.25))
BY_BEAM = f"{DETECTOR} -Xbeam 7 -Ybeam 19"
BY_ORIGIN = f"{DETECTOR} -ORGX 13 -ORGY 31"
UNLIKE_PANELS = [
    MOSFLM,
    MOSFLM.turned(rotation(Y, 25) @ rotation(X, 90)),
    Panel(np.array([70.0, 20, -15]), Z, Y, 0.3, (60, 17)),
]

SCENES = [
    Scene("mosflm", BY_BEAM, X, [MOSFLM], fits_smv=True),
    Scene("denzo", f"{BY_BEAM} -denzo", X, [DENZO], fits_smv=True),
    Scene("adxv", f"{BY_BEAM} -adxv", Z, [ADXV], fits_smv=True, mirrored_in_smv=True),
    Scene("xds", f"{BY_ORIGIN} -xds", Z, [XDS], fits_smv=True),
    Scene("dials", f"{BY_ORIGIN} -dials", Z, [XDS], fits_smv=True),
    Scene(
        "mosflm rotation",
        f"{BY_BEAM} -phi 12 -osc 0.5",
        X,
        [MOSFLM],
        fits_smv=True,
        spindle=Z,
        oscillation_deg=(12, 0.5),
    ),
    Scene(
        "tilted, dials rotation",
        f"{BY_ORIGIN} -dials -close_distance {DISTANCE_MM} -detector_rotx 8 -detector_rotz -5 "
        "-twotheta 15 -phi -30 -osc 1",
        Z,
        [XDS.turned(rotation(Y, 15) @ rotation(Z, -5) @ rotation(X, 8))],
        spindle=Y,
        oscillation_deg=(-30, 1),
    ),
    Scene(
        "three panels",
        "",
        X,
        UNLIKE_PANELS,
        case_text="".join(panel.as_toml() for panel in UNLIKE_PANELS),
    ),
]
