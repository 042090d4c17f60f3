"""The dispersion spot finder of DIALS as a port. Run it with a Python that has DIALS."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from dials.algorithms.image.threshold import DispersionThreshold
from dials.array_family import flex
from dials.model.data import PixelList, PixelListLabeller

import braggbench

NO_SPOT = 2**32 - 1
FARTHEST_PEAK = 2  # from the centroid, in pixels: DIALS's max_separation


@dataclass
class Panel:
    number: int
    first_pixel: int
    width: int
    images: list[Any]
    masks: list[Any]


def to_dials(problem: braggbench.Problem) -> tuple[braggbench.Problem, list[Panel]]:
    frames, layout = problem.frames, problem.frames.panels
    pixels = frames.pixels.reshape(frames.frame_count, -1)
    panels = []
    for n, first in enumerate(layout.first_pixel.tolist()):
        height, width = int(layout.slow_count[n]), int(layout.fast_count[n])
        values = pixels[:, first : first + height * width].reshape(-1, height, width)
        valid = (values >= layout.least_trusted[n]) & (values <= layout.most_trusted[n])
        images = [flex.double(one.astype(float)) for one in values]
        panels.append(Panel(n, first, width, images, [flex.bool(one) for one in valid]))
    return problem, panels


def strong_pixels(problem: braggbench.Problem, panel: Panel) -> Any:
    size, window = panel.images[0].all(), (problem.half_width,) * 2
    if problem.min_count > (2 * problem.half_width + 1) ** 2:
        raise braggbench.Declined("DIALS needs a min_count that a window can reach")
    limits = problem.background_sigmas, problem.strong_sigmas, problem.global_threshold
    threshold = DispersionThreshold(size, window, *limits, problem.min_count)
    gain = [] if problem.gain == 1 else [flex.double(flex.grid(size), problem.gain)]
    labeller = PixelListLabeller()
    for frame, (image, mask) in enumerate(zip(panel.images, panel.masks)):
        is_strong = flex.bool(flex.grid(size))
        threshold(image, mask, *gain, is_strong)
        labeller.add(PixelList(frame, image, is_strong))
    return labeller


def spots_of(
    problem: braggbench.Problem, panel: Panel, labeller: Any
) -> tuple[Any, Any, Any]:
    """Each strong pixel's connected set, a row for each set, and whether that is kept."""
    is_flat = not problem.frames.is_sweep
    labels = (
        labeller.labels_2d() if is_flat else labeller.labels_3d()
    ).as_numpy_array()
    boxes = flex.PixelListShoeboxCreator(
        labeller, panel.number, 0, is_flat, 1, 2**31 - 1, False
    ).result()
    centroids = boxes.centroid_valid().px_position().as_numpy_array()
    peaks = boxes.peak_coordinates().as_numpy_array()
    sizes = np.bincount(labels)
    counts = np.bincount(labels, labeller.values().as_numpy_array())
    is_kept = (sizes >= problem.min_spot_size) & (sizes <= problem.max_spot_size)
    is_kept &= np.linalg.norm(peaks - centroids, axis=1) <= FARTHEST_PEAK
    rows = np.column_stack(
        [np.full(len(sizes), panel.number), centroids, sizes, counts]
    )
    return labels, rows, is_kept


@braggbench.port("spot_finding", "fp64", prepare=to_dials)
def dispersion(arguments: tuple[braggbench.Problem, list[Panel]]) -> tuple[Any, Any]:
    problem, panels = arguments
    pixels, spots = [np.empty((0, 3), int)], [np.empty((0, 6))]
    for panel in panels:
        labeller = strong_pixels(problem, panel)
        if labeller.num_pixels() == 0:
            continue
        labels, rows, is_kept = spots_of(problem, panel, labeller)
        frame, y, x = labeller.coords().as_vec3_double().as_numpy_array().astype(int).T
        numbers = np.where(
            is_kept, sum(map(len, spots)) + np.cumsum(is_kept) - 1, NO_SPOT
        )
        element = panel.first_pixel + y * panel.width + x
        pixels.append(np.column_stack([frame, element, numbers[labels]]))
        spots.append(rows[is_kept])
    return in_order(np.concatenate(pixels), np.concatenate(spots))


def in_order(pixels: Any, spots: Any) -> tuple[Any, Any]:
    """DIALS goes panel by panel. Our pixels go by frame, and our spots by their first pixels."""
    pixels = pixels[np.lexsort((pixels[:, 1], pixels[:, 0]))]
    is_in_spot = pixels[:, 2] != NO_SPOT
    order = np.argsort(np.unique(pixels[is_in_spot, 2], return_index=True)[1])
    pixels[is_in_spot, 2] = np.argsort(order)[pixels[is_in_spot, 2]]
    return pixels, spots[order]
