"""check.py BRAGGBENCH REPORT.html [FOLDER]: the body of ci/check-page."""

import sys
import tempfile
from pathlib import Path

import exports
import firefox
import frames
import pages
from browser import Browser
from samples import Samples


def check_in_firefox(samples: Samples, stills: frames.Frames, scratch: Path) -> None:
    page = samples.failures / "report.html"
    pages.check_panes_are_drawn(firefox.screenshot(page, scratch / "shot"))
    driver = firefox.Firefox(scratch / "firefox")
    try:
        with stills.view() as viewer:
            frames.check_overlays("Firefox", driver, viewer.url, stills)
    finally:
        driver.quit()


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
            stills = frames.Frames(program, Path(scratch) / "frames")
            with stills.view() as viewer:
                browser.open_url("about:blank")
                frames.check_overlays("Chromium", browser.driver, viewer.url, stills)
                frames.check_controls(browser, stills)
                browser.expect_quiet_and_only_from(viewer.url)
            frames.check_monitor(browser, stills)
        finally:
            browser.driver.quit()
        check_in_firefox(samples, stills, Path(scratch))
        exports.check_all(samples)
    print("The pages and the exports are in order")


if __name__ == "__main__":
    main()
