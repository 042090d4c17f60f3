"""A line on standard error, for work that takes long."""

import sys
import time

FIRST_AFTER_S = 2
IN_A_LOG_EVERY_S = 10


class Progress:
    """A terminal or a notebook gets one line that changes, and a log a new one now and then."""

    def __init__(self) -> None:
        self._start_s = time.monotonic()
        self._next_s: float = FIRST_AFTER_S
        self._width = 0

    def show(self, text: str) -> None:
        elapsed_s = time.monotonic() - self._start_s
        if elapsed_s < self._next_s:
            return
        line = f"braggbench: {text}, after {elapsed_s:.0f} s"
        if sys.stderr.isatty() or "ipykernel" in sys.modules:
            self._width = max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
        else:
            self._next_s = elapsed_s + IN_A_LOG_EVERY_S
            print(line, file=sys.stderr, flush=True)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._width > 0:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
