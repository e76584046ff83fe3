"""The encoder's quality, credits, and several outputs from one detection."""

import json
import pickle
import struct
from pathlib import Path

import numpy as np
import pytest
import pyvips
from PIL import Image, ImageOps, JpegImagePlugin
from PIL.PngImagePlugin import PngInfo

from ifisl_fast import Crop, Cutout, Map, render
from ifisl_fast.detection.jobs import JobPool
from ifisl_fast.images import load
from ifisl_fast.products import parsing
from tests.files import difference, opened, saved
from tests.folders import tree

AUTHOR, NOTICE, SECRET = "Zoë <Z> & 李", "© 2020 Zoë", "Elm Street"
HOLDERS = ["jpeg", "png", "webp", "avif", "tiff"]
XMP = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:d="http://purl.org/dc/elements/1.1/" d:coverage="{SECRET}">
<d:creator><rdf:Seq><rdf:li>Zoë &lt;Z&gt; &amp; 李</rdf:li></rdf:Seq></d:creator>
<d:source><rdf:Description><d:creator>{SECRET}</d:creator></rdf:Description></d:source>
<d:rights><rdf:Alt><rdf:li xml:lang="x-default">{NOTICE}</rdf:li></rdf:Alt></d:rights>
</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


@pytest.fixture(scope="module")
def small(photo):
    return photo[::4, ::4]


@pytest.fixture
def detections(monkeypatch):
    calls, describe = [], JobPool._describe
    monkeypatch.setattr(JobPool, "_describe", lambda *given: calls.append(1) or describe(*given))
    return calls


def exif_block(orientation=6):
    exif = Image.Exif()
    exif.update({315: AUTHOR.encode(), 33432: NOTICE.encode(), 270: SECRET, 274: orientation})
    exif.get_ifd(0x8825).update({1: "N", 27: SECRET.encode()})
    return exif.tobytes()


def with_iptc(jpeg):
    records = ((0, "\0\4"), (90, SECRET), (80, AUTHOR), (116, NOTICE))
    iptc = b"".join(struct.pack(">3BH", 28, 2, n, len(text.encode())) + text.encode() for n, text in records)
    body = b"Photoshop 3.0\x008BIM\4\4\0\0" + len(iptc).to_bytes(4) + iptc + bytes(len(iptc) % 2)
    return jpeg[:2] + b"\xff\xed" + (len(body) + 2).to_bytes(2) + body + jpeg[2:]


def png_texts():
    texts = PngInfo()
    for keyword, text in {"Author": AUTHOR, "Copyright": NOTICE, "Comment": SECRET}.items():
        texts.add_text(keyword, text)
    return texts


SOURCES = {
    **{
        f"EXIF in {f}": lambda p, f=f: saved(p, f, exif=exif_block()) for f in ("jpeg", "png", "webp", "heic")
    },
    "EXIF in avif": lambda p: saved(p, "avif", exif=exif_block(1).replace(b"\1\x12", b"\1\x13")),
    **{f"XMP in {f}": lambda p, f=f: saved(p, f, xmp=XMP) for f in ("jpeg", "webp", "avif", "heic")},
    "TIFF": lambda p: saved(p, "tiff", tiffinfo={315: AUTHOR.encode(), 33432: NOTICE.encode(), 270: SECRET}),
    "IPTC": lambda p: with_iptc(saved(p, "jpeg")),
    "PNG texts": lambda p: saved(p, "png", pnginfo=png_texts()),
}


def credits_in(content):
    exif = opened(content).getexif()
    assert SECRET.encode() not in content
    assert not {0x8825, 270} & set(exif)
    assert exif.get(274, 1) == 1
    return [exif[tag].encode("latin-1").decode() for tag in (315, 33432) if tag in exif]


@pytest.mark.parametrize("source", SOURCES)
def test_credits_are_found_wherever_a_file_has_them(detector, small, source):
    file = SOURCES[source](small)
    for image in (file, opened(file)):
        assert credits_in(render(detector, image, Crop(), "jpeg", keep_credits=True).content) == [
            AUTHOR,
            NOTICE,
        ]


