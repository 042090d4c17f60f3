"""The viewer of frames, and the page of the service."""

import math
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from browser import Browser
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests" / "python"))
Service = import_module("serving").Service

CASE = """
format_version = 1
gauss_floor = 1e-16
spot_scale = 30
flags = '''
-cell 79 79 38 90 90 90 -Na 25 -Nb 25 -Nc 50 -gauss_xtal -mosaic 0.1 -mosaic_domains 5 -lambda 1
-nointerpolate -flux 1e12 -exposure 1 -beamsize 0.003 -detpixels 2500 -pixel 0.172 -distance 350
-oversample 1
'''
[structure_factors]
seed = 1
[[background]]
material = "water"
thickness_mm = 0.001
"""
IS_IDLE = 'return document.querySelector(".picture")?.ariaBusy === "false"'

# The middle of the dots of the canvas that have a colour, and their number.
MIDDLE_OF = """
const canvas = document.querySelector("canvas");
const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
copy.drawImage(canvas, 0, 0);
const rgba = copy.getImageData(0, 0, canvas.width, canvas.height).data;
let [x, y, count] = [0, 0, 0];
for (let n = 0; n < rgba.length / 4; ++n) {
  if (rgba[4 * n + 3] < 255 || arguments[0].some((part, k) => Math.abs(rgba[4 * n + k] - part) > 1)) continue;
  [x, y, count] = [x + n % canvas.width + 0.5, y + Math.floor(n / canvas.width) + 0.5, count + 1];
}
return [x / count || 0, y / count || 0, count];
"""
SHOW_ONLY = """
for (const box of document.querySelectorAll(".legend input")) {
  if (box.checked !== arguments[0].includes(box.id)) box.click();
}
"""
BLACK, SPOT, LATTICE, TABLE = [0, 0, 0], [0, 158, 115], [213, 94, 0], [0, 114, 178]


def wait_for(driver: Any, script: str) -> None:
    for _ in range(3000):
        if driver.execute_script(script):
            return
        time.sleep(0.01)
    raise AssertionError(script)


