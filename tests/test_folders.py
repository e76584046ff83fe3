"""Folder runs: names, bad files, resuming, and clusters."""

import errno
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

from ifisl_fast import Cutout, render
from ifisl_fast.batch.tasks import Work
from tests.folders import set_aside, tree

LOOPBACK = {
    "host": "127.0.0.1",
    "protocol": "tcp",
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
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


def test_other_runs_outputs_are_not_inputs(put, run):
    put("in/a.jpg", "elsewhere/b.jpg")
    run("detect elsewhere -o in/others")
    run("detect in/a.jpg -o in")
    put("in/others/mine.jpg")
    Path("in/link.png").symlink_to("others/b.png")
    for _ in range(2):
        run("detect in -o in/maps")
        assert "passed over 4 outputs" in run("crop in -o in/crops")
    assert set(tree("in/maps")) == {"a.png", "others/mine.png"}
    assert set(tree("in/crops")) == {"a.jpg", "others/mine.jpg"}


def test_outputs_are_inputs_when_they_are_asked_for(put, run):
    put("in/x/a.jpg")
    run("crop in -o crops")
    for number, source in enumerate(["crops", "crops/x", "crops/x/a.jpg"]):
        assert "1 written" in run(f"detect {source} -o maps{number}")


def test_each_photo_is_done_once_under_its_own_name(put, run):
    put(*(f"in/d{n}/a.jpg" for n in range(4)), "outside/b.jpg", "beside.jpg")
    for here in range(4):
        for there in range(4):
            Path(f"in/d{here}/0{there}").symlink_to(f"../d{there}")
    links = {"0.jpg": "d3/a.jpg", "up": "..", "x": "../outside", "y": "../outside", "circle": "circle"}
    for name, destination in links.items():
        Path("in", name).symlink_to(destination)
    run("detect in -o out")
    assert set(tree("out")) == {*(f"d{n}/a.png" for n in range(4)), "x/b.png"}
    assert "4 written" in run("detect in/d0 in/d1 in/d2 in/d3 in/d0/00 -o several")


def test_special_files_do_not_hold_a_run_up(put, run):
    put("in/a.jpg", "in/b.jpg")
    Path("out").mkdir()
    for name in ("in/pipe.jpg", "in/pipe", "in/.ifisl-fast.journal", "out/.ifisl-partial-0"):
        os.mkfifo(name)
    assert "2 written, 0 up to date, 0 failed" in run("detect in -o out")
    Path("out/b.png").unlink()
    os.mkfifo("out/b.png")
    messages = run("detect in/a.jpg in/b.jpg in/pipe.jpg -o out", status=1)
    assert "pipe.jpg: it is not a regular file" in messages
    assert "out/b.png exists" in messages


def test_a_file_that_trips_a_decoder_fails_alone(put, run, monkeypatch):
    put("in/a.jpg", "in/b.jpg")
    sound = Work.__call__
    monkeypatch.setattr(Work, "__call__", lambda w, s, *rest: [][0] if s.stem == "a" else sound(w, s, *rest))
    assert "in/a.jpg: IndexError" in run("detect in -o out", status=1)
    assert set(tree("out")) == {"b.png"}


def test_an_empty_cutout_is_a_failure(put, run):
    put("in/a.jpg")
    Image.new("RGB", (150, 100), "grey").save("in/blank.png")
    for _ in range(2):
        assert "in/blank.png: no object was found" in run("cutout in -o out -q", status=1)
    assert "no object was found" in run("cutout in/blank.png -o out/one.jpg --background white", status=1)
    assert set(tree("out")) == {"a.png"}


def test_an_animation_that_opens_on_nothing_is_not_an_empty_cutout(put, run, detector):
    put("a.jpg")
    blank = Image.new("RGB", (150, 100), "grey")
    blank.save("a.webp", save_all=True, append_images=[Image.open("a.jpg")], lossless=True)
    assert run("cutout a.webp -o cut.webp") == "ifisl-fast: a.webp: no object was found in frame 1\n"
    assert render(detector, blank, Cutout()).notes == ("no object was found",)


def test_a_failed_run_keeps_the_earlier_outputs(put, run):
    put("in/a.jpg", "in/b.jpg")
    run("cutout in -o out --json out/boxes.jsonl")
    before = tree("out")
    put("in/a.webp")  # which would move a.jpg's output to a longer name
    assert "3 failed" in run("cutout in -o out --json out/boxes.jsonl --max-pixels 9 --background red", 1)
    assert tree("out") == before


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
def test_a_run_that_ends_in_mid_write_keeps_the_earlier_output_and_resumes(put, run, monkeypatch, step):
    put("in/a.jpg")
    run("detect in -o out")
    before, sound = tree("out"), getattr(Path, step)

    def fail(path, argument):
        if path.suffix == ".png":
            raise OSError(errno.ENOSPC, "No space left on device")
        return sound(path, argument)

    with monkeypatch.context() as patch:
        patch.setattr(Path, step, fail)
        assert "No space" in run("cutout in -o out", status=1)
    assert tree("out") == before
    assert "1 written" in run("cutout in -o out")


def test_a_moved_input_keeps_its_output(put, run):
    put("day1/a.jpg", "day2/a.jpg")
    run("detect day1 -o out")
    first = tree("out")
    shutil.copytree("day1", "archive")
    shutil.rmtree("day1")
    assert "is the output of" in run("detect day2 -o out", status=1)
    assert tree("out") == first
    run("cutout archive -o out")
    run("detect day2 -o out --overwrite")


def test_an_output_is_set_aside_when_another_file_takes_its_inputs_name(put, run):
    put("card/a.jpg")
    run("detect card -o out")
    first = tree("out")["a.png"]
    Path("card").rename("archive")
    put("card/a.jpg")
    kept = run("detect card -o out").split("is kept as ")[1].split()[0]
    assert Path(kept).read_bytes() == first != tree("out")["a.png"]


def test_outputs_keep_their_modes_and_links(put, run):
    put("in/a.jpg", "in/b.jpg")
    run("detect in -o out")
    Path("out/a.png").chmod(0o640)
    Path("out/b.png").rename("served.png")
    Path("out/b.png").symlink_to("../served.png")
    run("cutout in -o out")
    assert Path("out/a.png").stat().st_mode & 0o777 == 0o640
    assert Image.open("served.png").mode == "RGBA"


def test_links_in_the_output_folder_do_not_merge_outputs(put, run):
    put("in/x/a.jpg", "in/y/a.jpg")
    Path("out/x").mkdir(parents=True)
    Path("out/y").symlink_to("x")
    assert "out/y/a.png leads to the output of in/x/a.jpg" in run("detect in -o out", status=1)


def test_a_damaged_journal_loses_only_its_damaged_lines(put, run):
    put("in/a.jpg")
    run("detect in -o out")
    with Path("out/.ifisl-fast.journal").open("ab") as journal:
        journal.write(b'["a.png", 1, 2, 3, 4]\n"abcde"\n\xff\0\n{}\n' + b"[" * 100_000)
    assert "1 up to date" in run("detect in -o out")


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
    Path("a.png").write_bytes(b"8BPS, an editor's own format")
    assert "was edited" in run("detect a.jpg -o .", status=1)


def test_resuming_redoes_just_what_is_stale(put, run):
    put(*(f"in/{name}.jpg" for name in "abcdef"))
    run("detect in -o out")
    assert "0 written, 6 up to date" in run("detect in -o out --threads 1")

    before, times = tree("out"), Path("in/a.jpg").stat()
    put("in/a.jpg", "in/e.png")
    os.utime("in/a.jpg", ns=(times.st_atime_ns, times.st_mtime_ns))
    Path("out/b.png").unlink()
    os.truncate("out/c.png", 60)
    os.truncate("in/d.jpg", 900)
    with Path("out/.ifisl-fast.journal").open("a") as journal:
        journal.write('["f.png", "half a li')
    assert "5 written, 1 up to date, 1 failed" in run("detect in -o out", status=1)
    run("detect in -o fresh", status=1)
    assert tree("out") == tree("fresh") | {"d.png": before["d.png"]}
    assert set_aside() == [before["a.png"]]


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


def test_a_cluster_with_no_workers_says_so_and_works_once_it_has_one(put, run):
    put("in/a.jpg")
    with LocalCluster(n_workers=0, processes=False, **LOOPBACK) as cluster:
        command = f"detect in -o out --scheduler {cluster.scheduler_address}"
        assert "has no workers; start some" in run(f"{command} --wait 1", status=1)
        cluster.scale(1)
        assert "1 written" in run(command)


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
