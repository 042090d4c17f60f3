import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from braggbench import _program

SOURCE = Path(__file__).resolve().parents[2]


class Workspace:
    """A folder of the test's own, in which it runs the program as a user would."""

    def write(self, name, text):
        path = Path(name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def run(self, line, *more, status=0):
        ended = subprocess.run(
            [_program.program_path(), *line.split(), *map(str, more)],
            capture_output=True,
            text=True,
        )
        self.out, self.err = ended.stdout, ended.stderr
        assert ended.returncode == status, self.out + self.err

    def results(self, line, *more, status=0):
        Path("result.json").unlink(missing_ok=True)
        self.run(line + " --json result.json", *more, status=status)
        return json.loads(Path("result.json").read_text())["results"]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = [
        os.path.dirname(sys.executable),
        os.path.dirname(_program.program_path()),
    ]
    monkeypatch.setenv("PATH", os.pathsep.join([*folders, os.environ["PATH"]]))
    monkeypatch.delenv("BRAGGBENCH_PYTHON", raising=False)
    return Workspace()


@pytest.fixture
def source():
    return SOURCE


@pytest.fixture
def one_atom(workspace):
    """A nitrogen at x = 1/8 of a cubic cell."""
    return workspace.write(
        "one atom.pdb",
        """\
        CRYST1   16.000   16.000   16.000  90.00  90.00  90.00 P 1
        ATOM      1  N   LYS A   1       2.000   0.000   0.000  1.00  0.00           N
        """,
    )
