"""Results to report on: a real run with failures, and a long history that is made up."""

import datetime
import json
import random
import subprocess
from pathlib import Path

AWKWARD = (
    """=<script>alert("x")</script>|'q' *b* `c` [d](e) http://f.invalid \\, &lt;"""
)
HISTORY_RUNS = 5000
STEP_AT_RUN = 3000

CASES = ["panels", "cuts-and-water", "spots-modules", "integrate-turned-panels"]
VARIANTS = [
    "faults:normal-of-either-hand",
    "faults:invalid-as-zero",
    "faults:lattices-mixed",
    "openmp",
]


class Samples:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder
        self.failures = self._run_with_faults()
        self.history = self._write_history()

    def report(self, name: str, results: Path) -> Path:
        subprocess.run(
            [self.program, "report", results, "--out", self.folder / name], check=True
        )
        return self.folder / name

    def _run_with_faults(self) -> Path:
        out = self.folder / "failures"
        command = [str(self.program), "run", f"--out={out}", f"--machine={AWKWARD}"]
        command += ["--seconds=0.01", "--processes=3"]
        command += [f"--case={name}" for name in CASES]
        command += [f"--port={name}" for name in VARIANTS]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert run.returncode == 1, run.stderr
        return out

    def _write_history(self) -> Path:
        folder = self.folder / "history"
        folder.mkdir()
        noise = random.Random(1)
        for number in range(HISTORY_RUNS):
            seconds = {
                AWKWARD: 2e-3 * (1.2 if number >= STEP_AT_RUN else 1),
                "drifting": 0.5 * (1 + 0.15 * number / HISTORY_RUNS),
                "steady": 3e-5,
            }
            results = [
                _timed(name, s * noise.gauss(1, 0.015)) for name, s in seconds.items()
            ]
            if number == HISTORY_RUNS - 1:
                failure = {"status": "fail", "reason": AWKWARD, "diagnosis": [AWKWARD]}
                results[-1] |= failure | {
                    "kernel_seconds": [],
                    "end_to_end_seconds": [],
                }
            started = datetime.datetime(2020, 1, 1) + datetime.timedelta(
                hours=8 * number
            )
            run = {
                "format_version": 1,
                "started": f"{started.isoformat()}Z",
                "build": {"commit": f"c{number}"},
                "machine": {"label": AWKWARD, "cpu": "CPU", "gpu": None},
                "results": results,
            }
            (folder / f"{number}.json").write_text(json.dumps(run))
        return folder


def _timed(case: str, seconds: float) -> dict[str, object]:
    samples = [0.99 * seconds, seconds, 1.01 * seconds]
    return {
        "case": case,
        "kernel": "simulation",
        "port": AWKWARD if case == AWKWARD else "openmp",
        "variant": "tuned",
        "status": "pass",
        "rel_l2": 1e-15,
        "kernel_seconds": samples,
        "end_to_end_seconds": samples,
        "sample_process": [0, 1, 2],
    }