@pytest.mark.parametrize("format", HOLDERS)
def test_credits_are_written_only_on_request(detector, small, format):
    result = pickle.loads(pickle.dumps(detector.analyze(saved(small, "jpeg", exif=exif_block(), xmp=XMP))))
    for task in (Map(), Cutout("white", (40, 40)), Crop(size=(30, 20), pad=True)):
        kept = render(detector, result, task, format, keep_credits=True).content
        assert credits_in(kept) == [AUTHOR, NOTICE]
        assert "Zoë &lt;Z&gt; &amp; 李".encode() in pyvips.Image.new_from_buffer(kept, "").get("xmp-data")
        assert "Zoë".encode() not in render(detector, result, task, format).content


def test_no_credits_and_damaged_ones_add_nothing(detector, small):
    (blank := Image.Exif()).update({315: "   ", 33432: ""})
    bomb = b'<!DOCTYPE x [<!ENTITY a "b">]>' + XMP.replace(b"Zo", b"&a;")
    for options in ({}, {"exif": blank}, {"xmp": XMP[:-60]}, {"xmp": bomb}):
        file = saved(small, "jpeg", **options)
        assert render(detector, file, Crop(), keep_credits=True) == render(detector, file, Crop())


def test_a_gif_says_that_it_holds_no_credits(detector, small):
    [note] = render(detector, saved(small, "jpeg", xmp=XMP), Crop(), "gif", keep_credits=True).notes
    assert "copyright" in note


@pytest.mark.parametrize("format", ["jpeg", "webp", "avif"])
def test_quality_trades_size_for_error(detector, small, format):
    result = detector.analyze(small)
    exact = np.asarray(opened(render(detector, result, Crop(), "png", quality=1).content))
    files = [render(detector, result, Crop(), format, quality=q).content for q in (10, 60, 100)]
    errors = [difference(np.asarray(opened(file)), exact) for file in files]
    assert len(files[0]) < len(files[1]) < len(files[2])
    assert errors[0] > errors[1] > errors[2]


@pytest.mark.parametrize("quality", [75, 90])
def test_a_jpegs_quality_means_what_it_does_in_libvips(detector, small, quality):
    ours = opened(render(detector, small, Crop(), "jpeg", quality=quality).content)
    theirs = opened(pyvips.Image.new_from_array(small).jpegsave_buffer(Q=quality))
    assert ours.quantization == theirs.quantization
    assert JpegImagePlugin.get_sampling(ours) == JpegImagePlugin.get_sampling(theirs)


@pytest.mark.parametrize("quality", [0, 101, 0.75, "75", True])
def test_a_bad_quality_is_refused(detector, small, quality):
    with pytest.raises((TypeError, ValueError), match=r"quality.*1 to 100"):
        render(detector, small, Crop(), "jpeg", quality=quality)


@pytest.mark.parametrize("task", [Map(), Cutout(), Cutout("red", (50, 40)), Crop(size=(30, 50))], ids=str)
@pytest.mark.parametrize("grey", [False, True])
def test_a_result_renders_as_its_image_does_with_no_detection(detector, small, detections, task, grey):
    image = small[..., 1] if grey else small
    expected, result = render(detector, image, task), detector.analyze(image)
    hinted = render(detector, image, task, box=(5, 5, 50, 50))
    detections.clear()
    assert render(detector, result, task) == expected
    assert render(detector, result, task, box=(5, 5, 50, 50)) == hinted
    assert not detections


