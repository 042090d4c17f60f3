"""Serves a port's file to the braggbench program. validate/python_process.hpp is the other end."""

import faulthandler
import importlib.util
import json
import platform
import socket
import sys
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

import numpy as np

from ._job import Job, WrongResult
from ._libraries import OpenLibraries
from .errors import Declined
from .ports import Variant
from .problem import for_arithmetic

PROTOCOL_VERSION = 1

Message = dict[str, Any]


def refusal(status: str, reason: str) -> Message:
    return {"status": status, "reason": reason.encode(errors="replace").decode()}


def with_traceback(error: BaseException) -> str:
    """The exception on the first line, and then the way to it through the user's own code."""
    summary = f"{type(error).__name__}: {error}".splitlines()
    own_folder = str(Path(__file__).parent)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((own_folder + "/", "<frozen"))
    ]
    lines = "".join(traceback.format_list(frames[-12:])).splitlines()
    heading = ["Traceback (most recent call last):"] if lines else []
    return "\n".join([*summary[:20], *heading, *lines])


class Server:
    """Each step of the protocol is a method."""

    def __init__(self, connection: socket.socket, file: Path) -> None:
        self._stream = connection.makefile("rwb")
        self._file = file
        self._variants: list[Variant] = []
        self._libraries = OpenLibraries(0)
        self._jobs: dict[int, Job] = {}
        self._first_job_runs = 0
        self._following: list[bytes] = []  # the reply

    def serve(self) -> None:
        while length := int.from_bytes(self._stream.read(8), sys.byteorder):
            request = json.loads(self._stream.read(length))
            reply = json.dumps(self._answer(request.pop("step"), request)).encode()
            self._stream.write(len(reply).to_bytes(8, sys.byteorder) + reply)
            self._stream.writelines(self._following)
            self._stream.flush()
            self._following = []

    def _answer(self, step: str, request: Message) -> Message:
        try:
            reply: Message = getattr(self, step)(**request)
            return reply
        except Declined as error:
            return refusal("unsupported", str(error) or "the function declined")
        except WrongResult as error:
            return refusal("fail", str(error))
        except BaseException as error:
            return refusal("crash", with_traceback(error))

    def load(self, protocol: int) -> Message:
        if protocol != PROTOCOL_VERSION:
            return refusal(
                "bad input", f"{Path(__file__).parent} is of another release"
            )
        sys.path[0] = str(self._file.parent)
        sys.argv = [str(self._file)]
        # Under a name of its own, since the file's may be that of a library.
        loader = SourceFileLoader("__braggbench_port__", str(self._file))
        spec = importlib.util.spec_from_loader(loader.name, loader)
        assert spec is not None
        module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
        try:
            loader.exec_module(module)
        except ModuleNotFoundError as error:
            return refusal("unavailable", f"{error} in {sys.executable}")
        marks = (
            getattr(one, "braggbench_variant", None) for one in vars(module).values()
        )
        self._variants = list(dict.fromkeys(m for m in marks if isinstance(m, Variant)))
        if not self._variants:
            return refusal(
                "bad input", f"{self._file} has no function with @braggbench.port"
            )
        return {
            "name": self._file.stem.encode(errors="replace").decode(),
            "python": f"Python {platform.python_version()}",
            "is_gpu": any(variant.is_on_gpu for variant in self._variants),
            "functions": [
                {"kernel": one.kernel, "name": one.name, "precision": one.precision}
                for one in self._variants
            ],
        }

    def open(self, device: int) -> Message:
        self._libraries = OpenLibraries(device)
        for variant in self._variants:
            try:
                self._libraries.get(variant.library, variant.is_on_gpu)
            except Exception as error:  # each library has its own for a missing device
                reason = str(error).partition("\n")[0]
                return refusal(
                    "unavailable", f"cannot open {variant.library}: {reason}"
                )
        opened = self._libraries.opened.values()
        return {
            "name": max(library.gpu_name for library in opened),
            "details": ", ".join(
                f"{one.name} {one.module.__version__}" for one in opened
            ),
        }

    def upload(
        self,
        job: int,
        function: int,
        fields: list[Message],
        layouts: list[Message],
        released: list[int],
    ) -> Message:
        for number in released:
            self._jobs.pop(number, None)
        arrays = []
        for field in fields:
            array = np.empty(field["shape"], field["type"])
            self._stream.readinto(array.reshape(-1).view(np.uint8).data)
            arrays.append((field["path"], for_arithmetic(array)))
        self._jobs[job] = Job(
            self._variants[function], self._libraries, arrays, layouts
        )
        return {}

    def run(self, job: int) -> Message:
        """Watching takes time, so it is for validation, which alone runs its first job twice."""
        self._first_job_runs += job == 0
        self._jobs[job].run(is_watched=job == 0 or self._first_job_runs > 1)
        return {}

    def download(self, job: int) -> Message:
        self._following = self._jobs[job].download()
        return {"sizes": [len(output) for output in self._following]}


def serve(descriptor: int, file: str) -> None:
    faulthandler.enable()
    connection = socket.socket(fileno=descriptor)
    connection.set_inheritable(False)
    Server(connection, Path(file)).serve()
