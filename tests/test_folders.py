"""Folder runs: names, bad files, resuming, and clusters."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster
from filelock import FileLock
from PIL import Image

from ifisl_fast.cli import main

LOOPBACK = {
    "host": "127.0.0.1",
    "protocol": "tcp",
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
}


@pytest.fixture
def put(tmp_path, monkeypatch, photo):
    """Writes a different small photo under each name, in a new working folder."""
    monkeypatch.chdir(tmp_path)
    shifts = iter(range(10**6))

    def put(*names):
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(np.roll(photo, 7 * next(shifts), axis=1)[::3, ::3]).save(name, "jpeg")

    return put


@pytest.fixture
def run(capsys):
    def run(command, status=0):
        assert main(command.split()) == status
        return capsys.readouterr().err

    return run


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {
        str(f.relative_to(folder)): f.read_bytes() for f in files if not f.name.startswith(".ifisl-fast.")
    }


def start(command):
    return subprocess.Popen([sys.executable, "-m", "ifisl_fast", *command.split()], stderr=subprocess.PIPE)


def wait_for_outputs(process, folder, count):
    while len(list(Path(folder).rglob("[!.]*.png"))) < count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def test_the_tree_is_mirrored_and_no_output_is_shared(put, run, detector):
    expected = {
        "a.jpg": "a.jpg.2.png",
        "a.jpg.webp": "a.jpg.png",
        "a.png": "a.png.png",
        "b.jpg": "b.jpg.png",
        "b.png/é[1].JPEG": "b.png/é[1].png",
        "x/C.jpg": "x/C.jpg.png",
        "x/c.gif": "x/c.gif.png",
        "x/y/no-suffix": "x/y/no-suffix.png",
    }
    put(*(f"in/{name}" for name in expected), "in/.hidden/d.jpg")
    Path("in/notes.txt").write_text("not an image")
    Path("in/x/loop").symlink_to("..")
    run("detect in -o out --json out/boxes.jsonl")
    assert set(tree("out")) == {*expected.values(), "boxes.jsonl"}
    records = [json.loads(line) for line in Path("out/boxes.jsonl").read_text().splitlines()]
    assert [(r["input"], r["output"]) for r in records] == [
        (f"in/{a}", f"out/{b}") for a, b in expected.items()
    ]
    for record in records:
        assert np.abs(Image.open(record["output"]) - 255 * detector.detect(record["input"])).mean() < 1


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [
        ("x/a.jpg y/b.jpg x/a.jpg", {"a.jpg", "b.jpg"}),
        ("x/a.jpg y/a.jpg", {"x/a.jpg", "y/a.jpg"}),
        ("x y", {"x/a.jpg", "y/a.jpg", "y/b.jpg"}),
        ("y --format webp", {"a.webp", "b.webp"}),
    ],
)
def test_several_inputs(put, run, inputs, outputs):
    put("x/a.jpg", "y/a.jpg", "y/b.jpg")
    run(f"crop {inputs} -o out")
    assert set(tree("out")) == outputs


def test_bad_files_are_named_and_skipped(put, run):
    put("in/a.jpg", "in/cut.jpg", "in/z.jpg", f"in/{'n' * 254}")
    os.truncate("in/cut.jpg", 1500)
    Path("in/\x1b[2J.png").write_text("text")
    Path("in/dangling.jpg").symlink_to("nowhere")
    messages = run("cutout in missing.jpg -o out", status=1)
    for part in (
        "in/cut.jpg: ",
        r"in/\x1b[2J.png: ",
        "dangling.jpg: ",
        "missing.jpg: ",
        "2 written",
        "5 failed",
    ):
        assert part in messages
    assert set(tree("out")) == {"a.png", "z.png"}


def test_outputs_inside_the_input_are_not_inputs(put, run):
    put("in/a.jpg")
    run("detect in -o in/maps")
    assert "0 written, 1 up to date" in run("detect in -o in/maps")


def test_inputs_and_other_files_are_not_overwritten(put, run):
    put("a.jpg", "a.png", "other/a.jpg")
    before = tree(".")
    assert "is an input" in run("crop a.jpg -o . --overwrite", status=1)
    assert "--overwrite" in run("detect a.jpg -o .", status=1)
    assert tree(".") == before
    run("detect a.jpg -o . --overwrite")
    assert "is the output of" in run("detect other -o .", status=1)
    Image.new("L", (4, 4)).save("a.png")
    assert "was edited" in run("detect a.jpg -o .", status=1)


def test_resuming_redoes_just_what_is_stale(put, run):
    put(*(f"in/{name}.jpg" for name in "abcdef"))
    run("detect in -o out")
    assert "0 written, 6 up to date" in run("detect in -o out --threads 1")

    times = Path("in/a.jpg").stat()
    put("in/a.jpg", "in/e.png")
    os.utime("in/a.jpg", ns=(times.st_atime_ns, times.st_mtime_ns))
    Path("out/b.png").unlink()
    os.truncate("out/c.png", 60)
    os.truncate("in/d.jpg", 900)
    with Path("out/.ifisl-fast.journal").open("a") as journal:
        journal.write('["f.png", "half a li')
    assert "5 written, 1 up to date, 1 failed" in run("detect in -o out", status=1)
    run("detect in -o fresh", status=1)
    assert tree("out") == tree("fresh")


@pytest.mark.parametrize("other", ["cutout --set superpixels=50", "cutout --background red", "detect"])
def test_other_settings_are_not_taken_for_done(put, run, other):
    put("in/a.jpg")
    run("cutout in -o out")
    assert "1 written" in run(f"{other} in -o out")
    run(f"{other} in -o fresh")
    assert tree("out") == tree("fresh")


def test_the_json_lines_cover_resumed_files(put, run):
    put("in/a.jpg")
    run("crop in -o out")
    run("crop in -o out --json first.jsonl")
    assert "1 up to date" in run("crop in -o out --json second.jsonl")
    assert "crop" in json.loads(Path("second.jsonl").read_text())
    assert Path("first.jsonl").read_text() == Path("second.jsonl").read_text()


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_a_stopped_run_resumes_to_the_same_outputs(put, run, stop, status):
    put(*(f"in/{n % 3}/{n}.jpg" for n in range(100)))
    run("detect in -o whole")
    whole = tree("whole")
    with start("detect in -o out") as process:
        wait_for_outputs(process, "out", 5)
        process.send_signal(stop)
        assert process.wait() == status
    finished = {name: content for name, content in tree("out").items() if ".ifisl-partial" not in name}
    assert finished.items() < whole.items()
    assert f" {len(finished)} up to date" in run("detect in -o out")
    assert tree("out") == whole


def test_a_second_run_into_one_folder_waits(put):
    put("in/a.jpg")
    Path("out").mkdir()
    with FileLock("out/.ifisl-fast.lock"):
        process = start("detect in -o out")
        assert b"waiting for another run" in process.stderr.readline()
        assert not tree("out")
    process.communicate()
    assert set(tree("out")) == {"a.png"}


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_files_of_a_local_run(put, run):
    put(*(f"in/{n % 3}/{n}.jpg" for n in range(400)))
    os.truncate("in/0/0.jpg", 900)
    run("cutout in -o out --json local.jsonl", status=1)
    shutil.move("out", "local")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
        Client(cluster) as client,
        start(f"cutout in -o out --json cluster.jsonl --scheduler {cluster.scheduler_address}") as process,
    ):
        workers = client.run(os.getpid)
        wait_for_outputs(process, "out", 20)
        busy = max(client.processing().items(), key=lambda item: len(item[1]))
        os.kill(workers[busy[0]], signal.SIGKILL)
        assert busy[1], "the worker had work to lose"
        assert b"399 written, 0 up to date, 1 failed" in process.communicate()[1]
    assert tree("out") == tree("local")
    assert Path("cluster.jsonl").read_text() == Path("local.jsonl").read_text()
