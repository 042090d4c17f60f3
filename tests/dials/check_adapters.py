"""The adapters pass with cctbx and DIALS. Usage: check_adapters.py BRAGGBENCH"""

import os
import subprocess
import sys
from pathlib import Path

ADAPTERS = Path(__file__).resolve().parents[2] / "ports/adapters"
CASES = {
    "cctbx_sum.py": ["sum-cubic", "sum-triclinic", "sum-dense-reflections"],
    "dials_spots.py": ["spots-modules", "spots-sweep", "spots-many-panels"],
}

for adapter, cases in CASES.items():
    for case in cases:
        command = [
            sys.argv[1],
            "validate",
            "--port",
            str(ADAPTERS / adapter),
            "--case",
            case,
        ]
        subprocess.run(
            command, env={**os.environ, "BRAGGBENCH_PYTHON": sys.executable}, check=True
        )