class Frames:
    """Two indexed stills of 6 megapixels, and a table with the brightest pixel of a spot."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder
        folder.mkdir()
        (folder / "a.toml").write_text(CASE)
        for line in [
            "campaign --case a.toml --images 2 --out stills --port openmp",
            "index stills/master.h5 --cell 79,79,38,90,90,90 --out a.expt",
        ]:
            subprocess.run(
                [program, *line.split()], cwd=folder, check=True, capture_output=True
            )
        with Service("view", folder / "a.expt", program=program) as viewer:
            spots = viewer.get("/api/view/spots", frame=1)["spots"]
            rows = zip(spots["counts"], spots["d"], spots["x"], spots["y"])
            self.centroid = max(row for row in rows if row[1] < 10)[2:]
            near = [
                (int(self.centroid[0]) + n % 3 - 1, int(self.centroid[1]) + n // 3 - 1)
                for n in range(9)
            ]
            self.counts, self.x, self.y = max(
                (
                    viewer.get("/api/view/pixel", frame=1, panel=0, x=x, y=y)["counts"],
                    x,
                    y,
                )
                for x, y in near
            )
        (folder / "mine.csv").write_text(f"x,y\n{self.x + 0.5},{self.y + 0.5}\n")

    def view(self) -> Any:
        return Service(
            "view",
            self.folder / "a.expt",
            self.folder / "mine.csv",
            program=self.program,
        )


def check_overlays(name: str, driver: Any, url: str, frames: Frames) -> None:
    """It leaves the brightest pixel in the middle, at the highest zoom."""
    driver.get("about:blank")
    driver.get(url)
    wait_for(
        driver, "return viewer.pixels?.tiles.size > 0 && viewer.pixels.fetches === 0"
    )
    seconds = driver.execute_script("return performance.now()") / 1000
    print(f"In {name}, a frame of 6 megapixels appears after {seconds:.2f} s")
    wait_for(driver, IS_IDLE)
    assert driver.execute_script(MIDDLE_OF, BLACK)[2] > 20
    driver.execute_script(
        """
        const [x, y, counts] = arguments;
        const place = viewer.panels[0].matrix.transformPoint({ x: x + 0.8, y: y + 0.3 });
        viewer.show({ x: place.x, y: place.y, span: 1 });
        viewer.zoom(1000);
        Object.assign(viewer.contrast, { step: "any", value: Math.log10(counts) });
        """,
        frames.x, frames.y, frames.counts,
    )  # fmt: skip

    def middle_of(ink: list[int], *shown: str) -> tuple[float, float]:
        driver.execute_script(SHOW_ONLY + "viewer.repaint()", shown)
        wait_for(driver, IS_IDLE)
        x, y, count = driver.execute_script(MIDDLE_OF, ink)
        assert count > 100, (ink, shown)
        return x / 200, y / 200

    assert (
        driver.execute_script('return document.querySelector(".zoom").value')
        == "zoom 200\u00d7"
    )
    pixel = middle_of(BLACK)
    assert driver.execute_script(MIDDLE_OF, TABLE)[2] == 0
    assert math.dist(middle_of(TABLE, "table-0"), pixel) < 0.02
    centroid = (
        pixel[0] + frames.centroid[0] - frames.x - 0.5,
        pixel[1] + frames.centroid[1] - frames.y - 0.5,
    )
    assert math.dist(middle_of(SPOT, "spots"), centroid) < 0.02
    assert math.dist(middle_of(LATTICE, "lattice-0"), centroid) < 0.5


def check_controls(browser: Browser, frames: Frames) -> None:
    driver, canvas = browser.driver, browser.find("canvas")
    ActionChains(driver).move_to_element(canvas).perform()
    wait_for(driver, 'return document.querySelector(".value").value')
    assert browser.find(".place").text == f"pixel ({frames.x}, {frames.y})"
    counts, _, index = browser.find(".value").text.split(", ")
    assert counts == f"{frames.counts:.0f} counts"
    assert all(
        abs(float(part) - round(float(part))) < 0.2 for part in index.split()[1:]
    )
    ActionChains(driver).drag_and_drop_by_offset(canvas, -200, 0).move_to_element(
        canvas
    ).perform()
    wait_for(
        driver,
        f'return document.querySelector(".place").value === "pixel ({frames.x + 1}, {frames.y})"',
    )
    ActionChains(driver).scroll_from_origin(
        ScrollOrigin.from_element(canvas), 0, 200
    ).perform()
    wait_for(
        driver, 'return document.querySelector(".zoom").value === "zoom 100\u00d7"'
    )

    driver.execute_script(SHOW_ONLY, ["signal", "background"])
    wait_for(driver, IS_IDLE)
    assert driver.execute_script(
        "return [...viewer.uses.tiles.values()].some(({ values }) => values.includes(2) && values.includes(1))"
    )
    browser.find('[data-steps="1"]').click()
    wait_for(
        driver,
        'return document.querySelector(".marks").textContent.includes("lattice 1")',
    )
    wait_for(driver, IS_IDLE)
    assert not browser.find(".failure").text


def check_monitor(browser: Browser, frames: Frames) -> None:
    driver = browser.driver
    with Service("serve", "--root", frames.folder, program=frames.program) as service:
        browser.open_url(service.url)
        last = [
            service.frames(file="stills/master.h5", first=n, last=n) for n in (1, 2)
        ][1][0]
        wait_for(
            driver,
            'return document.querySelector("output").value.startsWith("2 frames")',
        )
        ActionChains(driver).move_to_element_with_offset(
            browser.find("canvas"), 300, 0
        ).click().perform()
        browser.expect_quiet_and_only_from(service.url)
        driver.switch_to.window(driver.window_handles[-1])
        wait_for(driver, 'return document.querySelector(".score")?.value')
        assert browser.find("#frame").get_attribute("value") == "2"
        assert browser.find(".score").text.startswith(f"{last['n_spots_total']} spots")
