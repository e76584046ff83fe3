"""Scenes with several faces of all sizes, whose heads' boxes come from the authors' landmarks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from ifisl_fast.export.ops import Array

from .collection import stored_photos
from .photos import extent, label_path, read_photo, resize
from .readers import head_around, read_landmarks, read_rgb
from .sources import read_sources
from .wear import spoiled

FACE_DEPTH = 0.62  # of a head's height, from its crown to the middle of its face
_LONGEST_SIDE = 512
# The photos that are taken to show no person: ImageNet's animals and food, pets, and landscapes.
_NOBODY = {"duts": "n0[17]|n02[0-5]", "pets": ".", "scenes": "."}


@dataclass(frozen=True)
class Marked:
    pixels: Array
    heads: Array  # [N, 5]: x and y of the middle, width, height, and 1 if that size is exact
    complete: Array | bool = False  # whether, or where, no face is left unmarked


def _marked_faces(folder: Path) -> list[Marked]:
    """A photo is stored once for each of its marked faces, as NAME_1, NAME_2 and so on."""
    copies, photos = defaultdict(list), []
    for file in read_sources()["faces"].files(folder):
        copies[file.stem.rpartition("_")[0] or file.stem].append(file)
    for files in tqdm(copies.values(), "faces", mininterval=10):
        pixels = read_rgb(files[0])
        scale = min(1, _LONGEST_SIDE / max(pixels.shape))
        corners = scale * np.array([head_around(read_landmarks(file)) for file in files])
        first, last = corners[:, :2], corners[:, 2:]
        heads = np.column_stack([(first + last) / 2, last - first, np.ones(len(files))])
        photos.append(Marked(resize(pixels, *(round(scale * side) for side in pixels.shape[:2])), heads))
    return photos


class FacePhotos:
    def __init__(self, data: Path, work: Path) -> None:
        sources = read_sources()
        stored = {name: stored_photos(sources[name], work) for name in (*_NOBODY, "street-fashion")}
        self.faces = _marked_faces(data / "faces")
        self.standing = [path for path in stored["street-fashion"] if label_path(path, "heads").exists()]
        self.nobody = [p for name, names in _NOBODY.items() for p in stored[name] if re.match(names, p.name)]
        self.any = stored["duts"]


class FaceScenes:
    def __init__(self, photos: FacePhotos, side: int, *seed: int) -> None:
        self._photos, self._side, self._random = photos, side, np.random.default_rng(seed)

    def draw(self) -> Marked:
        """People, and some decoys with the same seams, pasted over another photo and over each other."""
        random, ground = self._random, self._ground()
        complete = np.full((self._side, self._side), ground.complete)
        scene = Marked(resize(ground.pixels, self._side, self._side), ground.heads, complete)
        stretch = random.choice([0.56, 0.67, 0.75, 0.75, 1, 1.4])  # the network sees a photo squashed
        typical = np.exp(random.uniform(np.log(0.09), np.log(0.42) if random.random() < 0.85 else 0))
        count = 1 + random.integers(min(9, int(1.3 / typical)))
        # The first are wide views, and the last are little more than a head.
        for reach in np.sort(np.exp(random.uniform(np.log(0.7), np.log(3), count)))[::-1]:
            first = not len(scene.heads) and random.random() < 0.6
            height = self._side * typical * np.exp(random.normal(0, 0.25))
            scene = self._paste(scene, self._person(), height, stretch, 20 if first else reach)
        return Marked(spoiled(scene.pixels, random), scene.heads, scene.complete)

    def _pick[Item](self, items: Sequence[Item]) -> Item:
        return items[int(self._random.integers(len(items)))]

    def _ground(self) -> Marked:
        nobody = self._random.random() < 0.5
        path = self._pick(self._photos.nobody if nobody else self._photos.any)
        return Marked(cv2.imread(path, cv2.IMREAD_COLOR_RGB), np.zeros((0, 5)), nobody)

    def _person(self) -> Marked:
        kind = self._random.random()
        if kind < 0.17:
            return self._ground()
        if kind > 0.3:
            return self._pick(self._photos.faces)
        photo = read_photo(self._pick(self._photos.standing))
        corner, size = extent(photo.heads)
        return Marked(photo.pixels, np.array([[*(corner + size / 2)[::-1], *size[::-1], 0]]))

    def _place(self, scene: Marked, size: Array) -> Array:
        """Anywhere, or right beside another head."""
        if len(scene.heads) and self._random.random() < 0.35:
            other = self._pick(list(scene.heads))
            step = self._random.choice([-1, 1]) * self._random.uniform(0.8, 1.3), self._random.normal(0, 0.4)
            return other[:2] + (other[2:4] + size) / 2 * step
        return self._random.uniform([0.02, 0.03], [0.98, 0.85]) * self._side

    def _paste(self, scene: Marked, photo: Marked, height: float, stretch: float, reach: float) -> Marked:
        """One of the photo's heads gets that `height`, and shows with all within `reach` heads of it."""
        random, side = self._random, self._side
        shape = np.array(photo.pixels.shape[1::-1])
        head = (
            self._pick(list(photo.heads))
            if len(photo.heads)
            else np.array([*shape / 2, *[shape.min() / 3] * 2])
        )
        scales, pixels, step = height / head[3] * np.array([stretch, 1]), photo.pixels, 1
        while step * scales.mean() < 0.55:  # halving is many times quicker than any other fair shrinking
            pixels, step = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 2 * step
        angle = random.normal(0, 0.5 if random.random() < 0.15 else 0.12)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = scales[:, None] * turn * [random.choice([-1, 1]), 1]
        size = head[2:4] * scales
        middle = self._place(scene, size)
        shift = middle - linear @ head[:2]
        shrinking = linear * step
        motion = np.column_stack([shrinking, shift + shrinking.sum(1) / 2 - 0.5])

        def placed(plane: Array, border: int) -> Array:
            return cv2.warpAffine(plane, motion, (side, side), borderMode=border)

        x, y = ((np.arange(side, dtype=np.float32) + 0.5 - middle[i]) / (reach * size[i]) for i in (0, 1))
        radii = np.sqrt(x[None] ** 2 + np.where(y > 0, y / 2, y)[:, None] ** 2)  # longer below, for a body
        share = placed(np.ones(pixels.shape[:2], np.float32), cv2.BORDER_CONSTANT) * np.float32(
            (5 - 4.5 * radii).clip(0, 1)
        )
        pixels = placed(pixels, cv2.BORDER_REPLICATE)
        pixels = cv2.convertScaleAbs(pixels, alpha=random.uniform(0.55, 1.15))
        new = np.column_stack(
            [photo.heads[:, :2] @ linear.T + shift, photo.heads[:, 2:4] * scales, photo.heads[:, 4]]
        )
        heads = np.vstack([_showing(scene.heads, 1 - share), _showing(new, share)])
        complete = np.where(share > 0.3, photo.complete, scene.complete)
        return Marked(cv2.blendLinear(pixels, scene.pixels, share, 1 - share), heads, complete)


def faces_of(heads: Array) -> Array:
    """The middle of each head's face."""
    return heads[:, :2] + heads[:, 2:4] * [0, FACE_DEPTH - 0.5]


def _showing(heads: Array, share: Array) -> Array:
    x, y = np.floor(faces_of(heads)).astype(int).T
    inside = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < len(share))
    return heads[inside][share[y[inside], x[inside]] > 0.6]
