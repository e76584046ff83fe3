"""`ifisl-fast review` in a process of its own, and its page in Chromium."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
PATIENCE = 60_000  # milliseconds

expect.set_options(timeout=PATIENCE)


@contextmanager
def serving(*arguments):
    """The process, and the address that it printed."""
    command = [sys.executable, "-m", "ifisl_fast", "review", "--no-browser", "-q", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), "the command did not start"
            yield process, address
        finally:
            process.terminate()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


def settle(page):
    """Wait until the page has done all that it was asked, and has drawn it."""
    expect(page.locator("#work")).to_have_attribute("aria-busy", "false")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def settle_and_save(page):
    settle(page)
    expect(page.locator("#saved")).to_have_text("Saved")


def choose(page, stem):
    page.locator(".tile").filter(has=page.get_by_text(stem, exact=True)).click()
    settle(page)


def place_of(page, point, size, pane="#photo"):
    """Where in the window a pixel of a photo of this size is, while the whole photo is shown."""
    box = page.locator(pane).bounding_box()
    scale = min((box["width"] - 28) / size[0], (box["height"] - 28) / size[1])
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return [
        middle + (value + 0.5 - side / 2) * scale
        for middle, value, side in zip(centre, point, size, strict=True)
    ]
