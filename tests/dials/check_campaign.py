"""Checks that h5py and DIALS open a campaign's master file, and that its orientations are true.

Run it with the Python of a DIALS installation whose programs are on PATH:

    python tests/dials/check_campaign.py build/bin/braggbench
"""

import argparse
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from check_dials import run
from dials.array_family import flex
from dxtbx.model.experiment_list import ExperimentListFactory

CASE = """
flags = '''-cell 38 47 59 90 104 90 -N 30 -gauss_xtal -nointerpolate -oversample 1
-lambda 1.3 -dispersion 0.1 -dispsteps 3 -flux 1e12 -exposure 1 -beamsize 0.003
-detpixels_f 700 -detpixels_s 600 -pixel 0.15 -distance 110 -Xbeam 40 -Ybeam 58'''
spot_scale = 300
structure_factors = {per_wavelength = true}
background = [{material = "water", thickness_mm = 0.001}]
"""
IMAGES = 4
# A spot of 30 cells is 0.02 of an index wide, and a wrong orientation is off by 0.4.
INDEX_BOUND = 0.05
# DIALS turns NeXus's frame by half a turn about y.
NEXUS_TO_DIALS = np.diag([-1.0, 1.0, -1.0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = str(parser.parse_args().program.resolve())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "case.toml").write_text(CASE)
        for count in (1, IMAGES):  # so that there are two parts
            options = f"campaign --case case.toml --images {count} --out out"
            run([program, *options.split()], folder)
        run(["dials.import", "out/master.h5"], folder)
        run(["dials.find_spots", "imported.expt"], folder)
        experiments = ExperimentListFactory.from_json_file(
            str(folder / "imported.expt")
        )
        spots = flex.reflection_table.from_file(str(folder / "strong.refl"))
        spots.centroid_px_to_mm(experiments)
        spots.map_centroids_to_reciprocal_space(experiments)

        is_right = len(experiments) == IMAGES
        with h5py.File(folder / "out/master.h5") as master:
            for image, experiment in enumerate(experiments):
                pixels = experiment.imageset.get_raw_data(0)[0].as_numpy_array()
                is_right &= np.array_equal(pixels, master["entry/data/data"][image])
                is_right &= pixels.sum() == master["entry/campaign/total_counts"][image]
                ub = NEXUS_TO_DIALS @ master["entry/sample/ub_matrix"][image]
                points = spots["rlp"].select(spots["id"] == image).as_numpy_array()
                indices = np.linalg.solve(ub, points.T)
                error = np.median(np.abs(indices - indices.round()).max(axis=0))
                print(
                    f"image {image}: {len(points)} spots, {error:.3f} from whole indices"
                )
                is_right &= len(points) >= 20 and error < INDEX_BOUND
    print("passed" if is_right else "FAILED")
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
