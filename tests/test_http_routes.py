"""What the service's routes give, and what they refuse."""

import io
import json
import random
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from fastapi import FastAPI
from fastapi.openapi.models import OpenAPI
from fastapi.testclient import TestClient
from PIL import Image

from ifisl_fast import Crop, Cutout, Detector, Map, remove, render
from ifisl_fast.server import create_app
from ifisl_fast.server.routes import ROUTES
from tests.test_rembg import BALL, saved

JPEG, PNG = saved(Image.fromarray(BALL), "jpeg"), saved(Image.fromarray(BALL))
FRAMES = [Image.fromarray(BALL + index) for index in range(4)]
GIF = saved(FRAMES[0], "gif", save_all=True, append_images=FRAMES[1:])


@cache
def single(preset):
    return Detector(preset, threads=1)


@pytest.fixture(scope="module")
def client():
    return TestClient(create_app())


@pytest.fixture(scope="module")
def strict():
    options = {"max_body": 100_000, "max_pixels": 100_000, "max_frames": 3}
    return TestClient(create_app(preset="fast", allow_origins=["https://Shop.example/"], **options))


def refusal(response):
    return response.status_code, response.json()["detail"]


@pytest.mark.parametrize(
    ("address", "preset", "task", "options"),
    [
        ("/map", "fast", Map(), {}),
        ("/map?preset=quality&format=webp", "quality", Map(), {"format": "webp"}),
        (
            "/map?keep=75,50&keep=70,50&remove=5,5",
            "fast",
            Map(),
            {"keep": [(75, 50), (70, 50)], "remove": [(5, 5)]},
        ),
        ("/cutout", "studio", Cutout(), {}),
        (
            "/cutout?preset=fast&background=blur&box=40,15,70,70",
            "fast",
            Cutout("blur"),
            {"box": (40, 15, 70, 70)},
        ),
        (
            "/cutout?preset=fast&background=%23ff8800&size=64x48&padding=0.2&shadow&format=jpg&quality=40",
            "fast",
            Cutout("#ff8800", (64, 48), 0.2, shadow=True),
            {"format": "jpeg", "quality": 40},
        ),
        ("/crop", "fast", Crop(), {}),
        ("/crop?size=32x18&keep-credits=true", "fast", Crop(size=(32, 18)), {"keep_credits": True}),
        ("/crop?aspect=1:2&protect=0,0,9,9", "fast", Crop(0.5, protect=[(0, 0, 9, 9)]), {}),
        ("/crop?aspect=3&zoom=object&pad=red", "fast", Crop(3, zoom="object", pad="red"), {}),
        ("/crop?pad", "fast", Crop(pad=True), {}),
        ("/crop?pad=auto", "fast", Crop(pad="auto"), {}),
    ],
)
def test_a_route_gives_the_bytes_of_render(client, address, preset, task, options):
    expected = render(single(preset), JPEG, task, **options)
    for response in (client.post(address, content=JPEG), client.post(address, files={"file": JPEG})):
        assert response.content == expected.content
        assert response.headers["content-type"] == f"image/{expected.format}"
        geometry = json.loads(response.headers["x-geometry"])
        assert geometry | {name: expected.geometry[name] for name in ("boxes", "heads")} == expected.geometry


def test_animations_stay_whole_or_say_so(client):
    assert client.post("/crop", content=GIF).content == render(single("fast"), GIF, Crop()).content
    assert "first frame" in json.loads(client.post("/crop?format=jpeg", content=GIF).headers["x-notes"])[0]


def test_a_form_overrides_the_query_and_may_hold_a_background(client):
    files, form = {"file": JPEG, "background": GIF}, {"size": "40x40", "padding": ""}
    response = client.post("/cutout?size=9x9&preset=fast", files=files, data=form)
    assert response.content == render(single("fast"), JPEG, Cutout(GIF, (40, 40))).content


def test_a_body_is_the_picture_whatever_curl_calls_it(client):
    headers = {"content-type": "application/x-www-form-urlencoded"}
    assert client.post("/locate", content=JPEG, headers=headers).json()["size"] == [150, 100]


@pytest.mark.parametrize(
    ("query", "task"),
    [
        ("size=32x18", Crop(16 / 9)),
        ("pad=red", Crop(pad=True)),
        ("aspect=2&zoom=object", Crop(2, zoom="object")),
    ],
)
def test_locate_gives_a_crops_geometry(client, query, task):
    expected = render(single("fast"), PNG, task).geometry
    assert client.post(f"/locate?{query}", content=PNG).json() == expected
    assert client.post("/locate", content=PNG).json() | {"crop": expected["crop"]} == expected


