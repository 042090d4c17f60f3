"""A ReFrame test that runs braggbench, passes if its gate is green, and reports its times.

reframe -c reframe_test.py -S port=cuda -S suite=standard --run --performance-report
"""

import json
import shlex
import statistics
from pathlib import Path
from typing import Any

import reframe
import reframe.utility.sanity as sn
from reframe.core.builtins import run_before, sanity_function, variable

RESULT_FILE = "result.json"


@reframe.simple_test
class Braggbench(reframe.RunOnlyRegressionTest):  # type: ignore[misc]
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    executable = "braggbench"

    port = variable(str, value="openmp:tuned")
    suite = variable(str, value="cpu")
    case = variable(str, value="")  # in place of the suite
    policy = variable(str, value="")  # the whole path of a file for --expect

    @run_before("run")  # type: ignore[misc]
    def choose_options(self) -> None:
        words = ["bench", "--port", self.port, "--json", RESULT_FILE]
        words += ["--case", self.case] if self.case else ["--suite", self.suite]
        words += ["--expect", self.policy] if self.policy else []
        self.executable_opts = [shlex.quote(word) for word in words]
        self.postrun_cmds = ['echo "exit status $?"']
        self.keep_files = [RESULT_FILE]

    @sanity_function  # type: ignore[misc]
    def gate_is_green(self) -> Any:
        return sn.assert_found(
            r"^exit status 0$", self.stdout, "braggbench's gate is not green"
        )

    @run_before("performance")  # type: ignore[misc]
    def read_times(self) -> None:
        """Each is named CASE.PORT.VARIANT, by which `reference` can give it a limit."""
        if self.is_dry_run():
            return
        for result in json.loads(Path(self.stagedir, RESULT_FILE).read_bytes())[
            "results"
        ]:
            if samples := result["kernel_seconds"] or result["end_to_end_seconds"]:
                name = f"{result['case']}.{result['port']}.{result['variant']}"
                median = sn.defer(statistics.median(samples))
                self.perf_variables[name] = sn.make_performance_function(median, "s")
