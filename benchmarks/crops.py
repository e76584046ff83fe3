"""What crops keep: faces, people's gaze, and the subject of a clip."""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from ifisl_fast import Box, Detector, Location, _core
from ifisl_fast.images import vips
from reference.resampling import Array
from training.gaze import read_fixations

from .faces import eyes_and_mouth, find_faces, find_faces_mtcnn, holds, is_found, typology_angle
from .tables import print_table
from .variants import labelled, read_rgb

ASPECTS = {"1:1": 1, "16:9": 16 / 9, "9:16": 9 / 16}
FACE_ASPECTS = ASPECTS | {"3:1": 3}
TONES = {"dark, under 10°": (-90, 10), "middle": (10, 41), "light, over 41°": (41, 90)}

Seen = tuple[Location, list[Box]]


def rivals(image: Array, crop: Box) -> dict[str, Box]:
    """`crop`, and the other croppers' of its size."""
    size = crop.width, crop.height
    attention = vips.from_array(image).smartcrop(*size, interesting="attention")
    return {
        "ifisl_fast": crop,
        "libvips attention": Box(-attention.xoffset, -attention.yoffset, *size),
        "centre": centred(image.shape[1::-1], crop),
    }


def centred(size: tuple[int, ...], crop: Box) -> Box:
    return crop._replace(x=(size[0] - crop.width) // 2, y=(size[1] - crop.height) // 2)


def _kept(seen: list[Seen], aspect: float) -> str:
    cases = [(at.crop_box(aspect), at.size, eyes_and_mouth(faces[0])) for at, faces in seen]
    kept = [
        (holds(crop, face), holds(centred(size, crop), face))
        for crop, size, face in cases
        if face.width <= crop.width and face.height <= crop.height
    ]
    return "{:.1%} ({:.0%})".format(*np.mean(kept, axis=0))


def _kept_around_focus(seen: list[Seen], aspect: float = 16 / 9) -> str:
    """As by a service that stores only the focal point."""
    kept = []
    for at, faces in seen:
        crop, face = at.crop_box(aspect), eyes_and_mouth(faces[0])
        x, y = (
            int(np.clip(round(middle - side / 2), 0, whole - side))
            for middle, side, whole in zip(at.focus, crop[2:], at.size, strict=True)
        )
        if face.width <= crop.width and face.height <= crop.height:
            kept.append(holds(crop._replace(x=x, y=y), face))
    return f"{np.mean(kept):.1%}"


def _is_avatar(at: Location, faces: list[Box]) -> bool:
    crop = at.crop_box(1, zoom="head")
    return any(holds(crop, eyes_and_mouth(face)) and 4 * face.width >= crop.width for face in faces)


def faces_row(name: str, seen: list[Seen]) -> list[object]:
    recall = np.mean([is_found(face, at.heads) for at, faces in seen for face in faces])
    avatars = np.mean([_is_avatar(*each) for each in seen])
    kept = [*(_kept(seen, aspect) for aspect in FACE_ASPECTS.values()), _kept_around_focus(seen)]
    return [name, len(seen), *kept, f"{avatars:.1%}", f"{recall:.1%}"]


def _faces(detector: Detector, portraits: Path, osie: Path, find: Callable[[Array], list[Box]]) -> None:
    def see(files: Iterable[Path], least: int) -> Iterator[tuple[Array, Seen]]:
        for image in map(read_rgb, files):
            if len(found := find(image)) >= least:
                yield image, (detector.locate(image), found)

    # A portrait's lesser faces are most often the labeller's mistakes.
    single = see(sorted(portraits.iterdir()), 1)
    toned = [(typology_angle(image, found[0]), (at, found[:1])) for image, (at, found) in single]
    rows = [faces_row("portraits", [seen for _, seen in toned])]
    rows += [
        faces_row(f"of those, {n}", [s for a, s in toned if low <= a < high])
        for n, (low, high) in TONES.items()
    ]
    tuned, held_out = (
        [seen for _, seen in see((file for file, _ in read_fixations(osie, held_out=half)), 2)]
        for half in (False, True)
    )
    rows += [faces_row("groups", tuned + held_out), faces_row("of those, held out", held_out)]
    header = ["", "photos", *FACE_ASPECTS, "16:9 on the focus", "avatars", "heads found"]
    print_table("Faces kept (by a centre crop)", header, rows)


def faces(detector: Detector, portraits: Path, osie: Path) -> None:
    """A folder of portraits, and OSIE, whose photos with several faces count; labelled by MTCNN."""
    _faces(detector, portraits, osie, find_faces_mtcnn)


def haar(detector: Detector, portraits: Path, osie: Path) -> None:
    """The same, labelled by a Haar cascade."""
    _faces(detector, portraits, osie, find_faces)


def gaze(detector: Detector, osie: Path) -> None:
    """OSIE's images/ and fixations.mat. The half that the models did not learn from counts."""
    shares: dict[str, list[float]] = {}
    for file, fixations in read_fixations(osie, held_out=True):
        image, (xs, ys) = read_rgb(file), fixations.T
        location = detector.locate(image)
        for aspect in ASPECTS.values():
            for name, (x, y, width, height) in rivals(image, location.crop_box(aspect)).items():
                inside = (xs >= x) & (xs < x + width) & (ys >= y) & (ys < y + height)
                shares.setdefault(name, []).append(inside.mean())
    rows = ([name, *(f"{s:.1%}" for s in np.reshape(kept, (-1, 3)).mean(0))] for name, kept in shares.items())
    print_table("Fixations kept", ["", *ASPECTS], rows)


def _windows(detector: Detector, frames: list[Array]) -> dict[str, list[Box]]:
    from ifisl_fast.video.reframing import SECONDS_BETWEEN_KEYS

    stream, reframer, rate = detector.stream(), _core.Reframer(9 / 16), 24
    alone = [detector.locate(frame) for frame in frames]
    for index in range(0, len(frames), int(np.ceil(rate * SECONDS_BETWEEN_KEYS))):
        reframer.add(alone[index]._geometry, index / rate, False)
    planned = [Box(*reframer.crop_at(index / rate)) for index in range(len(frames))]
    return {
        "frame by frame": [location.crop_box(9 / 16) for location in alone],
        "a stream": [stream.locate(frame).crop_box(9 / 16) for frame in frames],
        "looking ahead, as `video` does": [box._replace(x=box.x // 2 * 2) for box in planned],
    }


def clips(detector: Detector, folder: Path) -> None:
    """A folder of datasets, each of which is a clip's frames."""
    measures: dict[str, list[tuple[float, float]]] = {}
    for clip in sorted(folder.iterdir()):
        frames, masks = zip(*labelled(clip), strict=True)
        for name, boxes in _windows(detector, list(frames)).items():
            kept = [
                m[:, b.x : b.x + b.width].sum() / m.sum()
                for m, b in zip(masks, boxes, strict=True)
                if m.any()
            ]
            jerk = np.abs(np.diff([box.x for box in boxes], 2)).mean()
            measures.setdefault(name, []).append((np.mean(kept), jerk))
    rows = (
        [name, *"{:.3f} {:.1f}".format(*np.mean(each, axis=0)).split()] for name, each in measures.items()
    )
    print_table("Reframing to 9:16", ["", "object kept", "jerk, pixels"], rows)


def _crop_alone(source: Path, target: Path) -> None:
    """Decodes, crops the middle with FFmpeg's own filter, and encodes as `video` does."""
    import av

    from ifisl_fast.video.target import choose_format

    codec = choose_format(target, None, alpha=False, is_map=False).codec
    with av.open(source) as reader, av.open(target, "w") as writer:
        video = reader.streams.video[0]
        video.codec_context.thread_type = "SLICE"
        height = video.codec_context.height
        width = round(height * 9 / 32) * 2
        encoder = writer.add_stream(codec.name, video.guessed_rate, codec.options, width=width, height=height)
        encoder.codec_context.thread_type = "AUTO"
        graph = av.filter.Graph()
        graph.link_nodes(graph.add_buffer(video), graph.add("crop", f"{width}:ih"), graph.add("buffersink"))
        graph.configure()
        for frame in reader.decode(video):
            graph.push(frame)
            frame = graph.pull()
            frame.pict_type = 0
            writer.mux(encoder.encode(frame))
        writer.mux(encoder.encode(None))


def cost(detector: Detector, video: Path) -> None:
    """A video file."""
    from ifisl_fast.video import convert

    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "out.mp4")
        runs = {
            "decoding, cropping and encoding": lambda: _crop_alone(video, target),
            "reframing": lambda: convert(video, target, detector.stream(), aspect=9 / 16),
        }
        times = []
        for run in [*runs.values()] * 3:
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
    medians = np.median(np.reshape(times, (3, 2)), axis=0)
    rows = ([name, f"{t:.2f}", f"{t / medians[0]:.2f}"] for name, t in zip(runs, medians, strict=True))
    print_table("The cost of reframing", ["", "seconds", "ratio"], rows)


def main() -> None:
    commands = {run.__name__: run for run in (faces, haar, gaze, clips, cost)}
    epilog = " ".join(f"{name}: {run.__doc__}" for name, run in commands.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog)
    parser.add_argument("measure", choices=commands)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--preset")
    options = parser.parse_args()
    commands[options.measure](Detector(options.preset), *options.paths)


if __name__ == "__main__":
    main()