def test_rembgs_route_is_a_cutout_by_default(client):
    response = client.post("/api/remove", files={"file": JPEG})
    assert response.content == render(single("studio"), JPEG, Cutout()).content
    assert response.headers["content-type"] == "image/png"


@pytest.mark.parametrize(
    ("fields", "options"),
    [
        ({"om": "true", "ppm": "1"}, {"only_mask": True, "post_process_mask": True}),
        ({"bgc": "0,90,255,255", "a": "true", "af": "240", "ab": "0", "ae": "10"}, {"bgcolor": (0, 90, 255)}),
        (
            {"extras": '{"putalpha": true}', "om": "False", "bgc": "", "dc": "true", "vm": "no"},
            {"putalpha": True},
        ),
    ],
)
def test_rembgs_fields_come_in_the_form_or_the_query(client, fields, options):
    expected, fields = remove(JPEG, session=single("fast"), **options), fields | {"model": "u2netp"}
    for place in ("data", "params"):
        assert client.post("/api/remove", files={"file": JPEG}, **{place: fields}).content == expected


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("/crop?size=big", "size: got 'big'"),
        ("/crop?sise=9x9", "no option 'sise'"),
        ("/crop?size=9x9&size=8x8", "several values"),
        ("/crop?size=9x9&aspect=2", "does not fit"),
        ("/crop?size=9999x9999", "over the limit of 50,000,000"),
        ("/crop?aspect=1e300&pad", "over the limit"),
        ("/crop?zoom=far", "zoom"),
        ("/map?format=svg", "cannot write 'svg'"),
        ("/map?keep=999,5", "outside"),
        ("/map?preset=paper", "no preset 'paper'"),
        ("/map?model=fast.onnx", "no option 'model'"),
        ("/cutout?format=jpeg", "no transparency"),
        (f"/cutout?background={Path(__file__).parent / 'golden/cat.png'}", "pass a colour"),
        ("/api/remove?url=photo.jpg", "fetches no URL"),
        ("/api/remove?model=u2net_cloth_seg", "parses clothes"),
        ("/api/remove?model=paper", "no preset 'paper'"),
        ("/api/remove?af=256", "0 to 255"),
        ('/api/remove?extras={"model_path":"fast.onnx"}', "extras: got"),
        ('/api/remove?extras={"sam_prompt":[{"type":"point","data":"ab","label":1}]}', "(x, y)"),
    ],
)
def test_a_bad_option_gets_its_cause(client, address, cause):
    status, detail = refusal(client.post(address, content=JPEG))
    assert (status, cause in detail) == (400, True), detail


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({}, "no picture"),
        ({"content": b"tests/golden/cat.png"}, "not a JPEG"),
        ({"content": PNG[:2000]}, "cannot read"),
        ({"files": {"photo": JPEG}}, "as `file`"),
        ({"files": {"file": (None, "tests/golden/cat.png")}}, "uploaded file"),
        ({"files": [("file", JPEG), ("file", JPEG)]}, "one uploaded file"),
        ({"files": {"file": JPEG, "size": JPEG}}, "pass text"),
        ({"content": JPEG, "headers": {"content-type": "multipart/form-data"}}, "boundary"),
        ({"content": JPEG, "headers": {"content-type": "multipart/form-data; boundary=x"}}, "the form"),
    ],
)
def test_a_bad_body_gets_its_cause(client, request_, cause):
    status, detail = refusal(client.post("/crop", **request_))
    assert (status, cause in detail) == (400, True), detail


def test_no_url_is_fetched(client):
    status, detail = refusal(client.get("/api/remove?url=photo.jpg"))
    assert (status, "fetches no URL" in detail) == (400, True)


def test_no_mix_of_options_is_a_server_error(strict):
    texts = ["", "0", "1", "-1", "true", "auto", "red", "blur", "head", "nan", "1e308", "1e-308", "é\0", "²"]
    texts += ["1x1", "1x9999", "0,0", "149,99", "0,0,1,1", ",".join(["999999999"] * 4), "gif", "[" * 5000]
    texts += [
        "rgb(999,0,0)",
        "hsl(1e9,1%,1%)",
        '{"sam_prompt": [{"type": "rectangle", "data": [0, 0, 1e999, 9]}]}',
    ]
    chance, statuses = random.Random(0), set()
    for _ in range(300):
        path, route = chance.choice([*ROUTES.items()])
        query = {
            name: chance.choice(texts) for name in chance.sample([*route.fields], chance.choice([1, 1, 2]))
        }
        statuses.add(strict.post(path, params=query, content=JPEG).status_code)
    assert statuses == {200, 400}


