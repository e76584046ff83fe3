"""The review page, in Chromium. The tests share one run, and each has its own photo."""

import http.server
import json
import shutil
import threading
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from ifisl_fast.batch.journal import Journal, Marks
from ifisl_fast.cli import main
from ifisl_fast.detection.hints import Hints
from tests.reviewing import CHROMIUM, choose, chromium, place_of, serving, settle, settle_and_save
from tests.scenes import RED, YELLOW, with_balls

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium")

SIZE = 300, 200
LEFT, RIGHT, GRASS = (80, 100), (220, 100), (150, 20)
MARKUP = "<img src=x onerror=alert(1)>&amp;"
NAMES = "clicked", "boxed", "typed", "shared", "unsaved", "private", "swapped", MARKUP


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    (folder / "in").mkdir()
    photo = Image.fromarray(with_balls((*LEFT, 45, RED), (*RIGHT, 45, YELLOW), width=300, height=200)[0])
    for name in NAMES:
        photo.save(folder / "in" / f"{name}.jpg", quality=95, comment=name)
    exif = Image.Exif()
    exif[0x0112] = 6  # turned a quarter
    photo.resize((1800, 1200)).rotate(90, expand=True).save(folder / "in/large.jpg", exif=exif)
    shutil.copy(Path(__file__).parents[1] / "onnx_models/photos/rocket.jpg", folder / "in")
    (folder / "in/broken.jpg").write_text("not a photo")
    return folder


