"""Headless Chromium, with no network."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextmanager
def offline_page():
    """A browser page, and the list that collects its script errors and failed or outside requests."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--allow-file-access-from-files"]
        )
        page, faults = browser.new_page(), []
        page.route("http*://**", lambda route: route.abort())
        page.on("pageerror", lambda error: faults.append(f"script error: {error.message}"))
        page.on("requestfailed", lambda request: faults.append(f"failed request: {request.url}"))
        yield page, faults
        browser.close()


def drawn(page):
    """Wait until a report has drawn all that was asked of it."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 30)))")
    page.wait_for_selector("body[aria-busy=false]", timeout=120_000)
