"""Runs the shell steps of the CI templates as a team's jobs would, on the example port.

The first job clones this repository's last commit, builds it and installs it. The others find that
installation in their cache. Only the steps that install Debian packages are left out.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from ruamel.yaml import YAML

ROOT = Path(__file__).resolve().parents[2]
CACHE = ".braggbench"
PORT_REVISION = "0123456789abcdef"
ANOMALOUS_CASES = ["sum-anomalous-copies", "sum-dense-fringes", "sum-dense-reflections"]


@dataclass
class Job:
    variables: dict[str, str]
    steps: list[str]  # the first that fails ends them
    last_steps: list[str]  # these run also after a failure
    summary: str


def github_job() -> Job:
    workflow = YAML(typ="safe").load(ROOT / "ci/templates/github.yml")
    steps = [step for step in workflow["jobs"]["validate"]["steps"] if "run" in step]
    return Job(
        workflow["env"]
        | {
            "GITHUB_STEP_SUMMARY": "step-summary",
            "GITHUB_RUN_NUMBER": "7",
            "GITHUB_SHA": PORT_REVISION,
        },
        [step["run"] for step in steps[1:] if "if" not in step],
        [step["run"] for step in steps if step.get("if") == "${{ !cancelled() }}"],
        "step-summary",
    )


def gitlab_job() -> Job:
    job = YAML(typ="safe").load(ROOT / "ci/templates/gitlab.yml")["validate"]
    summary = "braggbench-results/summary.md"
    variables = job["variables"] | {
        "CI_PIPELINE_IID": "7",
        "CI_COMMIT_SHA": PORT_REVISION,
    }
    return Job(variables, job["script"], job["after_script"], summary)


def require(condition: bool, what: str) -> None:
    if not condition:
        sys.exit(f"Expected: {what}")


def site_variables(scratch: Path) -> dict[str, str]:
    """What a team sets, and a toolchain that saves the optimiser's time."""
    toolchain = scratch / "toolchain.cmake"
    toolchain.write_text('set(CMAKE_CXX_FLAGS_RELEASE -O0 CACHE STRING "")\n')
    commit = subprocess.check_output(
        ["git", "-C", ROOT, "rev-parse", "HEAD"], text=True
    )
    return {
        "BRAGGBENCH_URL": ROOT.as_uri(),
        "BRAGGBENCH_COMMIT": commit.strip(),
        "CMAKE_TOOLCHAIN_FILE": str(toolchain),
    }


def passes(job: Job, folder: Path, site: dict[str, str]) -> bool:
    def run(step: str) -> bool:
        environment = os.environ | job.variables | site
        done = subprocess.run(
            ["sh", "-ec", step], cwd=folder, env=environment, stdout=log
        )
        return done.returncode == 0

    with (folder / "log").open("w") as log:
        passed = all(run(step) for step in job.steps)
        require(
            all(run(step) for step in job.last_steps), "a summary step that succeeds"
        )
    return passed


def team_repository(scratch: Path, name: str, is_right: bool) -> Path:
    folder = scratch / name
    shutil.copytree(
        ROOT / "ports/example", folder, ignore=shutil.ignore_patterns("build")
    )
    if not is_right:
        source = folder / "direct_sum.cpp"
        source.write_text(source.read_text().replace("species.f_double_prime", "0"))
    if cached := next(scratch.glob(f"*/{CACHE}"), None):
        shutil.copytree(cached, folder / CACHE)
    return folder


def check(job: Job, folder: Path, site: dict[str, str], is_right: bool) -> None:
    if passes(job, folder, site) != is_right:
        sys.exit(
            (folder / "log").read_text() + f"Unexpected end of the job: {folder.name}"
        )
    junit = ElementTree.parse(folder / "braggbench-results/junit.xml")
    failed = [case.get("name", "") for case in junit.iterfind(".//testcase[failure]")]
    named = [name for name in failed if not name.startswith("random-direct_sum-7-")]
    require(named == ([] if is_right else ANOMALOUS_CASES), f"not these: {named}")
    require(is_right == (failed == named), "random problems that find the fault too")
    result = (folder / "braggbench-results/result.json").read_text()
    require(PORT_REVISION in result, "the port's own revision in the result")
    summary = (folder / job.summary).read_text()
    require(
        "example" in summary and "<html" not in summary,
        "a Markdown summary of the port",
    )
    require(
        is_right or "sum-anomalous-copies" in summary, "the failed case in the summary"
    )
    print(
        f"{folder.name}: the job {'passes' if is_right else 'fails'}, with JUnit and a summary"
    )


def main() -> None:
    jobs = {"GitHub": github_job(), "GitLab": gitlab_job()}
    require(
        len({job.steps[0] for job in jobs.values()}) == 1, "one way to build braggbench"
    )
    with tempfile.TemporaryDirectory() as scratch:
        site = site_variables(Path(scratch))
        for service, job in jobs.items():
            for port, is_right in {"right": True, "wrong": False}.items():
                folder = team_repository(
                    Path(scratch), f"{service}, {port} port", is_right
                )
                check(job, folder, site, is_right)


if __name__ == "__main__":
    main()