@pytest.fixture(scope="module")
def address(folder):
    with serving(folder / "in", "-o", folder / "out", "--preset", "fast") as (_, address):
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, address):
    """It must throw nothing, open no dialog, and ask no other host for anything."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 900}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
    page.goto(address)
    expect(page.locator("#name")).not_to_be_empty()
    expect(page.locator("#making")).to_be_hidden()
    yield page
    page.close()
    assert not faults


def marks_of(folder, name):
    journal = Journal(folder / "out")
    journal.read()
    by_source = {source: marks for each in journal.marks.values() for source, marks in each.items()}
    return by_source.get(f"../in/{name}.jpg", Marks())


def alpha_at(folder, name, point):
    return Image.open(folder / "out" / f"{name}.png").getpixel(point)[3]


def colour_at(page, point, size=SIZE, pane="#cutout"):
    script = """(canvas, [x, y]) => {
        const { left, top } = canvas.getBoundingClientRect();
        return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data.slice(0, 3)];
    }"""
    return page.locator(pane).evaluate(script, place_of(page, point, size, pane))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def cutout(folder, name, *arguments):
    assert main(["cutout", f"{folder}/in/{name}.jpg", "--preset", "fast", "-q", *map(str, arguments)]) == 0


def test_the_doubtful_come_first_and_a_failure_says_why(page):
    assert page.locator(".tile bdi").count() == len(NAMES) + 3
    expect(page.locator("#name")).to_have_text("rocket.jpg")
    expect(page.locator("#verdict")).to_have_text("Doubtful")
    expect(page.locator("#place")).to_have_text("2 / 11")
    press(page, "ArrowLeft")
    expect(page.locator("#unreadable")).to_contain_text("not a JPEG")
    expect(page.locator("#accept")).to_be_disabled()
    press(page, "f")
    assert sorted(page.locator(".tile bdi").all_text_contents()) == ["broken", "rocket"]


def test_a_click_is_shown_and_saved_as_cutout_would_and_can_be_undone(page, folder, tmp_path):
    output = folder / "out/clicked.png"
    first = output.read_bytes()
    choose(page, "clicked")
    page.get_by_role("button", name="Black").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    assert colour_at(page, RIGHT) == pytest.approx(YELLOW, abs=12)
    page.mouse.click(*place_of(page, RIGHT, SIZE, "#cutout"))
    page.mouse.click(*place_of(page, LEFT, SIZE), button="right")
    page.mouse.move(0, 0)
    settle_and_save(page)
    assert colour_at(page, RIGHT) == [0, 0, 0]
    assert colour_at(page, LEFT) == pytest.approx(RED, abs=12)
    assert marks_of(folder, "clicked").hints == Hints(keep=(LEFT,), remove=(RIGHT,))
    cutout(folder, "clicked", "-o", f"{tmp_path}/", "--keep", "80,100", "--remove", "220,100")
    assert output.read_bytes() == (tmp_path / "clicked.png").read_bytes() != first

    press(page, "Control+z", "Control+z")
    settle_and_save(page)
    assert (output.read_bytes(), marks_of(folder, "clicked")) == (first, Marks())
    press(page, "Control+Shift+z")
    assert marks_of(folder, "clicked").hints == Hints(remove=(RIGHT,))
    page.reload()
    expect(page.locator("#facts")).to_contain_text("1 hint")
    press(page, "u")
    assert marks_of(folder, "clicked") == Marks()


def test_a_box_is_drawn_in_a_narrow_window(page, folder):
    page.set_viewport_size({"width": 340, "height": 640})
    page.get_by_role("button", name="Contact sheet").click()
    choose(page, "boxed")
    for button in page.locator("main button").all():
        expect(button).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Box").click()
    page.mouse.move(*place_of(page, (139, 159), SIZE))
    page.mouse.down()
    page.mouse.move(1, place_of(page, (0, 40), SIZE)[1], steps=3)  # past the photo's edge
    page.mouse.up()
    settle_and_save(page)
    assert marks_of(folder, "boxed").hints.box == pytest.approx((0, 40, 140, 120), abs=1)
    assert (alpha_at(folder, "boxed", LEFT), alpha_at(folder, "boxed", RIGHT)) == (255, 0)


def test_the_keyboard_alone_mends_and_accepts(page, folder):
    press(page, "g", "Home")
    place = page.locator(".tile", has_text="typed").bounding_box()
    before = [tile.bounding_box() for tile in page.locator(".tile").all()]
    steps = sum((box["y"], box["x"]) < (place["y"], place["x"]) for box in before)
    press(page, *["ArrowRight"] * steps, "Enter", "c")
    expect(page.locator("#name")).to_have_text("typed.jpg")
    assert colour_at(page, GRASS) == [255, 255, 255]
    press(page, "r", *["Shift+ArrowRight"] * 7, "Space")
    [point] = marks_of(folder, "typed").hints.remove
    assert point == pytest.approx(RIGHT, abs=30)
    press(page, "Delete")
    assert marks_of(folder, "typed") == Marks()
    press(page, "b", "Space", *["Shift+ArrowLeft", "Shift+ArrowDown"] * 3, "Escape")
    assert marks_of(folder, "typed") == Marks()
    press(page, "k", "Space", *["Shift+ArrowLeft"] * 7, "Space", "a")
    expect(page.locator("#name")).not_to_have_text("typed.jpg")
    marks = marks_of(folder, "typed")
    assert (len(marks.hints.keep), marks.accepted) == (1, True)
    press(page, "f", "f")
    assert page.locator(".tile bdi").all_text_contents() == ["typed"]
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Undo")


def test_a_large_photo_is_judged_and_clicked_in_its_own_upright_pixels(page, folder):
    size, point = (1800, 1200), (1320, 600)
    choose(page, "large")
    expect(page.locator("#facts")).to_contain_text("1800 \N{MULTIPLICATION SIGN} 1200")
    x, y = place_of(page, point, size)
    page.mouse.move(x, y)
    with page.expect_response("**/photo?full=true"):
        press(page, "r", "z")
    expect(page.locator("#zoom")).to_have_text("100%")
    page.mouse.down()
    page.mouse.move(x - 50, y - 30, steps=2)
    page.mouse.up()
    assert marks_of(folder, "large") == Marks()
    with page.expect_response(
        lambda got: got.url.endswith("/cutout") and marks_of(folder, "large").hints
    ) as full:
        page.mouse.click(x, y)
    [clicked] = marks_of(folder, "large").hints.remove
    assert clicked == pytest.approx((point[0] + 50, point[1] + 30), abs=4)
    assert full.value.ok
    settle_and_save(page)
    assert (alpha_at(folder, "large", (480, 600)), alpha_at(folder, "large", point)) == (255, 0)
    page.mouse.wheel(0, 2000)
    expect(page.locator("#zoom")).to_have_text("Fit")


def test_cutout_and_the_page_keep_each_others_hints(page, folder):
    choose(page, "shared")
    cutout(folder, "shared", "-o", folder / "out", "--keep", "80,100")
    page.mouse.click(*place_of(page, RIGHT, SIZE), button="right")
    settle_and_save(page)
    assert marks_of(folder, "shared").hints == Hints(keep=(LEFT,), remove=(RIGHT,))
    cutout(folder, "shared", "-o", folder / "out", "--remove", "150,20")
    press(page, "a")
    expect(page.locator("#toast")).to_contain_text("changed elsewhere")
    assert marks_of(folder, "shared") == Marks(Hints(keep=(LEFT,), remove=(RIGHT, GRASS)))
    assert alpha_at(folder, "shared", RIGHT) == 0


def test_a_photo_that_was_replaced_does_not_get_the_click(page, folder):
    choose(page, "swapped")
    Image.open(folder / "in/swapped.jpg").resize((360, 240)).save(folder / "in/swapped.jpg")
    page.mouse.click(*place_of(page, RIGHT, SIZE))
    expect(page.locator("#toast")).to_contain_text("has changed")
    expect(page.locator("#facts")).to_contain_text("360")
    assert marks_of(folder, "swapped") == Marks()


def test_a_save_that_fails_is_told_and_can_be_tried_again(page, folder):
    output = folder / "out/unsaved.png"
    Image.new("RGB", (8, 8), "blue").save(output)
    retouched = output.read_bytes()
    choose(page, "unsaved")
    page.mouse.click(*place_of(page, RIGHT, SIZE), button="right")
    expect(page.locator("#saved")).to_have_text("Not saved")
    choose(page, "rocket")
    expect(page.get_by_role("alert")).to_contain_text("unsaved.jpg was not saved")
    expect(page.get_by_role("alert")).to_contain_text("was edited after it was written")
    assert output.read_bytes() == retouched
    output.unlink()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".tile", has_text="unsaved")).to_contain_text("%")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert alpha_at(folder, "unsaved", RIGHT) == 0

    page.route("**/photos**", lambda route: route.abort())
    page.route("**/photos/**", lambda route: route.abort())
    page.mouse.click(*place_of(page, (320, 213), (640, 427)))
    expect(page.get_by_role("alert")).to_contain_text("nothing can be saved")


def test_a_name_stays_text(page):
    choose(page, MARKUP)
    expect(page.locator("#name")).to_have_text(f"{MARKUP}.jpg")
    assert page.locator("img").count() == 0


def test_a_large_run_shows_its_progress_with_few_tiles(page):
    real = page.request.get(page.url.partition("#")[0] + "photos").json()
    ready = next(row for row in real["photos"] if row["name"] == "private.jpg")
    waiting = {"status": "waiting", "confidence": None, "output": None}
    rows = [ready | {"id": n, "name": f"{n}.jpg"} | (waiting if n >= 1200 else {}) for n in range(5000)]
    page.route("**/photos?*", lambda route: route.fulfill(body=json.dumps(real | {"photos": rows})))
    page.reload()
    expect(page.locator("#making")).to_have_text("Making cut-outs: 1200 of 5000")
    press(page, "g", "End")
    expect(page.locator(".tile", has_text="4999")).to_be_in_viewport()
    assert page.locator(".tile").count() < 60


def test_another_site_can_neither_read_nor_change_anything(page, browser, address, folder):
    choose(page, "private")
    photo = f"{address}/photos/{page.url.partition('#')[2]}"
    state = json.loads(page.request.get(f"{photo}/preview").body().partition(b"\n")[0])["state"]
    body = json.dumps({"state": state, "seen": {}, "hints": {"remove": [RIGHT]}})

    class Blank(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"<!doctype html><body>")

    script = """async ([address, photo, body]) => {
        const worked = (promise) => promise.then(() => true, () => false);
        const headers = { "content-type": "application/json" };
        const image = Object.assign(new Image(), { src: `${photo}/thumbnail` });
        const frame = Object.assign(document.createElement("iframe"), { src: address });
        await new Promise((loaded) => (document.body.appendChild(frame).onload = loaded));
        return Promise.all([
            fetch(`${address}/photos`),
            fetch(`${photo}/hints`, { method: "POST", mode: "no-cors", body: new Blob([body]) }),
            fetch(`${photo}/hints`, { method: "POST", headers, body }),
            image.decode(),
        ].map(worked));
    }"""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Blank) as site, browser.new_page() as other:
        threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
        other.goto(f"http://127.0.0.1:{site.server_port}")
        assert other.evaluate(script, [address, photo, body]) == [False] * 4
        assert other.frames[1].locator("#stage").count() == 0
        site.shutdown()
    assert marks_of(folder, "private") == Marks()
