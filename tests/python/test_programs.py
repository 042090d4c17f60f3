"""Programs as ports, through exec: and --peer."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from braggbench import _program

# It solves the kernel fft, with room for a fault at its end.
SOLVER = """
import sys
import h5py
import numpy as np
problem = h5py.File(sys.argv[1])["problem"]
counts, hits = problem["voxels/counts"][:], problem["voxels/hits"][:]
means = np.divide(counts, hits, out=np.zeros_like(counts), where=hits != 0)
answer = np.fft.rfftn(means.reshape(problem["size"][:]))
"""
SAVE = "np.save(sys.argv[2], answer)"
CASE = "--case fft-odd --precision fp64"


@pytest.fixture
def program(workspace):
    def write(ending=SAVE, name="mine.py"):
        workspace.write(name, SOLVER + ending)
        return f"--port=exec:python '{name}' {{problem}} {{output}}"

    return write


def test_a_program_is_validated_and_timed_as_a_whole_process(workspace, program):
    (result,) = workspace.results(f"bench {CASE} --processes 2", program())
    assert (result["port"], result["status"], result["precision"]) == (
        "mine",
        "pass",
        "fp64",
    )
    assert result["time_basis"] == "process"
    assert result["kernel_seconds"] == [] and len(result["process_seconds"]) == 2
    assert "time of the whole process" in workspace.out


def test_its_own_time_is_labelled_in_every_report(workspace, program):
    stating = program(SAVE + "\nprint('kernel_seconds=1e-4')")
    (result,) = workspace.results(f"bench {CASE} --processes 2", stating)
    assert (result["time_basis"], result["kernel_seconds"]) == ("stated", [1e-4, 1e-4])
    assert result["limit"] is None
    assert "by its own word" in workspace.out
    record = json.loads(Path("result.json").read_text())
    record["results"][0]["suites"] = [
        "cpu"
    ]  # Markdown leaves out the times of quick cases
    Path("result.json").write_text(json.dumps(record))
    for name, label in {
        "a.html": "own word",
        "a.md": "own word",
        "a.csv": ",stated",
    }.items():
        workspace.run(f"report result.json --out {name}")
        assert label in Path(name).read_text()


def test_a_stated_time_is_not_compared_with_that_of_a_process(workspace, program):
    for name, ending in {
        "old": SAVE + "\nprint('kernel_seconds=1e-4')",
        "new": SAVE,
    }.items():
        line = f"bench {CASE} --processes 2 --json {name}.json --history all"
        workspace.run(line, program(ending))
    workspace.run("compare old.json new.json")
    assert "of different things" in workspace.out
    workspace.run("history all")


@pytest.mark.parametrize(
    "ending, status, words",
    [
        ("print('odd sizes'); sys.exit(77)", "unsupported", "odd sizes"),
        ("1 / 0", "crash", "after: ZeroDivisionError"),
        ("pass", "fail", "it wrote no output"),
        ("np.save(sys.argv[2], answer[1:])", "fail", "output.npy: output 0 has"),
        (SAVE + "\nprint('kernel_seconds=1e6')", "fail", "no time within its process"),
        (SAVE + "\nprint('kernel_seconds=nan')", "fail", "no time within its process"),
        (
            "import os\nif not os.path.exists('kept.npy'): np.save('kept', answer)\n"
            "np.save(sys.argv[2], np.load('kept.npy'))",
            "fail",
            "on a sibling problem",
        ),
    ],
)
def test_each_way_to_end_has_its_verdict(workspace, program, ending, status, words):
    policy = (
        "format_version = 1\nleast_class = 'fp64'\n[[fails]]\nport = '*'\nreason = 'x'"
    )
    workspace.write("policy.toml", policy)  # it spares the shrinking
    exit_status = 1 if status == "unsupported" else 3
    line = f"validate {CASE} --expect policy.toml"
    (result,) = workspace.results(line, program(ending), status=exit_status)
    assert result["status"] == status and words in result["reason"]


def test_a_failure_is_shrunk_and_its_command_replays_it(workspace, program):
    wrong = program("np.save(sys.argv[2], answer * 1.001)", "my program.py")
    (result,) = workspace.results(f"validate {CASE}", wrong, status=1)
    assert any(line.startswith("shrunk") for line in result["diagnosis"])
    replay = shlex.split(result["diagnosis"][-1].removeprefix("replay: braggbench"))
    workspace.run("", *replay, status=1)
    assert "out of bounds" in workspace.out


def test_random_problems_and_a_base_of_another_name(workspace, program):
    results = workspace.results("validate --random 2 --kernel fft", program())
    assert [result["status"] for result in results] == ["pass", "pass"]
    base = program(name="old.py").replace("--port", "--base")
    workspace.run(
        f"bench {CASE} --processes 2 --min-effect 1e6 --base-json b.json",
        program(),
        base,
    )
    assert json.loads(Path("b.json").read_text())["results"][0]["port"] == "mine"


def test_no_shell_sees_a_word(workspace, program, monkeypatch, tmp_path):
    scratch = tmp_path / "$(touch made) {output}; x"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    workspace.run(f"validate {CASE}", program(name="$(touch made) `x`.py"))
    assert not Path("made").exists() and not any(scratch.iterdir())


@pytest.mark.parametrize(
    "line, port, words",
    [
        (
            "validate --kernel fft",
            "exec:true {problem}",
            "needs {problem} and {output}",
        ),
        ("validate --kernel fft", "exec:", "needs {problem} and {output}"),
        (
            "validate --kernel fft",
            "exec:absent {problem} {output}",
            "no program 'absent'",
        ),
        ("validate --kernel fft", "exec:true {problem} > {output}", "runs no shell"),
        ("validate --kernel fft", "exec:true '{problem} {output}", "is not closed"),
        ("validate --suite quick", "exec:true {problem} {output}", "--kernel"),
        (
            "validate --case square --precision fp32",
            "openmp",
            "for no selected program",
        ),
        ("simulate --case square", "exec:true {flags}", "only `validate`"),
    ],
)
def test_a_wrong_command_is_refused_at_once(workspace, line, port, words):
    workspace.run(line, "--port", port, status=2)
    assert words in workspace.err


def test_several_programs_with_flags_are_validated_at_once(workspace):
    Path("nanoBragg").symlink_to(_program.program_path())
    dim = workspace.write(
        "dim", f'#!/bin/sh\nexec "{Path.cwd()}/nanoBragg" "$@" -fluence 1e29\n'
    )
    dim.chmod(0o755)
    results = workspace.results(
        "validate --case thick-tilted --peer nanobragg=nanoBragg --peer nanobragg=dim",
        "--port=own=exec:braggbench simulate --model nanobragg {flags}",
        "--precision=own=fp64",
        status=1,
    )
    assert [(one["port"], one["precision"], one["status"]) for one in results] == [
        ("own", "fp64", "pass"),
        ("nanoBragg", "mixed", "pass"),
        ("dim", "mixed", "fail"),
    ]


@pytest.mark.parametrize(
    "port, is_green", [("openmp:tuned", True), ("faults:stray-write", False)]
)
def test_the_reframe_template_follows_the_gate(workspace, source, port, is_green):
    shutil.copy(source / "ci/templates/reframe_test.py", ".")
    words = f"reframe -c reframe_test.py -S port={port} -S case=noise-switch --run"
    ended = subprocess.run(
        [*words.split(), "--performance-report", "--report-file=report.json"],
        capture_output=True,
        text=True,
    )
    assert (ended.returncode == 0) == is_green, ended.stdout + ended.stderr
    assert ("noise-switch.openmp.tuned" if is_green else "not green") in ended.stdout


def test_the_guide_works_as_printed(workspace, source):
    page = (source / "docs/programs.md").read_text()
    for name, listing in re.findall(r"^```python (\S+)\n(.*?)^```", page, re.M | re.S):
        workspace.write(name, listing)
    commands = re.findall(r"^    (braggbench .*)", page, re.M)
    assert len(commands) == 5
    for command in commands:
        subprocess.run(command, shell=True, check=True)
