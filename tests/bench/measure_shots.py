"""Prints the time of a new orientation from Python, with its image left on the device.

python3 tests/bench/measure_shots.py exafel cuda:tuned cuda:mixed
"""

import statistics
import sys
import time

import numpy as np

import braggbench

SHOTS = 200


def median_seconds(exposure: braggbench.Exposure, port: str) -> float:
    engine = braggbench.Engine(port)
    seconds = []
    for angle in np.linspace(0, 0.01, SHOTS):
        cosine, sine = np.cos(angle), np.sin(angle)
        rotation = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
        start = time.perf_counter()
        engine.simulate(exposure.rotated(rotation), on_device=True)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


for name in sys.argv[2:]:
    print(
        f"{name}: {1e3 * median_seconds(braggbench.case(sys.argv[1]).exposure, name):.3f} ms"
    )
