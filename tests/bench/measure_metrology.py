"""Times `metrology` and dials.refine on displaced sensors, and prints how near each ends to the truth.

Run it with DIALS's Python: measure_metrology.py FOLDER, which has displaced.expt, indexed.refl and true.expt.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from dials.array_family import flex
from dxtbx.model.experiment_list import ExperimentListFactory
from numpy.typing import NDArray

DATA = Path(sys.argv[1]).resolve()
FILES = [str(DATA / "displaced.expt"), "indexed.refl"]
COMMANDS = {
    "braggbench": [
        "braggbench",
        "metrology",
        *FILES,
        "--level=2",
        "--out=refined.expt",
    ],
    "dials.refine": [
        "dials.refine",
        *FILES,
        "detector.panels=hierarchical",
        "hierarchy_level=2",
        "detector.fix_list=Dist,Tau2,Tau3",
        "beam.fix=all",
        "auto_reduction.action=remove",
        "auto_reduction.min_nref_per_parameter=3",
        "engine=SparseLevMar",
        "sparse=True",
    ],
}


def centres_px(file: Path) -> NDArray[np.float64]:
    listed = ExperimentListFactory.from_json_file(str(file), check_format=False)
    return np.array(
        [
            np.divide(
                panel.get_pixel_lab_coord(np.divide(panel.get_image_size(), 2)),
                panel.get_pixel_size()[0],
            )
            for panel in listed[0].detector
        ]
    )


def write_spots(file: Path) -> None:
    """Adds the columns that dials.refine needs, and that follow from the others."""
    listed = ExperimentListFactory.from_json_file(FILES[0], check_format=False)
    table = flex.reflection_table.from_file(str(DATA / "indexed.refl"))
    table["imageset_id"] = table["id"]
    table.centroid_px_to_mm(listed)
    table.map_centroids_to_reciprocal_space(listed)
    table.as_file(str(file))


for name, command in COMMANDS.items():
    with tempfile.TemporaryDirectory() as folder:
        write_spots(Path(folder, "indexed.refl"))
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        misses = centres_px(Path(folder, "refined.expt")) - centres_px(
            DATA / "true.expt"
        )
        median_px = np.median(np.linalg.norm(misses, axis=1))
        print(
            f"{name}: {seconds:.2f} s; the median panel is {median_px:.3f} pixels off"
        )
