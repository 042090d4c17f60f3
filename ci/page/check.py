"""check.py BRAGGBENCH REPORT.html [FOLDER]: the body of ci/check-page."""

import sys
import tempfile
from pathlib import Path

import exports
import pages
from browser import Browser
from samples import Samples


def main() -> None:
    program, report, *folder = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        samples = Samples(program, Path(scratch))
        browser = Browser(Path(scratch) / "profile", folder[0] if folder else None)
        try:
            pages.check_passing_run(browser, report)
            pages.check_failures(browser, samples.failures / "report.html")
            pages.check_history(
                browser, samples.report("history.html", samples.history)
            )
        finally:
            browser.driver.quit()
        exports.check_all(samples)
    print("The pages and the exports are in order")


if __name__ == "__main__":
    main()
