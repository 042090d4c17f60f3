"""Headless Firefox, through its own protocol Marionette, since Debian has no driver for it."""

import json
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

COMMAND = ["firefox-esr", "--headless", "--no-remote"]


def screenshot(page: Path, folder: Path) -> Path:
    """As soon as the page counts as loaded."""
    folder.mkdir()
    picture = folder / "page.png"
    words = [
        "--profile",
        str(folder),
        "--window-size=1400",
        "--screenshot",
        str(picture),
    ]
    subprocess.run([*COMMAND, *words, page.as_uri()], check=True, capture_output=True)
    return picture


class Firefox:
    """It has the three calls of Selenium's driver that the checks of the viewer need."""

    def __init__(self, profile: Path) -> None:
        profile.mkdir()
        (profile / "user.js").write_text('user_pref("marionette.port", 0);')
        self.process = subprocess.Popen(
            [*COMMAND, "--marionette", "--profile", profile],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        port = profile / "MarionetteActivePort"
        while self.process.poll() is None and not (port.exists() and port.read_text()):
            time.sleep(0.1)
        self.stream = socket.create_connection(
            ("127.0.0.1", int(port.read_text()))
        ).makefile("rwb")
        self._receive()
        self._ask("NewSession")

    def get(self, url: str) -> None:
        self._ask("Navigate", url=url)

    def execute_script(self, script: str, *arguments: Any) -> Any:
        return self._ask("ExecuteScript", script=script, args=arguments)["value"]

    def quit(self) -> None:
        self.process.terminate()
        self.process.wait()

    def _ask(self, command: str, **parameters: Any) -> Any:
        text = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(text), text))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result

    def _receive(self) -> Any:
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))
