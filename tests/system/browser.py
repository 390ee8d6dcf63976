"""Drives stint's HTML pages in Chromium, with the network off."""

import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--force-prefers-reduced-motion",
    "--window-size=1400,900",
]


class Browser:
    """Selectors apply to the view that is shown."""

    def __init__(self):
        options = webdriver.ChromeOptions()
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )
        self.driver.set_network_conditions(offline=True, latency=0, throughput=0)

    def open(self, path, view=None):
        self.driver.get("about:blank")
        self.faults()
        self.driver.get(path.as_uri())
        if view:
            self.show(view)
        return self

    def tabs(self):
        return [tab.text for tab in self.driver.find_elements(By.CSS_SELECTOR, "nav a")]

    def current_tab(self):
        return self.driver.find_element(By.CSS_SELECTOR, "nav [aria-current=page]").text

    def show(self, view):
        self.driver.find_element(By.LINK_TEXT, view).click()
        self.wait(lambda: self.current_tab() == view)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, f"main:not([hidden]) {selector}")

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.driver.execute_script(script, f"main:not([hidden]) {selector}")

    def text(self, selector=""):
        return " ".join(self.texts(selector))

    def named(self, selector, text):
        return self.all(selector)[self.texts(selector).index(text)]

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def use_theme(self, theme):
        feature = {"name": "prefers-color-scheme", "value": theme}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})

    def wait(self, condition):
        return WebDriverWait(self.driver, 60, 0.02).until(lambda _: condition())

    def wait_for(self, selector, text):
        self.wait(lambda: text in self.text(selector))

    def faults(self):
        """Script errors, and requests for anything but the page, since the last call."""
        events = [
            json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")
        ]
        requests = [
            event["params"]["request"]["url"]
            for event in events
            if event["method"] == "Network.requestWillBeSent"
            and event["params"].get("type") != "Document"
        ]
        errors = [entry["message"] for entry in self.driver.get_log("browser")]
        return errors + [url for url in requests if not url.startswith("data:")]
