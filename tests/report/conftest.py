"""Real browsers, which open only files that these tests wrote."""

import json
import os
import shutil
import time
from urllib.parse import urlencode

import pytest

QUIET_CHROMIUM = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Tab:
    """What the tests do in either browser. `run` gives the value of a JavaScript expression, awaited."""

    def open(self, path, **view):
        self.load("about:blank")
        self.load(path.as_uri() + ("#" + urlencode(view) if view else ""))
        self.until("document.body.matches('.ready')")
        return self

    def until(self, condition):
        """Tries are counted, and not seconds, which a busy machine would use up."""
        for _ in range(600):
            if condition() if callable(condition) else self.run(condition):
                return
            time.sleep(0.05)
        pytest.fail(f"Never true: {condition}")

    def texts(self, selector):
        return self.run(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((node) => node.textContent)"
        )

    def show(self, **view):
        self.run(
            f"new Promise((done) => {{ addEventListener('hashchange', () => done(0), {{ once: true }});"
            f"location.hash = {json.dumps(urlencode(view))}; }})"
        )
        return self.texts(".count")[0]


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page, self.load, self.run, self.press = page, page.goto, page.evaluate, page.keyboard.press
        self.back, self.reload = page.go_back, page.reload

    def click(self, selector):
        self.page.locator(selector).first.click()

    def type(self, selector, text):
        self.page.fill(selector, text)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()

    def download(self, selector):
        with self.page.expect_download() as download:
            self.click(selector)
        return download.value.path().read_bytes()


class FirefoxTab(Tab):
    """Playwright drives only its own build of Firefox, so this goes through Mozilla's driver."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.load, self.back, self.reload = driver.navigate, driver.go_back, driver.refresh

    def run(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def click(self, selector):
        element = self.driver.find_element("css selector", selector)
        self.driver.execute_script("arguments[0].scrollIntoView({ block: 'center' })", [element])
        element.click()

    def type(self, selector, text):
        box = self.driver.find_element("css selector", selector)
        box.clear()
        box.send_keys(text)

    def press(self, key):
        code = {"Enter": "\ue006", "Escape": "\ue00c", "PageDown": "\ue00f"}[key]
        self.driver.actions.sequence("key", "keyboard").key_down(code).key_up(code).perform()

    def drag(self, start, end):
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(*start).pointer_down().pointer_move(*end, duration=50).pointer_up().perform()

    def download(self, selector):
        self.click(selector)
        self.until(
            lambda: [(f.suffix, f.stat().st_size > 0) for f in self.downloads.iterdir()] == [(".csv", True)]
        )
        (path,) = self.downloads.iterdir()
        content = path.read_bytes()
        path.unlink()
        return content


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET_CHROMIUM.split())


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    marionette = pytest.importorskip("marionette_driver.marionette")
    if (path := shutil.which("firefox-esr")) is None:
        pytest.skip("firefox-esr is not on PATH")
    folder, downloads = tmp_path_factory.mktemp("firefox"), tmp_path_factory.mktemp("downloads")
    saving = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    driver = marionette.Marionette(
        bin=os.path.realpath(path), port=0, headless=True, workspace=str(folder), prefs=QUIET_FIREFOX | saving
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1200, height=900)
        yield FirefoxTab(driver, downloads)
    finally:
        driver.cleanup()


@pytest.fixture
def new_tab(chromium):
    """Makes tabs of Chromium. The test fails if a page logs anything, or asks for anything but itself."""
    pages, complaints = [], []

    def new_tab(width=1200, **options):
        pages.append(page := chromium.new_page(viewport={"width": width, "height": 800}, **options))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda asked: asked.is_navigation_request() or complaints.append(asked.url))
        return ChromiumTab(page)

    yield new_tab
    for page in pages:
        page.close()
    assert complaints == []


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    return (
        request.getfixturevalue("firefox")
        if request.param == "firefox"
        else request.getfixturevalue("new_tab")()
    )
