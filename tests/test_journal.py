"""A folder's journal: no run loses an earlier photo's output or a mend, whatever else writes meanwhile."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ifisl_fast import Detector, Map, render
from ifisl_fast.batch.attempt import attempt
from ifisl_fast.batch.digests import file_digest, fingerprint
from ifisl_fast.batch.journal import Journal, Marks, read_entries
from ifisl_fast.batch.plan import Route
from ifisl_fast.batch.run import FolderRun, Wishes
from ifisl_fast.batch.tasks import Work
from ifisl_fast.detection.hints import NO_HINTS, Hints
from tests.folders import set_aside, tree

JOURNAL = Path("out/.ifisl-fast.journal")
BOX = "--box 40,20,40,60"
BOXED = Hints(box=(40, 20, 40, 60))


def hints_used(run, command="detect in -o out"):
    run(f"{command} --json used.jsonl")
    records = map(json.loads, Path("used.jsonl").read_text().splitlines())
    return {record["input"]: Hints.of(**record.get("hints", {})) for record in records}


def lines():
    return [json.loads(line) for line in JOURNAL.read_text().splitlines()]


@pytest.mark.parametrize("again", ["in -o out", "in/a.jpg -o out", "in/a.jpg -o out/a.png"])
def test_a_photo_copied_over_an_input_keeps_the_first_output(put, run, again):
    put("in/a.jpg", "card/a.jpg")
    run("detect in -o out")
    first = tree("out")["a.png"]
    shutil.copyfile("card/a.jpg", "in/a.jpg")
    assert "it has changed; the earlier output is kept as" in run(f"detect {again}")
    assert set_aside() == [first] != [tree("out")["a.png"]]


def test_a_small_edit_of_a_large_file_counts_as_a_change(put, run):
    put("a.jpg")
    pixels = np.array(Image.open("a.jpg").resize((900, 600)))
    Image.fromarray(pixels).save("a.bmp")
    run("crop a.bmp -o out")
    first, sampled = tree("out")["a.png"], fingerprint(Path("a.bmp"))
    pixels[290, 450] = 0
    Image.fromarray(pixels).save("a.bmp")
    assert fingerprint(Path("a.bmp")) == sampled
    run("crop a.bmp -o out")
    assert set_aside() == [first]


def test_nothing_is_set_aside_for_the_same_photo_or_with_overwrite(put, run):
    put("in/a.jpg")
    run("detect in -o out")
    shutil.copy("in/a.jpg", "a.jpg")
    Path("a.jpg").replace("in/a.jpg")
    run("crop in -o out --format png")
    put("in/a.jpg")
    run("detect in -o out --overwrite")
    assert set_aside() == []


@pytest.mark.parametrize("command", ["detect", "cutout --preset fast", "crop --zoom object --format png"])
@pytest.mark.parametrize("where", ["-o out/sub", "-o out/sub/a.png", "-o out"])
def test_a_mend_lasts_until_it_is_forgotten(put, run, command, where):
    put("in/sub/a.jpg", "in/b.jpg")
    run(f"{command} in -o out")
    plain = tree("out")
    run(f"{command} in/sub/a.jpg {where} {BOX}")
    mended = tree("out")["a.png" if where == "-o out" else "sub/a.png"]
    assert mended != plain["sub/a.png"]
    assert "1 kept the hints of earlier runs" in run(f"{command} in -o out")
    assert (tree("out")["sub/a.png"], tree("out")["b.png"]) == (mended, plain["b.png"])
    for option in "--forget-hints", "":
        run(f"{command} in -o out {option}")
        assert tree("out").items() >= plain.items()
    assert set_aside() == []


@pytest.mark.parametrize("later", ["cutout --preset fast --background red", "crop --zoom object", "detect"])
def test_hints_hold_under_any_settings_and_without_the_output(put, run, later):
    put("in/a.jpg")
    run(f"detect in -o out {BOX} --format webp")
    Path("out/a.webp").unlink()
    run(f"{later} in -o out")
    run(f"{later} in -o fresh {BOX}")
    assert tree("out") == tree("fresh")


def test_hints_follow_their_photo_and_no_other(put, run):
    put("in/a.jpg")
    shutil.copy("in/a.jpg", "in/twin.jpg")
    run(f"detect in/a.jpg -o out {BOX}")
    assert hints_used(run) == {"in/a.jpg": BOXED, "in/twin.jpg": NO_HINTS}
    Path("in/a.jpg").rename("in/renamed.jpg")
    put("in/a.jpg")
    assert hints_used(run) == {"in/a.jpg": NO_HINTS, "in/renamed.jpg": BOXED, "in/twin.jpg": NO_HINTS}
    shutil.copytree("in", "copy")
    assert hints_used(run, "detect copy -o out")["copy/renamed.jpg"] == BOXED


def test_new_hints_join_the_old_unless_they_fail_or_those_are_forgotten(put, run):
    put("in/a.jpg")
    run(f"detect in -o out {BOX} --keep 60,50")
    run("detect in -o out --remove 900,900", status=1)
    both = Hints(((60, 50),), ((45, 25),), BOXED.box)
    assert hints_used(run, "detect in -o out --remove 45,25") == hints_used(run) == {"in/a.jpg": both}
    run("detect in -o out --forget-hints --keep 70,50")
    assert hints_used(run) == {"in/a.jpg": Hints(keep=((70, 50),))}


@st.composite
def sound_hints(draw):
    box = draw(st.none() | st.tuples(*[st.integers(0, 2)] * 2, *[st.integers(1, 3)] * 2))
    x, y, width, height = box or (0, 0, 5, 5)
    points = draw(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), unique=True, max_size=6))
    keep = [(a, b) for a, b in points[::2] if x <= a < x + width and y <= b < y + height]
    return Hints.of(np.add(keep, draw(st.sampled_from([0, 0.5]))), points[1::2], box)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(sound_hints(), sound_hints())
def test_joined_hints_hold_the_newer_and_never_contradict(detector, older, newer):
    joined = older.then(newer)
    assert set(newer.keep) <= set(joined.keep) and set(newer.remove) <= set(joined.remove)
    assert newer.box in (None, joined.box)
    assert joined.then(newer) == joined
    detector.locate(np.zeros((5, 5), np.uint8), **joined.keywords())  # the core refuses contradictions


def save(name, wishes, meanwhile=lambda: None):
    """Brings one map up to date as another writer would: with its own journal, and no lock on the run."""
    work = Work(Map(), Detector(threads=1), describe=False)

    def render_all(requests):
        for request in requests:
            rendered = attempt(work, request)
            meanwhile()
            yield rendered

    Path("out").mkdir(exist_ok=True)
    journal = Journal(Path("out"))
    journal.read()
    [outcome] = FolderRun(journal, wishes, render_all)(
        [Route(Path(f"in/{name}.jpg"), Path(f"out/{name}.png"))]
    )
    return outcome


def map_of(name, hints):
    return render(Detector(threads=1), f"in/{name}.jpg", Map(), **hints.keywords()).content


@pytest.mark.parametrize("their_settings", ["the same", "others"])
def test_a_mend_that_is_saved_while_its_photo_is_rendered_stays(put, their_settings):
    put("in/a.jpg")
    mends = [Wishes(their_settings, hints=BOXED)]
    outcome = save("a", Wishes("the same"), lambda: mends and save("a", mends.pop()))
    assert (outcome.failure, outcome.marks.hints) == (None, BOXED)
    assert tree("out")["a.png"] == map_of("a", BOXED) != map_of("a", NO_HINTS)


def test_a_photo_that_changes_while_it_is_rendered_is_rendered_again(put):
    put("in/a.jpg")
    changes = ["in/a.jpg"]
    save("a", Wishes(""), lambda: changes and put(changes.pop()))
    assert tree("out")["a.png"] == map_of("a", NO_HINTS)
    assert "keeps changing" in save("a", Wishes("others"), lambda: put("in/a.jpg")).failure


def test_an_accepted_mark_lasts_until_the_hints_change(put, run):
    put("in/a.jpg")
    run("detect in -o out")
    journal = Journal(Path("out"))
    with journal.locked():
        journal.mark(file_digest(Path("in/a.jpg")), "../in/a.jpg", Marks(accepted=True))
    run("crop in -o out --format png")
    assert save("a", Wishes("")).marks.accepted
    assert save("a", Wishes("", hints=BOXED)).marks == Marks(BOXED)


def test_writers_lose_no_line_to_each_other_or_to_a_rewrite(tmp_path):
    def write_marks(writer):
        journal = Journal(tmp_path)
        for number in range(20):
            with journal.locked():
                journal.mark(str(writer), str(number), Marks(Hints(keep=((writer, number),))))
                if number % 7 == writer:
                    journal.compact()
                elif number % 5 == writer:
                    with (tmp_path / JOURNAL.name).open("a") as file:
                        file.write('{"photo": "half a li')

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write_marks, range(3)))
    journal = Journal(tmp_path)
    journal.read()
    kept = {marks.hints.keep[0] for sources in journal.marks.values() for marks in sources.values()}
    assert kept == set(np.ndindex(3, 20))


def test_a_newer_journal_is_left_alone(put, run):
    put("in/a.jpg")
    JOURNAL.parent.mkdir()
    JOURNAL.write_text('{"format": 4}\n')
    assert "newer release" in run("detect in -o out", status=1)
    assert lines() == [{"format": 4}]


@pytest.fixture
def stored(put):
    """Format 1 is from 0.1.0: `detect in/a.jpg -o out --json -`, then `detect in -o out`.

    Format 2 is from 0.2.0: `cutout in -o out --preset fast`, then that for in/a.jpg with a `--box`.
    """

    def stored(format):
        shutil.copytree(Path(__file__).parent / f"stored/folder-format-{format}", ".", dirs_exist_ok=True)
        for output in Path("out").rglob("*.png"):
            os.utime(output)  # as if written after the photos came
        return tree("out")

    return stored


@pytest.mark.parametrize("format", [1, 2])
def test_an_older_journal_opens_whole(stored, put, run, format):
    before, latest = stored(format), {name: fields for name, *fields in lines()}
    put("other/a.jpg")
    assert "is the output of" in run("detect other -o out", status=1)
    assert lines()[0]["format"] == 3
    entries = read_entries(Path("out"))
    assert {name: list(entry[: len(latest[name])]) for name, entry in entries.items()} == latest
    assert all(entries[name].wrote(Path("out", name)) for name in before)
    assert f"{len(before)} written" in run("detect in -o out")
    assert tree("out").keys() == before.keys()
    assert set_aside() == ([before["a.png"]] if format == 2 else []), "only the mend, whose hints are lost"


@pytest.mark.parametrize("format", [1, 2])
def test_an_older_journal_keeps_the_output_of_a_photo_that_is_replaced(stored, put, run, format):
    before = stored(format)
    os.utime("out/sub/é.png", (1e9, 1e9))
    put("in/sub/é.jpg")
    run("detect in -o out")
    assert before["sub/é.png"] in set_aside()
