"""`whorl console`, and a real Chromium that uses it as an operator would."""

import base64
import contextlib
import http.client
import json
import os
import shutil
from urllib.parse import urlsplit

from harness import BUILD, wait_until
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

SCREENSHOTS = BUILD / "tests" / "e2e" / "console"
DIGITS = ("thumb", "index", "middle", "ring", "little")
POSITIONS = [f"{hand}-{digit}" for hand in ("right", "left") for digit in DIGITS]


def slot(position):
    return f".slot[aria-label='{position.replace('-', ' ').capitalize()}']"


class Console:
    """A running `whorl console`."""

    def __init__(self, whorl, *flags):
        self.process = whorl.start("console", "--json", *flags)
        self.read_link()
        self.port = urlsplit(self.link).port
        self.origin = f"http://127.0.0.1:{self.port}"

    def read_link(self):
        """Takes the link that is printed at the start, and whenever the last has been used."""
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.link = json.loads(line)["link"]
        self.ticket = self.link.partition("#ticket=")[2]

    def request(self, method, path, body=None, **headers):
        """A header of None is left out."""
        headers = {"Origin": self.origin, "Content-Type": "application/json"} | headers
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, body, {k: v for k, v in headers.items() if v})
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    def post(self, path, secret, body="", **headers):
        return self.request("POST", path, body, **{"Whorl-Secret": secret}, **headers)

    def redeem(self):
        response = self.post("/redeem", self.ticket)
        assert response.status == 200, response.text
        self.read_link()
        return response.text

    def close(self):
        self.process.terminate()
        self.process.communicate()


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync no-proxy-server hide-scrollbars"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    """Finds things by what they say where it can. Each action waits until the page is at rest."""

    def __init__(self, driver):
        self.driver = driver
        driver.set_script_timeout(120)
        self.emulate()

    def emulate(self, width=1280, scheme="light"):
        metrics = {"width": width, "height": 860, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def rest(self):
        self.run("""return (async () => {
            const has = (selector) => document.querySelector(selector);
            while (!has("h1") || has("[aria-busy=true], [inert]")) {
                await new Promise((resolve) => setTimeout(resolve, 20));
            }
        })()""")

    def visit(self, link):
        self.driver.get("about:blank")
        self.driver.get(link)
        self.rest()

    def go(self, tab):
        self.driver.find_element(By.LINK_TEXT, tab).click()
        wait_until(lambda: self.driver.title.startswith(tab), tab)
        self.rest()

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        (element,) = self.all(selector)
        return element

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)"
        return self.run(script, selector)

    def text(self, selector="body"):
        return "\n".join(self.texts(selector))

    def buttons(self, label):
        return self.driver.find_elements(By.XPATH, f"//button[.='{label}']")

    def press(self, label):
        self.buttons(label)[-1].click()
        self.rest()

    def control(self, label):
        path = f"//label[starts-with(., '{label}')]//*[self::input or self::select]"
        return self.driver.find_element(By.XPATH, path)

    def fill(self, label, text):
        control = self.control(label)
        if control.tag_name == "select":
            Select(control).select_by_visible_text(text)
        else:
            control.clear()
            control.send_keys(text)
        self.rest()

    def keys(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()
        self.rest()

    def add_attribute(self, name, value):
        self.press("Add an attribute")
        self.keys(name, webdriver.Keys.TAB, value)

    def focus(self):
        return self.driver.switch_to.active_element

    def choose(self, *paths):
        """As if they were picked in the file chooser."""
        self.one("[data-key=add]").send_keys("\n".join(map(str, paths)))
        self.rest()

    def drop(self, selector, *paths):
        """Drags files from outside the browser."""
        centre = """arguments[0].scrollIntoView({block: "center"});
            const box = arguments[0].getBoundingClientRect();
            return {x: box.x + box.width / 2, y: box.y + box.height / 2}"""
        event = self.run(centre, self.one(selector))
        event["data"] = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        before = self.text()
        for kind in ("dragEnter", "dragOver", "drop"):
            self.driver.execute_cdp_cmd("Input.dispatchDragEvent", event | {"type": kind})
        wait_until(lambda: self.text() != before, "the drop to show")
        self.rest()

    def screenshot(self, name):
        """Saves the page for a person to look at, and checks that nothing sticks out."""
        script = """scrollTo(0, 0);
            const root = document.documentElement;
            return [root.scrollWidth, root.clientWidth, root.scrollHeight]"""
        full_width, width, height = self.run(script)
        assert full_width <= width, f"{name} scrolls sideways"
        clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
        request = {"clip": clip, "captureBeyondViewport": True}
        png = self.driver.execute_cdp_cmd("Page.captureScreenshot", request)["data"]
        SCREENSHOTS.mkdir(exist_ok=True)
        (SCREENSHOTS / f"{name}.png").write_bytes(base64.b64decode(png))

    def faults(self):
        """Exceptions and breaches of the content security policy since the last call."""
        return [e["message"] for e in self.driver.get_log("browser") if e["source"] != "network"]
