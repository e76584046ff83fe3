"""What `studio`'s networks learn from: pictures with an alpha, and the map that the backbone really gives."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import load, save
from tqdm import tqdm, trange

from ifisl_fast.atomic import write
from ifisl_fast.export.ops import Array

from ..collection import labelled_photos
from ..photos import Photo, read_photo, resize
from ..sources import Source
from ..teacher import Teacher
from ..wear import spoiled
from .scenes import Composer

UNKNOWN = 128  # a softness that is not learned from
FAVOURED = "-favoured"  # ends the name of a set that is drawn twice as often
PALE = "pale" + FAVOURED  # drawings and white products, which the backbone is least sure of
COMPOSED = "composed"  # the name of the set of made scenes


@dataclass(frozen=True)
class Example:
    pixels: Array  # uint8 [H, W, 3]
    alpha: Array  # uint8 [H, W]
    softness: Array  # uint8 [H, W]: 255 in and around hair and fur, 0 elsewhere, or UNKNOWN
    logits: Array  # float32: the backbone's map, at its own size
    exact: bool  # whether the alpha is true, and not a drawn outline

    def save(self, file: Path) -> None:
        full_colour = cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
        options = cv2.IMWRITE_JPEG_QUALITY, 98 if self.exact else 95, *full_colour
        tensors = {
            "pixels": cv2.imencode(".jpg", self.pixels, options)[1],
            "planes": cv2.imencode(".png", np.vstack([self.alpha, self.softness]))[1],
            "logits": np.ascontiguousarray(self.logits, np.float16),
            "exact": np.array([self.exact]),
        }
        write(file, save(tensors))

    @classmethod
    def read(cls, file: Path) -> Example:
        tensors = _encoded(file)
        alpha, softness = np.vsplit(cv2.imdecode(tensors["planes"], cv2.IMREAD_GRAYSCALE), 2)
        pixels = cv2.imdecode(tensors["pixels"], cv2.IMREAD_COLOR)
        return cls(pixels, alpha, softness, tensors["logits"].astype(np.float32), bool(tensors["exact"][0]))


@cache  # all the examples take about 3 GB
def _encoded(file: Path) -> dict[str, Array]:
    return load(file.read_bytes())


def disc(radius: int) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def outline_band(alpha: Array, radius: int) -> Array:
    """Whether each pixel is within about `radius` of the outline."""
    square = np.ones((2 * radius + 1,) * 2, np.uint8)
    return cv2.morphologyEx(np.uint8(alpha > 127), cv2.MORPH_GRADIENT, square) > 0


def softness_of_matte(alpha: Array) -> Array:
    """Soft where more pixels are partly covered than a hard edge, even a blurred one, would leave."""
    partial = cv2.inRange(alpha, 6, 249)
    solid = cv2.morphologyEx(np.uint8(alpha > 127) * np.uint8(255), cv2.MORPH_OPEN, disc(2))
    partial[outline_band(solid, 2)] = 0
    return np.uint8(cv2.blur(partial, (13, 13)) > 8) * np.uint8(255)


def _softness_of_photo(photo: Photo, source: Source, name: str) -> Array:
    if source.hard and re.match(source.hard, name):
        return np.zeros_like(photo.mask)
    softness = np.uint8(outline_band(photo.mask, 14)) * np.uint8(UNKNOWN)
    if source.furry and re.match(source.furry, name):
        softness[outline_band(photo.mask, 4)] = 255
    elif source.role == "portrait":
        softness[outline_band(photo.mask, 4) & (cv2.dilate(photo.heads, disc(6)) > 0)] = 255
    return softness


def example_of_photo(photo: Photo, source: Source, name: str, teacher: Teacher, seed: int) -> Example:
    # The backbone has learned many of these photos. Worn and mirrored, they leave it as unsure as new ones.
    side = teacher.side
    seen = spoiled(resize(photo.pixels, side, side), np.random.default_rng(seed))[:, ::-1]
    softness = _softness_of_photo(photo, source, name)
    return Example(photo.pixels, photo.mask, softness, teacher(seen)[:, ::-1], False)


def _folder(work: Path, name: str) -> Path:
    (folder := work / "examples" / name).mkdir(parents=True, exist_ok=True)
    return folder


def store_photos(source: Source, teacher: Teacher, work: Path) -> None:
    """Makes an example of each labelled photo that `work` has none of yet."""
    paths, label = labelled_photos(source, work)
    for seed, path in enumerate(tqdm(paths, source.name, mininterval=20)):
        favoured = source.favoured and re.match(source.favoured, path.name)
        folder = _folder(work, source.name + FAVOURED if favoured else source.name)
        if not (file := folder / f"{path.stem}.safetensors").exists():
            example_of_photo(read_photo(path, label), source, path.name, teacher, seed).save(file)


def store_scenes(composer: Composer, teacher: Teacher, work: Path, count: int, seed: int) -> None:
    """Makes those that `work` does not have yet."""
    for index in trange(count + count // 6, mininterval=20):
        name, kind = (COMPOSED, "") if index < count else (PALE, "cartoon" if index % 4 else "white")
        if not (file := _folder(work, name) / f"{seed}-{index:05}.safetensors").exists():
            pixels, alpha, hairy = composer.make(seed, index, kind=kind)
            softness = softness_of_matte(alpha) if hairy else np.zeros_like(alpha)
            Example(pixels, alpha, softness, teacher(pixels), True).save(file)


def stored_examples(work: Path) -> dict[str, list[Path]]:
    """By the name of their set."""
    folders = sorted((work / "examples").glob("*"))
    sets = {folder.name: files for folder in folders if (files := sorted(folder.glob("[!.]*.safetensors")))}
    if not sets:
        raise ValueError(f"{work} has no examples for mattes; run `matte-examples` first")
    return sets
