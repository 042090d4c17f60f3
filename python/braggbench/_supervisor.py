"""Runs an engine's work on a thread of its own, so that the caller's can take Ctrl-C."""

import logging
import os
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, TimeoutError
from typing import Any, TypeVar

from . import _core
from ._progress import Progress
from .errors import PortError

Outcome = TypeVar("Outcome")

LOOK_EVERY_S = 0.1
log = logging.getLogger("braggbench")


class Supervisor:
    def __init__(
        self, core: _core.Engine, progress: bool | Callable[[float], None]
    ) -> None:
        self._core = core
        self._progress = progress
        self._process = os.getpid()
        self._turn = threading.Lock()
        # Always the same thread, since OpenMP keeps a team for each.
        self._worker = ThreadPoolExecutor(1, "braggbench")

    def run_briefly(self, work: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """On the caller's thread, for work that is over before Ctrl-C could matter."""
        self._refuse_fork()
        with self._turn:
            self._core.begin()
            return work(*arguments)

    def run(self, work: Callable[..., Outcome], *arguments: Any) -> Outcome:
        self._refuse_fork()
        with self._turn:
            self._core.begin()
            future = self._worker.submit(work, *arguments)
            try:
                return self._watch(future)
            except BaseException:
                self._core.cancel()
                future.exception()  # it waits for the piece in progress
                raise
            finally:
                self._pass_on_messages()

    def _refuse_fork(self) -> None:
        if os.getpid() != self._process:
            raise PortError(
                "an Engine does not survive a fork; make one in the new process"
            )

    def _watch(self, future: "Future[Outcome]") -> Outcome:
        with Progress() as line:
            while True:
                try:
                    return future.result(LOOK_EVERY_S)
                except TimeoutError:
                    self._report(line)

    def _report(self, line: Progress) -> None:
        share, frames = self._core.share_done(), self._core.frames_read()
        if callable(self._progress):
            self._progress(share)
        elif self._progress:
            line.show(f"{frames} frames read" if frames else f"{share:.0%} done")

    def _pass_on_messages(self) -> None:
        for message in self._core.take_messages():
            if message.startswith("warning: "):
                warnings.warn(message.removeprefix("warning: "), stacklevel=4)
            else:
                log.info("%s", message)