@pytest.mark.slow
def test_no_format_whole_or_cut_short_is_a_server_error(data):
    client, statuses = TestClient(create_app(preset="fast")), []
    for file in sorted(path for path in (data / "formats").rglob("*") if path.is_file()):
        whole = file.read_bytes()
        for content in (whole, whole[: len(whole) // 2], whole[:40]):
            statuses += [client.post(path, content=content).status_code for path in ROUTES]
    assert {200, 400} <= set(statuses) <= {200, 400, 413}


def test_the_limits(strict):
    too_long = (413, "the body is over the limit of 100,000 bytes")
    assert refusal(strict.post("/map", content=bytes(100_001))) == too_long
    assert refusal(strict.post("/map", content=iter([bytes(60_000)] * 2))) == too_long
    assert refusal(strict.post("/map", files={"file": io.BytesIO(bytes(100_000))})) == too_long
    large = saved(Image.new("L", (400, 400)))
    for path in ROUTES:
        assert "limit of 100,000" in refusal(strict.post(path, content=large))[1]
    assert "limit of 100,000" in refusal(strict.post("/cutout?size=400x400", content=JPEG))[1]
    assert refusal(strict.post("/map", content=GIF)) == (
        413,
        "the picture has over 3 frames or pages; shorten it",
    )
    three = saved(FRAMES[0], "gif", save_all=True, append_images=FRAMES[1:3])
    assert strict.post("/map", content=three).status_code == 200


def test_a_chosen_preset_serves_every_route(strict):
    expected = render(single("fast"), JPEG, Cutout()).content
    for address in ("/cutout", "/cutout?preset=fast", "/api/remove?model=u2net"):
        assert strict.post(address, content=JPEG).content == expected
    assert "only the preset 'fast'" in refusal(strict.post("/cutout?preset=studio", content=JPEG))[1]


def test_only_allowed_origins_may_call(client, strict):
    def called(caller, origin, host="localhost:7000"):
        response = caller.post("/locate", content=JPEG, headers={"origin": origin, "host": host})
        return response.status_code, response.headers.get("access-control-allow-origin")

    assert called(client, "https://shop.example") == called(strict, "https://other.example") == (403, None)
    assert called(client, "null") == called(client, "http://localhost:8000") == (403, None)
    assert called(client, "http://other.example:7000", "other.example:7000") == (403, None)
    assert called(client, "http://localhost:7000") == (200, None)
    assert called(strict, "https://shop.example") == (200, "https://shop.example")
    preflight = {"origin": "https://shop.example", "access-control-request-method": "POST"}
    assert [each.options("/crop", headers=preflight).status_code for each in (client, strict)] == [405, 200]


def test_it_can_be_mounted_and_called_by_its_hosts_pages(client):
    (host := FastAPI()).mount("/pictures", client.app)
    response = TestClient(host).post(
        "/pictures/locate", content=JPEG, headers={"origin": "http://testserver"}
    )
    assert response.json()["size"] == [150, 100]


def test_the_description_lists_every_route_and_option(client):
    description = client.get("/openapi.json").json()
    OpenAPI.model_validate(description)
    assert set(description["paths"]) == {"/map", "/cutout", "/crop", "/locate", "/api/remove", "/health"}
    crop = description["paths"]["/crop"]["post"]
    assert {"size", "pad", "quality", "keep"} <= {each["name"] for each in crop["parameters"]}
    assert "image/*" in crop["responses"]["200"]["content"]
    assert client.get("/health").json()["status"] == "ok"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_body": 0}, "max_body"),
        ({"max_waiting": -1}, "max_waiting"),
        ({"allow_origins": ["example.com"]}, "no origin"),
        ({"allow_origins": "*"}, "a list"),
        ({"preset": "slow"}, "preset"),
    ],
)
def test_bad_settings_stop_the_start(options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        create_app(**options)


def test_a_missing_extra_is_named():
    script = "import sys; sys.modules['fastapi'] = None; import ifisl_fast.server"
    assert (
        '".[server]"' in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )
