"""What a reader must see on each page, and be able to do there."""

import re
from pathlib import Path

import numpy as np
from browser import Browser
from PIL import Image
from samples import AWKWARD, HISTORY_RUNS, STEP_AT_RUN
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.wait import WebDriverWait

SHOWN = ".picture:not([hidden])"

# How many dots of each pane have the colour of an ink.
COUNT_INK = """
const [article, ink] = arguments;
const colour = getComputedStyle(article.querySelector(ink)).color.match(/\\d+/g).map(Number);
return [...article.querySelectorAll("canvas")].map((canvas) => {
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const rgba = copy.getImageData(0, 0, canvas.width, canvas.height).data;
  return rgba.filter((_, n) => n % 4 === 0 && colour.every((part, k) => rgba[n + k] === part)).length;
});
"""


def check_panes_are_drawn(screenshot: Path) -> None:
    """Blank panes would fill their rows with the colour that lies behind a picture."""
    with Image.open(screenshot) as image:
        dots = np.asarray(image.convert("RGB"))
    is_empty = (dots == [0x39, 0x42, 0x4C]).all(axis=2)
    rows = np.flatnonzero(is_empty.sum(axis=1) > 15)
    assert 300 < len(rows) and is_empty[rows].mean() < 0.75, (
        len(rows),
        is_empty[rows].mean(),
    )


def check_passing_run(browser: Browser, page: Path) -> None:
    browser.open(page)
    assert browser.find("section").get_attribute("id") == "verdicts"
    stated = int(browser.find(".summary.pass").text.split()[0])
    assert stated == len(browser.find_all(".matrix td.pass")) > 0
    assert stated == len(browser.find_all(".times .bar"))
    browser.photograph("verdicts")
    look_at_each_picture(browser, "pass")
    browser.find("#filter").send_keys("one-pixel")
    rows = [row.text for row in browser.find_all(".matrix .named:not([hidden])")]
    assert rows and all("one-pixel" in row for row in rows), rows
    browser.expect_quiet_and_offline()


def check_failures(browser: Browser, page: Path) -> None:
    browser.open(page)
    assert AWKWARD in browser.find(".run .context").text
    assert (
        len(browser.find_all(".matrix td.fail"))
        == len(browser.find_all(".failure"))
        > 0
    )
    browser.photograph("failures")
    browser.scroll_to("#times")
    browser.photograph("times")
    look_at_each_picture(browser, "failure")

    browser.scroll_to("#verdicts")
    browser.find(".matrix td.fail a").click()
    title = browser.find(".failure:target strong").text
    browser.find(".failure:target [data-picture]").click()
    assert browser.find(f"{SHOWN} h3").text == f"fail {title}"
    assert title.startswith("panels on "), title
    check_difference(browser)
    check_zoom_and_pan(browser)
    browser.expect_quiet_and_offline()


def check_history(browser: Browser, page: Path) -> None:
    assert page.stat().st_size < 100_000
    browser.open(page)
    assert len(browser.find_all("script")) == 1
    assert (
        browser.find(".failure p").text == browser.find(".failure pre").text == AWKWARD
    )
    charts = {chart.text for chart in browser.find_all(".chart")}
    step = next(text for text in charts if f"{AWKWARD} on {AWKWARD}:tuned" in text)
    assert (
        f"c{STEP_AT_RUN - 1}..c{STEP_AT_RUN}" in step and f"{HISTORY_RUNS} runs" in step
    ), step
    assert len(browser.find_all(".chart .change")) == 1
    browser.scroll_to("#history")
    browser.photograph("history")
    browser.expect_quiet_and_offline()


def panes(browser: Browser) -> list[str]:
    script = "return arguments[0].map((canvas) => canvas.toDataURL())"
    return list(
        browser.driver.execute_script(script, browser.find_all(f"{SHOWN} canvas"))
    )


def zoom(browser: Browser) -> float:
    return float(re.findall(r"[\d.]+", browser.find(f"{SHOWN} .zoom").text)[0])


def look_at_each_picture(browser: Browser, name: str) -> None:
    tabs = browser.find_all(".tabs button")
    assert tabs
    browser.scroll_to("#images")
    for number, tab in enumerate(tabs):
        tab.click()
        WebDriverWait(browser.driver, 60).until(
            lambda _: browser.find(f"{SHOWN} .zoom").text
        )
        assert browser.find(f"{SHOWN} h3").text.endswith(tab.text)
        browser.photograph(f"{name}-{number}")
        browser.find(f"{SHOWN} [data-action=focus]").click()
        browser.photograph(f"{name}-{number}-close")
        browser.find(f"{SHOWN} [data-action=whole]").click()


def check_difference(browser: Browser) -> None:
    """The wrong pixels are drawn, in the third pane only, until their box is unticked."""
    ink = ".ink-millionfold"
    reference, port, difference = browser.driver.execute_script(
        COUNT_INK, browser.find(SHOWN), ink
    )
    assert reference == port == 0 < difference
    browser.find(f"{SHOWN} {ink}").click()
    assert browser.driver.execute_script(COUNT_INK, browser.find(SHOWN), ink) == [
        0,
        0,
        0,
    ]
    browser.find(f"{SHOWN} {ink}").click()


def check_zoom_and_pan(browser: Browser) -> None:
    """All panes move as one, and the pixel under the pointer stays under it."""
    canvas = browser.find_all(f"{SHOWN} canvas")[1]

    def pixel_at(x: int, y: int) -> str:
        ActionChains(browser.driver).move_to_element_with_offset(canvas, x, y).perform()
        return str(browser.find(f"{SHOWN} .place").text)

    whole, whole_zoom = panes(browser), zoom(browser)
    x, y = -100, -140
    pixel = pixel_at(x, y)
    assert pixel.endswith("of panel 0"), pixel

    origin = ScrollOrigin.from_element(canvas, x, y)
    ActionChains(browser.driver).scroll_from_origin(origin, 0, -400).perform()
    WebDriverWait(browser.driver, 60).until(lambda _: zoom(browser) > 3 * whole_zoom)
    zoomed = panes(browser)
    assert all(before != after for before, after in zip(whole, zoomed))
    assert pixel_at(x + 90, y + 70) != pixel == pixel_at(x, y)

    ActionChains(browser.driver).click_and_hold().move_by_offset(
        90, 70
    ).release().perform()
    assert all(before != after for before, after in zip(zoomed, panes(browser)))
    assert pixel_at(x, y) != pixel == pixel_at(x + 90, y + 70)
    browser.photograph("zoomed")

    browser.find(f"{SHOWN} [data-action=whole]").click()
    assert panes(browser) == whole