@pytest.mark.parametrize(("command", "suffix"), [("crop", "jpg"), ("cutout --preset fast", "png")])
def test_several_sizes_take_one_detection_and_resume(put, run, detections, command, suffix):
    put("in/a.jpg", "in/x/b.jpg")
    line = f"{command} in -o out --size 32x18 --size 20x20"
    assert "4 written" in run(f"{line} --size 20x20 --json a.jsonl")
    assert len(detections) == 2
    names = [f"{size}/{name}.{suffix}" for name in ("a", "x/b") for size in ("32x18", "20x20")]
    assert set(tree("out")) == set(names)
    records = map(json.loads, Path("a.jsonl").read_text().splitlines())
    assert [Path(record["output"]) for record in records] == [Path("out", name) for name in names]
    for size in ("32x18", "20x20"):
        run(f"{command} in -o only{size} --size {size} --threads 1")
        assert tree(f"only{size}") == tree(f"out/{size}")
    Path(f"out/20x20/a.{suffix}").unlink()
    assert "3 written, 3 up to date" in run(f"{line} --size 9x9")
    assert "for several sizes pass a folder" in run(f"{command} in/a.jpg -o b.png --size 9x9 --size 8x8", 1)


def test_a_bad_file_is_named_once_for_all_its_sizes(put, run):
    put("in/a.jpg")
    Path("in/b.jpg").write_text("no picture")
    assert run("crop in -o out --size 9x9 --size 8x8", 1).count("b.jpg") == 1


def test_the_command_takes_quality_and_credits_and_notices_a_change(put, run, detector, small):
    put("in/a.jpg")
    Path("in/a.jpg").write_bytes(saved(small, "jpeg", exif=exif_block()))
    for options in ("", "--quality 40", "--quality 40 --keep-credits"):
        assert "1 written" in run(f"crop in -o out {options}")
    expected = render(detector, "in/a.jpg", Crop(), quality=40, keep_credits=True)
    assert Path("out/a.jpg").read_bytes() == expected.content


@pytest.mark.parametrize(
    ("text", "value"),
    [("auto", "auto"), ("", True), ("TRUE", True), ("0", False), ("red", (255, 0, 0)), ("0,0,9", (0, 0, 9))],
)
def test_pad_is_auto_a_flag_or_a_colour(text, value):
    assert parsing.pad(text) == value


@pytest.mark.parametrize(
    "name",
    [
        "flag",
        "positive",
        "quality",
        "share",
        "padding",
        "size",
        "aspect",
        "point",
        "region",
        "colour",
        "background",
        "pad",
    ],
)
@pytest.mark.parametrize("text", ["nan", "-1", "1e999", "1,2,3,4,5", "\0", "9" * 5000], ids=lambda t: t[:9])
def test_a_parser_says_what_to_pass(name, text):
    with pytest.raises(ValueError, match=r"^got .{,210}; pass "):
        getattr(parsing, name)(text)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_turned_file_gives_the_upright_ones_crops(detector, photo, orientation):
    (exif := Image.Exif())[274] = orientation
    turned = saved(photo, "png", exif=exif, compress_level=0)
    upright = ImageOps.exif_transpose(opened(turned))
    for task, most in ((Crop(), 0), (Crop(size=(70, 40)), 1.5)):
        crops = [
            np.asarray(opened(render(detector, each, task, "tiff").content)) for each in (turned, upright)
        ]
        assert difference(*crops) <= most
    view = load(turned).pixels
    held = detector.analyze(view).picture.pixels
    assert np.array_equal(held, upright)
    assert not np.shares_memory(held, view)


def test_a_thumbnail_of_a_large_jpeg_is_sharp(detector, photo):
    large = Image.fromarray(np.tile(photo, (4, 4, 1)))
    made = render(detector, saved(large, "jpeg", quality=95), Crop(size=(200, 200)), "png")
    x, y, width, height = made.geometry["crop"]
    exact = large.resize((200, 200), Image.Resampling.LANCZOS, (x, y, x + width, y + height))
    details = [
        np.abs(np.diff(np.asarray(each, float), axis=0)).mean() for each in (opened(made.content), exact)
    ]
    assert details[0] == pytest.approx(details[1], rel=0.08)
    assert difference(np.asarray(opened(made.content)), np.asarray(exact)) < 4
