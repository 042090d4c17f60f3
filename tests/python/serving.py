"""A running `serve` or `view`, as its clients see it. It needs only the standard library."""

import http.client
import json
import subprocess
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit


class Service:
    def __init__(self, *words, program="braggbench", listen="127.0.0.1:0"):
        command = [program, *map(str, words), "--listen", listen]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().strip()
        assert self.url, "it did not start"
        self.port = urlsplit(self.url).port

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.terminate()
        self.process.communicate(timeout=100)

    def fetch(self, target, body=None, headers={}, **parameters):
        """Returns the status and the answer, which is parsed if it is JSON."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=200)
        try:
            query = "?" + urlencode(parameters) if parameters else ""
            connection.request(
                "GET" if body is None else "POST", target + query, body, headers
            )
            response = connection.getresponse()
            answer = response.read()
        finally:
            connection.close()
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(answer) if is_json else answer

    def get(self, target, status=200, **more):
        got, answer = self.fetch(target, **more)
        assert got == status, answer
        return answer

    def frames(self, **more):
        return self.get("/api/spots", **more)["frames"]

    def refusal(self, status, target="/api/spots", **more):
        return self.get(target, status, **more)["error"]

    def metric(self, name):
        lines = self.get("/metrics").decode().splitlines()
        return next(
            float(line.split()[-1])
            for line in lines
            if line.startswith(f"braggbench_{name} ")
        )

    def await_requests(self, count):
        for _ in range(3000):
            if self.metric("requests_in_flight") == count:
                return
            time.sleep(0.01)
        raise AssertionError(f"there were never {count} requests in flight")

    def workers(self):
        found = []
        for status in Path("/proc").glob("[0-9]*/stat"):
            try:
                if (
                    int(status.read_text().rpartition(")")[2].split()[1])
                    == self.process.pid
                ):
                    found.append(int(status.parent.name))
            except OSError:
                continue  # it has ended
        return found
