"""`ifisl-fast review` without a browser: its options, what it refuses, and what outlasts it."""

import io
import json
import os
import re
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
from PIL import Image

from ifisl_fast.server.listening import Listener
from tests.folders import tree
from tests.reviewing import serving

pytestmark = pytest.mark.posix

MANUAL = Path(__file__).parents[1] / "docs/review.md"
OPTIONS = "--preset fast --size 64x48 --size 32x32 --background white --format jpg"


@contextmanager
def client_of(command):
    with (
        serving(*command.split()) as (process, address),
        httpx2.Client(base_url=address, timeout=60) as client,
    ):
        while any(row["status"] == "waiting" for row in client.get("/photos").json()["photos"]):
            time.sleep(0.05)
        yield process, client


def change(client, number, **more):
    facts = json.loads(client.get(f"/photos/{number}/preview").content.partition(b"\n")[0])
    return {"state": facts["state"], "seen": facts["hints"], **more}


def test_mends_and_verdicts_outlast_the_command_and_later_runs(put, run):
    put("in/a.jpg", "in/sub/b.jpg")
    with client_of(f"in -o out {OPTIONS} --review-below 1 --review left.jsonl") as (process, client):
        assert client.get("/photos").json()["doubtful"] == 1
        client.post(
            "/photos/0/hints", json=change(client, 0, hints={"box": [60, 0, 90, 100]})
        ).raise_for_status()
        client.put("/photos/0/accepted", json=change(client, 0, accepted=True)).raise_for_status()
        process.send_signal(signal.SIGTERM)  # before the save has begun
        assert process.wait() == 0
    left = Path("left.jsonl").read_text().splitlines()
    assert [json.loads(line)["input"] for line in left] == ["in/sub/b.jpg"] * 2

    run(f"cutout in -o expected {OPTIONS}")
    assert tree("out") != tree("expected")
    run(f"cutout in/a.jpg -o expected {OPTIONS} --box 60,0,90,100")
    assert tree("out") == tree("expected")
    assert "0 written, 4 up to date" in run(f"cutout in -o out {OPTIONS}")

    Path("in/a.jpg").rename("in/moved.jpg")
    with client_of(f"in -o out {OPTIONS}") as (_, client):
        rows = client.get("/photos").json()["photos"]
        assert {row["name"]: row["accepted"] for row in rows} == {"moved.jpg": True, "sub/b.jpg": False}
        judged = Image.open(io.BytesIO(client.get("/photos/0/cutout").content))
        assert (judged.size, judged.getpixel((55, 50))[3], judged.getpixel((80, 50))[3]) == (
            (150, 100),
            0,
            255,
        )


def test_a_click_gives_a_cutout_to_a_photo_that_had_none(put):
    Path("in").mkdir()
    Image.new("RGB", (90, 60), "grey").save("in/a.png")
    with client_of("in -o out --preset fast") as (process, client):
        assert "no object" in client.get("/photos").json()["photos"][0]["failure"]
        assert client.put("/photos/0/accepted", json=change(client, 0, accepted=True)).status_code == 422
        refused = client.post("/photos/0/hints", json=change(client, 0, hints={"remove": [[5, 5]]}))
        assert "nothing to cut out" in refused.json()["detail"]
        client.post("/photos/0/hints", json=change(client, 0, hints={"keep": [[45, 30]]})).raise_for_status()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert Image.open("out/a.png").getpixel((45, 30))[3] > 127


def test_bad_requests_are_refused_and_change_nothing(put):
    put("photos/a.jpg", os.fsdecode(b"photos/z\xff.jpg"), "secret.jpg")
    [example] = re.findall(r"^ifisl-fast review (.*)", MANUAL.read_text(), re.MULTILINE)
    with client_of(f"{example} --preset fast") as (_, client):
        assert client.get("/photos").json()["photos"][1]["name"] == os.fsdecode(b"z\xff.jpg")
        journal = Path("cutouts/.ifisl-fast.journal").read_bytes()
        for path in ("/photos/2/photo", "/photos/-1/photo", "/secret.jpg", "/%2e%2e/app.py", "/docs"):
            assert client.get(path).status_code == 404, path
        for headers in ({"origin": "null"}, {"sec-fetch-site": "same-site"}):
            assert client.get("/photos", headers=headers).status_code == 403
            assert client.post("/photos/0/save", headers=headers).status_code == 403
        assert client.get("/photos", headers={"host": "elsewhere.invalid"}).status_code == 400
        for hints in ({"keep": [[150, 5]]}, {"keep": [[1]]}, {"box": [0, 0, 0, 5]}, {"remove": [["a", 2]]}):
            assert client.post("/photos/0/hints", json=change(client, 0, hints=hints)).status_code == 422, (
                hints
            )
        stale = change(client, 0, hints={}) | {"seen": {"keep": [[1, 1]]}}
        assert client.put("/photos/0/hints", json=stale).status_code == 409
        huge = change(client, 0, hints={"keep": [[1, 1]] * 200_000})
        assert client.post("/photos/0/hints", json=huge).status_code == 413

        click, lock = change(client, 0, hints={"keep": [[1, 1]]}), Path("cutouts/.ifisl-fast.journal.lock")
        lock.unlink(missing_ok=True)
        lock.mkdir()  # which even root cannot open
        answer = client.post("/photos/0/hints", json=click)
        assert (answer.status_code, lock.name in answer.json()["detail"]) == (500, True)
        assert Path("cutouts/.ifisl-fast.journal").read_bytes() == journal


def test_the_command_names_what_stops_it(put, run):
    put("in/a.jpg")
    assert "needs a folder" in run("review in/a.jpg -o a.png", 1)
    assert "both input and output" in run("review in -o in", 1)
    with Listener() as taken:
        assert f"cannot listen on port {taken.port}" in run(f"review in -o out --port {taken.port}", 1)
    assert not Path("out").exists()
