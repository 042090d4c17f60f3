"""Headless Chromium, which notes every console message and every request."""

import json
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement


class Browser:
    def __init__(self, profile: Path, screenshots: Path | None) -> None:
        options = webdriver.ChromeOptions()
        for flag in ["headless", "no-sandbox", "disable-gpu", "disable-dev-shm-usage"]:
            options.add_argument(f"--{flag}")
        options.add_argument("--window-size=1400,1000")
        options.add_argument(f"--user-data-dir={profile}")
        options.add_argument("--disable-background-networking")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        options.set_capability(
            "goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"}
        )
        options.ignore_local_proxy_environment_variables()
        service = Service(shutil.which("chromedriver") or "chromedriver")
        self.driver = webdriver.Chrome(service=service, options=options)
        self.screenshots = screenshots
        self.address = ""

    def open(self, page: Path) -> None:
        self.open_url(page.as_uri())

    def open_url(self, address: str) -> None:
        self.driver.get("about:blank")
        for log in ["browser", "performance"]:
            self.driver.get_log(log)  # reading empties it
        self.address = address
        self.driver.get(self.address)

    def find(self, selector: str) -> WebElement:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector: str) -> list[WebElement]:
        return list(self.driver.find_elements(By.CSS_SELECTOR, selector))

    def scroll_to(self, selector: str) -> None:
        self.driver.execute_script("arguments[0].scrollIntoView()", self.find(selector))

    def photograph(self, name: str) -> None:
        if self.screenshots:
            self.screenshots.mkdir(parents=True, exist_ok=True)
            self.driver.save_screenshot(str(self.screenshots / f"{name}.png"))

    def expect_quiet_and_offline(self) -> None:
        """Since the page was opened, it has logged nothing and asked only for itself."""
        assert self._requests_if_quiet() == {self.address}

    def expect_quiet_and_only_from(self, server: str) -> None:
        assert all(url.startswith(server) for url in self._requests_if_quiet())

    def _requests_if_quiet(self) -> set[str]:
        messages = self.driver.get_log("browser")
        assert not messages, messages
        events = [
            json.loads(entry["message"])["message"]
            for entry in self.driver.get_log("performance")
        ]
        sent = [
            event["params"]
            for event in events
            if event["method"] == "Network.requestWillBeSent"
        ]
        addresses = {request["request"]["url"] for request in sent}
        return {url for url in addresses if not url.startswith("data:")}
