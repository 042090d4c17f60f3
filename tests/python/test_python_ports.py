"""Python functions as ports."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

import braggbench
from braggbench import _core
from braggbench._job import Job, WrongResult
from braggbench._libraries import OpenLibraries

HEAD = """
import threading, time
import numpy as np
import braggbench

def transform(problem):
    counts, hits = problem.voxels.counts, problem.voxels.hits
    means = np.divide(counts, hits, out=np.zeros_like(counts), where=hits != 0)
    return np.fft.rfftn(means.reshape(problem.size))

kept = {}
"""
EXAMPLES = Path(__file__).resolve().parents[2] / "ports/example/python"
EXCUSE = "format_version = 1\nleast_class = 'fp64'\n[[fails]]\nport = '*'\nreason = 'x'"


@pytest.fixture
def port(workspace):
    def write(body, options=""):
        decorator = f'@braggbench.port("fft", "fp64"{options})'
        return workspace.write(
            "mine.py", f"{HEAD}\n{decorator}\ndef solve(problem):\n    {body}\n"
        )

    return write


def test_a_function_is_validated_and_timed(port, monkeypatch):
    port("return transform(problem)")
    monkeypatch.syspath_prepend(".")
    function = importlib.import_module("mine").solve
    run = braggbench.bench(function, case="fft-odd", processes=1, seconds=0.01)
    (result,) = run.results
    assert run and (result.port, result.variant) == ("mine", "solve")
    assert result.seconds > 0 and result.record["time_basis"] == "kernel"


def test_a_lazy_result_is_forced_within_the_timed_step(port):
    lazy = """class Lazy:
        def __dlpack_device__(self): return (1, 0)
        def __dlpack__(self, **keywords):
            time.sleep(0.02)
            return transform(problem).__dlpack__(**keywords)
    return Lazy()"""
    (result,) = braggbench.bench(
        port(lazy), case="fft-odd", processes=1, seconds=0.01
    ).results
    assert result.seconds >= 0.02  # a sleep is never shorter


@pytest.mark.parametrize(
    "body, status, words",
    [
        ("return kept.setdefault(0, transform(problem))", "fail", "on a sibling"),
        ("return transform(problem).astype(np.complex64)", "fail", "out of bounds"),
        ("return transform(problem)[1:]", "fail", "numbers, not"),
        ("return transform(problem).tolist()", "fail", "a list, which is no array"),
        ("problem.voxels.hits[0] = 1", "crash", "read-only"),
        ("return problem.pixels", "crash", "no 'pixels' here, only size, voxels"),
        ("raise SystemExit(0)", "crash", "SystemExit"),
        ("import os; os.abort()", "crash", "killed by signal 6"),
        ("raise braggbench.Declined('odd sizes')", "unsupported", "odd sizes"),
        (
            "out = np.zeros_like(transform(problem))\n"
            "    threading.Timer(0.2, np.copyto, (out, transform(problem))).start()\n"
            "    return out",
            "fail",
            "",
        ),
    ],
)
def test_each_fault_has_its_verdict(workspace, port, body, status, words):
    policy = workspace.write("policy.toml", EXCUSE)  # it spares the shrinking
    (result,) = braggbench.validate(port(body), case="fft-odd", expect=policy).results
    assert result.status == status and words in result.reason


def test_a_result_that_changes_after_its_return_is_refused():
    out = np.zeros(2)
    variant = braggbench.port("fft", "fp64")(lambda problem: out).braggbench_variant
    job = Job(
        variant,
        OpenLibraries(0),
        [],
        [{"type": "float64", "count": 2, "varies": False}],
    )
    job.run(is_watched=True)
    out[1] = 1
    with pytest.raises(WrongResult, match="must wait"):
        job.download()


def test_work_in_prepare_is_refused(workspace):
    workspace.write(
        "mine.py",
        """
        import time
        import braggbench
        from with_numpy import arrays

        def solve_early(problem):
            time.sleep(0.002 * problem.detector.oversample**2)
            return arrays(problem)

        solve = braggbench.port("simulation", "fp64", name="early", prepare=solve_early)(lambda a: a)
        """.replace(
            "import time", f"import sys, time; sys.path.append({str(EXAMPLES)!r})"
        ),
    )
    run = braggbench.bench("mine.py:early", case="square", processes=1, seconds=0.01)
    assert "`upload` grows with the work" in run.results[0].reason


def test_an_exception_comes_with_its_traceback(workspace, port):
    port("return 1 / 0")
    workspace.write("policy.toml", EXCUSE)
    line = "validate --case fft-odd --port mine.py --expect policy.toml"
    (result,) = workspace.results(line, status=3)
    assert result["status"] == "crash"
    assert result["reason"] == "ZeroDivisionError: division by zero"
    assert (
        'mine.py", line' in result["diagnosis"][1] and "1 / 0" in result["diagnosis"][2]
    )


def test_files_that_are_no_ports(workspace, monkeypatch):
    line = "validate --case fft-odd --port mine.py"
    workspace.write("mine.py", "x = 1")
    workspace.run(line, status=2)
    assert "no function with @braggbench.port" in workspace.err
    workspace.write("mine.py", "import absent_library")
    assert workspace.results(line, status=3)[0]["status"] == "unavailable"
    workspace.write("mine.py", "def broken(:")
    assert "SyntaxError" in workspace.results(line, status=1)[0]["reason"]
    workspace.write("mine.py", "import braggbench; braggbench.validate(__file__)")
    assert "__main__" in workspace.results(line, status=1)[0]["reason"]
    monkeypatch.setenv("BRAGGBENCH_PYTHON", sys.executable + "-absent")
    assert "cannot start" in workspace.results(line, status=3)[0]["reason"]


def test_every_kernels_problem_arrives_as_export_writes_it(workspace):
    names = (
        "panels water-and-air noise-switch sum-cubic spots-streamed-sweep index-several"
    )
    names += " integrate-gain map-still fft-odd"
    chosen = [braggbench.case(name) for name in names.split()]
    assert {one.kernel for one in chosen} == {one.kernel for one in braggbench.cases()}
    functions = "\n".join(
        f"f{n} = braggbench.port({one.kernel!r}, 'fp64')(lambda problem: keep(problem, {n}))"
        for n, one in enumerate(chosen)
    )
    workspace.write(
        "mine.py",
        "import pickle, braggbench\n"
        "def keep(problem, n):\n"
        "    pickle.dump(problem, open(f'{n}.pickle', 'wb'))\n"
        "    raise braggbench.Declined()\n" + functions,
    )
    braggbench.validate("mine.py", case=chosen)
    for n, one in enumerate(chosen):
        arrived = np.load(f"{n}.pickle", allow_pickle=True)
        np.testing.assert_equal(as_plain(arrived), as_plain(one.problem))


def as_plain(member):
    if isinstance(member, braggbench.Problem):
        return {name: as_plain(member[name]) for name in member.keys()}
    return [as_plain(one) for one in member] if isinstance(member, list) else member


def test_the_examples_pass_what_they_take():
    in_cpp = _core.installation_root() / "test-ports/example_simulation.so"
    names = ["square", "divergence", "many-steps", "one-pixel", "gauss"]
    run = braggbench.validate([EXAMPLES / "with_numpy.py", in_cpp], case=names)
    assert [result.status for result in run.results] == ["pass"] * 8 + [
        "unsupported"
    ] * 2


def test_gemmis_own_sum_passes(source):
    run = braggbench.validate(
        source / "ports/adapters/gemmi_sum.py", case=["sum-cubic", "sum-urea"]
    )
    assert [result.status for result in run.results] == ["pass", "pass"]
