"""The review page in Chromium: a click on a 12 MP photo, and a large folder.

python -m benchmarks.review [--photo FILE] [--clicks N] [--photos N] [--preset NAME]
python -m benchmarks.review --screenshot
"""

import argparse
import io
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from PIL import Image, ImageOps
from playwright.sync_api import Browser, Page, expect

import ifisl_fast
from benchmarks.tables import milliseconds, print_table
from ifisl_fast.models.registry import CUTOUT_PRESET
from tests.reviewing import choose, chromium, place_of, serving, settle, settle_and_save

ROOT = Path(__file__).parents[1]
PHOTOS = ROOT / "onnx_models" / "photos"
SCREENSHOT = ROOT / "docs" / "images" / "review.webp"
LARGE = 4000, 3000
CLICKS_A_MEND = 3
HOUR = 3_600_000  # milliseconds

# From the next click or key to the frame after the one that draws its result, by the browser's clock.
_START_TIMER = """() => void (window.timer = new Promise((done) => {
    const work = document.querySelector("#work");
    let start;
    for (const type of ["pointerup", "keydown"])
        addEventListener(type, (event) => (start ??= event.timeStamp), { capture: true, once: true });
    new MutationObserver((_, observer) => {
        if (!start || work.ariaBusy === "true") return;
        observer.disconnect();
        requestAnimationFrame(() => requestAnimationFrame(() => done((performance.now() - start) / 1000)));
    }).observe(work, { attributeFilter: ["aria-busy"] });
}))"""
_SCROLL = """async (steps) => {
    const sheet = document.querySelector("#sheet"), seconds = [];
    for (let step = 1, last = await new Promise(requestAnimationFrame); step <= steps; step++) {
        sheet.scrollTop = (sheet.scrollHeight * step) / steps;
        const now = await new Promise(requestAnimationFrame);
        seconds.push((now - last) / 1000);
        last = now;
    }
    return seconds;
}"""


@contextmanager
def reviewing(browser: Browser, folder: Path, preset: str) -> Iterator[tuple[Page, psutil.Process]]:
    with (
        serving(folder / "photos", "-o", folder / "cutouts", "--preset", preset) as (process, address),
        browser.new_page(viewport={"width": 1440, "height": 780}) as page,
    ):
        page.goto(address)
        expect(page.locator("#name")).not_to_be_empty()
        yield page, psutil.Process(process.pid)


def until_made(page: Page) -> None:
    expect(page.locator("#making")).to_be_hidden(timeout=HOUR)
    settle(page)


def spread(seconds: list[float]) -> list[str]:
    return [milliseconds(statistics.median(seconds)), milliseconds(max(seconds))]


def time_clicks(browser: Browser, folder: Path, photo: Path, count: int, preset: str) -> None:
    """Each mend is three clicks, near the outline, that change the mask there."""
    ImageOps.fit(Image.open(photo).convert("RGB"), LARGE).save(folder / "photos" / "large.jpg", quality=92)
    mask = ifisl_fast.Detector().analyze(folder / "photos" / "large.jpg").mask()[::100, ::100]
    places = np.random.default_rng(0).permutation(np.argwhere(mask != np.roll(mask, 1, axis=1)))
    times: dict[str, list[float]] = {"after a save": [], "during a save": [], "until it is saved": []}
    with reviewing(browser, folder, preset) as (page, _):
        until_made(page)
        for number, (row, column) in enumerate(places[: 2 * count]):
            waits = number < count
            if number and number % CLICKS_A_MEND == 0:
                page.keyboard.press("x")
            if waits or number % CLICKS_A_MEND == 0:
                settle_and_save(page)
            page.wait_for_timeout(2000 if waits else 600)
            page.evaluate(_START_TIMER)
            start, button = time.perf_counter(), "right" if mask[row, column] else "left"
            page.mouse.click(*place_of(page, (100 * column, 100 * row), LARGE), button=button)
            times["after a save" if waits else "during a save"].append(page.evaluate("timer"))
            if waits:
                page.wait_for_function("() => document.querySelector('#saved').textContent === 'Saved'")
                times["until it is saved"].append(time.perf_counter() - start)
    rows = ([name, *spread(seconds)] for name, seconds in times.items())
    print_table(f"A click on 12 MP, {preset}", ["", "median, ms", "worst, ms"], rows)


