"""Composed scenes, whose alpha is exact."""

from pathlib import Path

import cv2
import numpy as np

from ifisl_fast.evaluation import pairs, read_map
from ifisl_fast.export.ops import Array

from .. import grounds
from ..collection import Collection
from ..photos import extent, resize
from ..readers import read_rgb
from ..scenes import Scenes
from .figures import figure
from .layers import cut_by_matte, cut_from_photo, layer_of, over, over_in_light, times
from .staging import lettering, painted, with_contact_shadow, with_reflection
from .strands import with_down, with_strands
from .structures import structure

SIDE = 512
_SHARES = {
    "piece": 30,
    "graphic": 11,
    "cartoon": 5,
    "drawn": 9,
    "white": 6,
    "furry": 15,
    "person": 13,
    "matte": 8,
    "true_photo": 3,
}
_HAIRY = {"furry", "person", "matte", "true_photo"}


class Composer:
    def __init__(self, photos: Collection, mattes: Path | None = None) -> None:
        """Without `mattes`, a dataset of true alphas, each scene's kind must be named."""
        self._photos = photos
        # Every second one is left for the benchmarks.
        self._true_photos = [
            np.dstack([read_rgb(image), read_map(mask)])
            for image, mask in (pairs(mattes)[::2] if mattes else ())
        ]
        self._mattes = [
            cut_by_matte(np.float32(x[..., :3]), x[..., 3] / np.float32(255)) for x in self._true_photos
        ]

    def make(self, *seed: int, kind: str = "") -> tuple[Array, Array, bool]:
        """The pixels, the alpha, and whether the object has hair or fur."""
        random = self._random = np.random.default_rng(seed)
        self._scenes = Scenes(self._photos, SIDE, {}, *seed, 1)
        kind = kind or random.choice(list(_SHARES), p=np.divide(list(_SHARES.values()), 100))
        if kind == "true_photo":
            window = self._window(self._true_photos)
            return window[..., :3].copy(), window[..., 3].copy(), True
        plain = self._chance({"graphic": 0.5, "cartoon": 0.9, "drawn": 0.6, "white": 1}.get(kind, 0.3))
        return *self._photographed(*self._staged(getattr(self, f"_{kind}")(), plain, kind)), kind in _HAIRY

    def _chance(self, probability: float) -> bool:
        return bool(self._random.random() < probability)

    def _placed(self, layer: Array, least: float = 0.45, most: float = 1.05) -> Array:
        (y, x), size = extent(255 * layer[..., 3])
        layer = layer[y : y + size[0], x : x + size[1]]
        size = size * self._random.uniform(0.75, 1.25, 2)
        size = np.ceil(size / size.max() * self._random.uniform(least, most) * SIDE).astype(int)
        angle = self._random.normal(0, self._random.choice([0, 5, 30]))
        motion = cv2.getRotationMatrix2D((size[1] / 2, size[0] / 2), angle, 1)
        motion[:, 2] += np.rint((SIDE - size) * self._random.uniform(0.15, 0.85, 2))[::-1]
        return cv2.warpAffine(resize(layer, *size), motion, (SIDE, SIDE), flags=cv2.INTER_CUBIC).clip(0)

    def _graphic(self) -> Array:
        graphic = self._photos.draw("cutout", self._random)
        if np.mean(graphic.mask > 240) < 0.8 * np.mean(graphic.mask > 15):  # no glows and shadows
            return self._graphic()
        colours = graphic.pixels[..., self._random.permutation(3)]
        return self._placed(layer_of(colours, graphic.mask / np.float32(255)), most=0.95)

    def _cartoon(self) -> Array:
        """Flat colours inside dark lines, some of them the paper's own white."""
        random = self._random
        if self._chance(0.6):
            return self._placed(figure(SIDE, random), 0.55, 0.98)
        layer = self._graphic() if self._chance(0.4) else self._piece()
        alpha = (4 * cv2.GaussianBlur(layer[..., 3], (0, 0), 2) - 1.5).clip(0, 1)
        tones = cv2.medianBlur(np.uint8(resize(layer[..., :3], 128, 128).mean(2).clip(0, 255)), 15)
        tones = cv2.GaussianBlur(resize(np.float32(tones), SIDE, SIDE), (0, 0), 4)
        areas = np.digitize(tones, np.sort(random.uniform(20, 220, random.integers(1, 4))))
        palette = np.array(
            [np.full(3, 255) if self._chance(0.5) else grounds.colour(random) for _ in range(4)]
        )
        pen = np.ones((int(random.integers(2, 6)),) * 2, np.uint8)
        lines = cv2.morphologyEx(np.uint8(np.where(alpha > 0.5, areas, 9)), cv2.MORPH_GRADIENT, pen) > 0
        ink = cv2.GaussianBlur(np.float32(lines), (0, 0), 0.6)
        return over(
            layer_of(np.full((SIDE, SIDE, 3), random.uniform(0, 60)), ink), layer_of(palette[areas], alpha)
        )

    def _piece(self) -> Array:
        """An object from a photo; by choice one that the photo's border does not cut."""
        for _ in range(3):
            photo = self._photos.draw("photo", self._random)
            if not (photo.mask[[0, -1]].any() or photo.mask[:, [0, -1]].any()):
                break
        layer = self._placed(cut_from_photo(photo.pixels, photo.mask), 0.45, 0.9)
        if self._chance(0.15):  # as straps, handles and aerials are
            return over(layer, self._placed(self._drawn(), 0.4, 0.9))
        return layer

    def _printed(self, layer: Array, colour: Array) -> Array:
        """With a label or lettering in `colour`, which may be the background's."""
        inside = cv2.erode(np.uint8(layer[..., 3] > 0.98), np.ones((int(self._random.integers(7, 40)),) * 2))
        patch = self._placed(layer_of(np.zeros((128, 128, 3)), np.ones((128, 128), np.float32)), 0.2, 0.6)
        text = lettering(SIDE, self._random)
        ink = inside * patch[..., 3].clip(0, 1) * (text if self._chance(0.6) else 1 - text)
        return times(layer, 1 - ink) + layer_of(np.broadcast_to(colour, (SIDE, SIDE, 3)), ink)

    def _furry(self) -> Array:
        photo = self._photos.draw("photo", self._random)
        return self._coated(self._placed(cut_from_photo(photo.pixels, photo.mask), 0.6, 1.3))

    def _person(self) -> Array:
        photo = self._scenes.portrait()
        return self._coated(cut_from_photo(photo.pixels, photo.mask))

    def _coated(self, layer: Array) -> Array:
        if self._chance(0.35):
            return with_strands(layer, self._random)
        layer = with_down(layer, self._random)
        return with_strands(layer, self._random) if self._chance(0.35) else layer

    def _white(self) -> Array:
        """Only its shading and its print tell it from a white backdrop."""
        random = self._random
        outline = grounds.shape(random) if self._chance(0.5) else self._photos.draw("photo", random).mask
        layer = (
            self._graphic()
            if self._chance(0.3)
            else self._placed(layer_of(resize(self._scenery(), *outline.shape), outline / np.float32(255)))
        )
        alpha = (2 * layer[..., 3] - 0.5).clip(0, 1)
        body = cv2.blur(cv2.blur(alpha, (int(random.integers(4, 60)),) * 2), (9, 9))
        side = np.roll(body, random.integers(-8, 9, 2).tolist(), (0, 1))
        grey = layer[..., :3].mean(axis=2)
        texture = random.uniform(-0.1, 0.15)
        shade = random.uniform(5, 70) * (2 - body - side) / 2 + max(texture, 0) * (255 - grey)
        colours = cv2.merge([random.uniform(243, 264) - shade] * 3) + random.normal(0, 1.5, 3).astype(
            np.float32
        )
        inked = (body > 0.97) & (grey < np.quantile(grey[alpha > 0.5], random.uniform(0, 0.25)))
        if self._chance(0.5):  # or a label, which is far easier to see than the product
            label = self._placed(layer_of(np.ones((9, 9, 3)), np.ones((9, 9), np.float32)), 0.08, 0.35)[
                ..., 3
            ]
            label[round(SIDE * random.uniform(0.45, 0.8)) :] = 0
            inked, layer = (
                (body > 0.97) & (label > 0.5),
                np.broadcast_to(grounds.colour(random), colours.shape),
            )
        colours[inked] = layer[inked, :3]
        return layer_of(colours.clip(0, 255), alpha)

    def _window(self, layers: list[Array]) -> Array:
        layer = layers[self._random.integers(len(layers))]
        size = np.int32(np.array(layer.shape[:2]) * self._random.uniform(0.55, 1, 2))
        y, x = self._random.integers(layer.shape[:2] - size + 1)
        return resize(layer[y : y + size[0], x : x + size[1]], SIDE, SIDE)[:, :: self._random.choice([-1, 1])]

    def _matte(self) -> Array:
        mix = np.eye(3)[self._random.permutation(3)] * self._random.uniform(0.4, 1.7)
        mix += self._random.uniform(0, 1) * (mix.mean() - mix)
        return self._recoloured(self._window(self._mattes), mix, self._random.exponential(15, 1).repeat(3))

    def _drawn(self) -> Array:
        return self._placed(structure(self._scenery(), self._random), 0.55)

    def _recoloured(self, layer: Array, mix: Array, shift: Array) -> Array:
        return cv2.transform(layer, np.vstack([np.column_stack([mix, shift]), [0, 0, 0, 1]]))

    def _scenery(self) -> Array:
        """A photo's background, mirrored to fill the scene, so that it can be as sharp as the object."""
        window = self._scenes.empty_window() if self._chance(0.45) else None
        pixels = (window or self._photos.draw("background", self._random)).pixels
        side = round(SIDE / np.exp(self._random.uniform(-0.1, 1.1)))
        y, x = np.maximum(side - np.array(pixels.shape[:2]), 0).tolist()
        pixels = cv2.copyMakeBorder(pixels, y // 2, y - y // 2, x // 2, x - x // 2, cv2.BORDER_REFLECT)
        y, x = self._random.integers(np.array(pixels.shape[:2]) - side + 1)
        return resize(pixels[y : y + side, x : x + side], SIDE, SIDE)

    def _staged(self, layer: Array, plain: bool, kind: str) -> tuple[Array, Array]:
        """The layer on a ground, in floats."""
        random = self._random
        white = kind == "white"
        ground = grounds.backdrop(SIDE, random) if plain else self._scenery()
        if white or (plain and self._chance(0.7 if kind == "cartoon" else 0.2)):
            ground[:] = min(255, random.integers(240, 275))
        if plain and kind in ("piece", "graphic") and self._chance(0.4):
            layer = self._printed(layer, np.array(cv2.mean(ground)[:3]))
        if not white and self._chance(0.35 if plain else 0.08):
            writing = cv2.GaussianBlur(lettering(SIDE, random), (0, 0), random.uniform(0.3, 1.2))
            ground = np.uint8(painted(np.float32(ground), writing, grounds.colour(random)))
        if not white and self._chance(0.3):  # as grey on grey, or an animal in its own surroundings
            share = random.uniform(0.5, 0.93) if plain and self._chance(0.4) else random.uniform(0, 0.45)
            layer = self._recoloured(layer, (1 - share) * np.eye(3), share * np.array(cv2.mean(ground)[:3]))
        if self._chance(0.3):  # out of focus
            layer = cv2.GaussianBlur(layer, (0, 0), random.uniform(0.3, 1.2) ** 2 + 0.2)
        alpha = layer[..., 3].clip(0, 1)
        for _ in range(random.choice([0, 1, 1, 2]) if plain else self._chance(0.25)):
            ground = grounds.shadowed(ground, np.uint8(255 * alpha), random)
        ground = np.float32(ground)
        if kind in ("piece", "graphic") and self._chance(0.2):
            ground = with_reflection(ground, layer, random)
        if kind in ("piece", "graphic", "white") and self._chance(0.3 if white else 0.65):
            ground = with_contact_shadow(ground, alpha, random)
            if self._chance(0.5):  # the object's own underside is in that shade too
                rows = np.flatnonzero(alpha.max(1) > 0.5).tolist() or [0]
                top = rows[-1] - random.uniform(0.05, 0.4) * (rows[-1] - rows[0]) - 1
                light = np.interp(np.arange(SIDE), [top, rows[-1]], [1, random.uniform(0.1, 0.8)])
                layer = layer * np.float32(np.column_stack([light, light, light, np.ones(SIDE)]))[:, None]
        blend = over if kind not in _HAIRY and self._chance(0.6) else over_in_light
        return blend(layer, ground), alpha

    def _photographed(self, pixels: Array, alpha: Array) -> tuple[Array, Array]:
        """Through a camera and a file, at times smaller than the scene."""
        random = self._random
        size = np.int32(SIDE * random.uniform(0.5, 1, 2)).tolist() if self._chance(0.3) else [SIDE, SIDE]
        pixels, alpha = resize(pixels, *size), resize(alpha, *size)
        if self._chance(0.2):
            sharpening = random.uniform(0.2, 1)
            pixels = cv2.addWeighted(pixels, 1 + sharpening, cv2.blur(pixels, (3, 3)), -sharpening, 0)
        pixels = developed(pixels, random)
        return resize(pixels, SIDE, SIDE), np.uint8(np.rint(255 * resize(alpha, SIDE, SIDE)))


def developed(pixels: Array, random: grounds.Random) -> Array:
    """In 8 bits, most often with noise and JPEG's losses."""
    if random.random() < 0.7:
        noise = random.standard_normal((*pixels.shape[:2], random.choice([1, 3])), np.float32)
        pixels = pixels + noise * np.float32(random.exponential(2))
    pixels = cv2.convertScaleAbs(cv2.max(pixels, 0.0))
    if random.random() < 0.6:
        options = cv2.IMWRITE_JPEG_QUALITY, int(98 - min(random.exponential(15), 55))
        pixels = cv2.imdecode(cv2.imencode(".jpg", pixels, options)[1], cv2.IMREAD_COLOR)
    return pixels
