"""The gate: validates and times ports, and judges arrays. It runs the braggbench program."""

import inspect
import json
import os
import statistics
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from . import _arguments, _program, catalogue
from ._libraries import DLPACK_HOST
from .catalogue import Case
from .errors import InputError, PortError
from .ports import Precision

Port = _arguments.FileName | Callable[..., Any]


@dataclass(frozen=True)
class Result:
    """One variant on one case.

    Attributes:
        status: "pass", "fail", "crash", "timeout", "unsupported" or "unavailable".
        reason: Why it is no pass.
        diagnosis: Lines that say what is wrong.
        seconds: The median time, if it was timed. `record["time_basis"]` says of what.
        record: All that the result file has for it.
    """

    case: str
    port: str
    variant: str
    status: str
    reason: str
    diagnosis: list[str]
    rel_l2: float | None
    seconds: float | None
    record: dict[str, Any] = field(repr=False)

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        lines = [f"{self.case}: {self.status}", self.reason, *self.diagnosis]
        return "\n  ".join(filter(None, lines))


@dataclass(frozen=True)
class Run:
    """All results of one call. It is true if the gate is green, and prints as the table.

    Attributes:
        passed: Whether the command's exit status is 0.
        record: The whole result file.
    """

    passed: bool
    results: list[Result]
    table: str = field(repr=False)
    record: dict[str, Any] = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.table


def validate(port: Port | Sequence[Port] = (), **options: Any) -> Run:
    """Checks ports against the reference, as the command `validate` does.

    Args:
        port: What `--port` takes, a function with `@braggbench.port`, or a list of those.
        **options: The command's, such as `suite="quick"`, `case=["square", "gauss"]`,
            `kernel="simulation"`, `random=10`, `expect="policy.toml"` or `full=True`.
    """
    return _run_command("validate", port, options)


def bench(port: Port | Sequence[Port] = (), **options: Any) -> Run:
    """Times the ports that pass, as the command `bench` does. It takes what `validate` takes."""
    return _run_command("bench", port, options)


def check(
    output: Any, case: Case | _arguments.FileName, precision: Precision = "mixed"
) -> Result:
    """Judges an answer to a case, as the command `check` does.

    Args:
        output: An array of any library that speaks DLPack, or a tuple of the kernel's outputs.
        case: A `Case`, or what `braggbench.case` takes.
        precision: The class to hold it to.
    """
    _arguments.one_of("precision", precision, get_args(Precision))
    source = catalogue.case(case).source
    with tempfile.TemporaryDirectory() as folder:
        for n, array in enumerate(output if isinstance(output, tuple) else (output,)):
            np.save(os.path.join(folder, f"{n}.npy"), _on_host(array))
        words = ["check", folder, f"--case={source}", f"--precision={precision}"]
        try:
            return replace(_with_results(words, None).results[0], port="output")
        except InputError as error:
            named = (
                str(error)
                .replace(f"{folder}/0.npy", "output")
                .replace(folder, "output")
            )
            raise InputError(named) from None


def assert_matches(
    output: Any, case: Case | _arguments.FileName, precision: Precision = "mixed"
) -> None:
    """For tests. It raises AssertionError with the diagnosis unless `check` passes the output."""
    __tracebackhide__ = True  # pytest then points at the caller
    result = check(output, case, precision)
    if not result.passed:
        raise AssertionError(str(result))


def _on_host(array: Any) -> Any:
    """It leaves the caller's libraries as they are set, unlike those of a port's process."""
    if hasattr(array, "detach"):  # PyTorch exports nothing that has a gradient
        array = array.detach().resolve_conj()
    if hasattr(array, "__dlpack__") and array.__dlpack_device__()[0] != DLPACK_HOST:
        array = np.from_dlpack(array, device="cpu")
    values = _arguments.host_array("output", array, "iufc")
    # As a port's result is widened: the class alone says how much rounding is allowed.
    return (
        values
        if values.dtype.kind in "iu"
        else values.astype(np.result_type(values, np.float64), copy=False)
    )


def _request_for(name: str, value: Any) -> str:
    if isinstance(value, Case):
        return value.source
    if not callable(value):
        is_number = isinstance(value, (int, float, np.number))
        return str(value) if is_number else _arguments.text(name, value)
    variant = getattr(value, "braggbench_variant", None)
    if variant is None:
        raise TypeError(f"{name} is a function without @braggbench.port")
    file = inspect.getfile(inspect.unwrap(value))
    if (
        not (file.endswith(".py") and os.path.isfile(file))
        or "<locals>" in value.__qualname__
    ):
        raise InputError(f"{name} must stand at the top level of a .py file")
    return f"{os.path.abspath(file)}:{variant.name}"


def _run_command(command: str, port: object, options: Mapping[str, Any]) -> Run:
    if "__braggbench_port__" in (
        frame.frame.f_globals.get("__name__") for frame in inspect.stack(0)
    ):
        raise InputError(
            f'a port\'s file may call {command} only under if __name__ == "__main__"'
        )
    words = [command]
    for name, value in {"port": port, **options}.items():
        option = "--" + name.replace("_", "-")
        if value is True:
            words.append(option)
        elif name != "json" and value is not None and value is not False:
            several = value if isinstance(value, (list, tuple)) else [value]
            words += [f"{option}={_request_for(name, one)}" for one in several]
    return _with_results(words, options.get("json"))


def _with_results(words: list[str], json_file: _arguments.FileName | None) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(
            _arguments.text("json", json_file or os.path.join(folder, "result.json"))
        )
        before_ns = file.stat().st_mtime_ns if file.exists() else None
        ended = _program.call([*words, f"--json={file}"])
        if not file.exists() or file.stat().st_mtime_ns == before_ns:
            raise PortError(_program.complaint_of(ended))
        record = json.loads(file.read_bytes())
    results = [_result_from(entry) for entry in record["results"]]
    return Run(ended.returncode == 0, results, ended.stdout, record)


def _result_from(entry: dict[str, Any]) -> Result:
    samples = entry["kernel_seconds"] or entry["end_to_end_seconds"]
    return Result(
        entry["case"],
        entry["port"],
        entry["variant"],
        entry["status"],
        entry["reason"] or "",
        entry["diagnosis"],
        entry["rel_l2"],
        statistics.median(samples) if samples else None,
        entry,
    )
