"""Each export, as other people's programs read it."""

import csv
import json
import math
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from samples import AWKWARD, HISTORY_RUNS, Samples

COMPARE = "/usr/share/benchmark/compare.py"


def check_all(samples: Samples) -> None:
    check_markdown(samples.report("summary.md", samples.history))
    check_csv(samples.report("table.csv", samples.history))
    check_benchmark_json(samples)
    assert ElementTree.parse(samples.failures / "junit.xml").findall(".//failure")


def check_markdown(summary: Path) -> None:
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
    html = subprocess.check_output(
        ["cmark-gfm", "--unsafe", *extensions, summary], text=True
    )
    page = ElementTree.fromstring(f"<body>{html}</body>")
    assert not {element.tag for element in page.iter()} & {
        "script",
        "a",
        "code",
        "em",
    }, html
    assert [cell.text for cell in page.iter("td")].count(AWKWARD) == 2, html
    assert f"{AWKWARD}:tuned" in [cell.text for cell in page.iter("th")], html
    assert page.findtext("ul/li/ul/li") == AWKWARD, html


def check_csv(table: Path) -> None:
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file, strict=True))
    assert len(rows) == 3 * HISTORY_RUNS
    assert rows[0]["case"] == rows[0]["port"] == rows[0]["machine"] == f"'{AWKWARD}"
    assert (rows[-1]["status"], rows[-1]["kernel_seconds"]) == ("fail", "")


def check_benchmark_json(samples: Samples) -> None:
    """compare.py finds that a real run, with its times raised by a fifth, is that much slower."""
    result = samples.failures / "result.json"
    run = json.loads(result.read_text())
    for entry in run["results"]:
        entry["kernel_seconds"] = [1.2 * seconds for seconds in entry["kernel_seconds"]]
    slower = samples.folder / "slower.json"
    slower.write_text(json.dumps(run))
    exports = [samples.report("old.json", result), samples.report("new.json", slower)]
    dump = samples.folder / "compared.json"
    command = [sys.executable, "-B", COMPARE, f"--dump_to_json={dump}", "benchmarks"]
    subprocess.run([*command, *exports], check=True, stdout=subprocess.DEVNULL)

    compared = {entry["name"]: entry for entry in json.loads(dump.read_text())}
    for entry in run["results"]:
        name = f"{entry['case']}/{entry['port']}:{entry['variant']}"
        assert (name in compared) == (entry["status"] == "pass"), name
        if name in compared:
            assert compared[name]["utest"]["nr_of_repetitions"] == 3
            assert math.isclose(
                compared[f"{name}_median"]["measurements"][0]["time"], 0.2
            )