def megabytes(*processes: psutil.Process) -> int:
    """Without what they share, such as the libraries."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().uss
    return round(total / 1e6)


def time_folder(browser: Browser, folder: Path, count: int, preset: str) -> None:
    sources = sorted(PHOTOS.glob("*.jpg"))
    for number in range(count):
        shutil.copy(sources[number % len(sources)], folder / "photos" / f"{number:05}.jpg")
    rows: list[list[object]] = []

    def record(what: str, seconds: float) -> None:
        browsers = [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]
        tiles = page.locator(".tile").count()
        rows.append([what, milliseconds(seconds), megabytes(server), megabytes(*browsers), tiles])

    start = time.perf_counter()
    with reviewing(browser, folder, preset) as (page, server):
        settle(page)
        record("from the command to a photo", time.perf_counter() - start)
        until_made(page)
        record("to the last cut-out", time.perf_counter() - start)
        start = time.perf_counter()
        page.reload()
        expect(page.locator("#facts")).to_contain_text("\N{MULTIPLICATION SIGN}")
        record("a reload", time.perf_counter() - start)
        steps = []
        for _ in range(min(count - 1, 50)):
            page.wait_for_timeout(800)
            page.evaluate(_START_TIMER)
            page.keyboard.press("ArrowRight")
            steps.append(page.evaluate("timer"))
        record("the next photo, median", statistics.median(steps))
        page.keyboard.press("g")
        record("a frame of scrolling through all, median", statistics.median(page.evaluate(_SCROLL, 300)))
    print_table(f"A folder of {count:,}, {preset}", ["", "ms", "server, MB", "browser, MB", "tiles"], rows)


def take_screenshot(browser: Browser, folder: Path, preset: str) -> None:
    for photo in PHOTOS.glob("*.jpg"):
        shutil.copy(photo, folder / "photos")
    with reviewing(browser, folder, preset) as (page, _):
        page.set_viewport_size({"width": 1280, "height": 680})
        until_made(page)
        for stem in ("headshot", "gamepad"):
            choose(page, stem)
            page.keyboard.press("a")
            settle(page)
        choose(page, "astronaut")
        width, height = size = Image.open(PHOTOS / "astronaut.jpg").size
        page.keyboard.press("r")
        for across, down in ((0.76, 0.86), (0.82, 0.7)):  # the helmet, and its rim
            page.mouse.click(*place_of(page, (across * width, down * height), size))
        page.mouse.move(0, 0)
        settle_and_save(page)
        page.wait_for_timeout(2000)  # for the thumbnails
        Image.open(io.BytesIO(page.screenshot())).save(SCREENSHOT, quality=82, method=6)
    print(SCREENSHOT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("--preset", default=CUTOUT_PRESET, help="default: %(default)s")
    add("--photo", type=Path, default=PHOTOS / "coffee.jpg", help="to click on, brought to 12 MP")
    add("--clicks", type=int, default=9, help="of each kind; 0 for none")
    add("--photos", type=int, default=5000, help="in the large folder, made with `fast`; 0 for none")
    add("--screenshot", action="store_true", help=f"only write {SCREENSHOT.relative_to(ROOT)}")
    options = parser.parse_args()
    with chromium() as browser, tempfile.TemporaryDirectory() as temporary:
        first, second = Path(temporary, "first"), Path(temporary, "second")
        for folder in (first, second):
            (folder / "photos").mkdir(parents=True)
        if options.screenshot:
            return take_screenshot(browser, first, options.preset)
        if options.clicks:
            time_clicks(browser, first, options.photo, options.clicks, options.preset)
        if options.photos:
            time_folder(browser, second, options.photos, "fast")


if __name__ == "__main__":
    main()
