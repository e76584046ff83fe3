"""Makes training scenes from labelled photos.

Saliency datasets show one large, sharp, central object. Real use also has portraits, products, small, cut-off
and several objects, thumbnails, and nothing at all, so those are made here.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from ifisl_fast.export.ops import Array

from . import grounds
from .camouflage import match_colours, shift_focus
from .collection import Collection
from .photos import Photo, extent
from .wear import worn

# The role of the photos that a kind needs, where it is not "photo".
_NEEDS = {"portrait": "portrait", "group": "portrait", "landscape": "empty", "faint_landscape": "empty"}


class Scenes:
    """`side` x `side` scenes. `shares` says how often each kind, a method of this class, is made."""

    def __init__(self, photos: Collection, side: int, shares: Mapping[str, float], *seed: int) -> None:
        self._photos, self._side, self._random = photos, side, np.random.default_rng(seed)
        self._shares = {kind: n for kind, n in shares.items() if photos.has(_NEEDS.get(kind, "photo"))}

    def draw(self) -> Photo:
        return self.make(self.next_kind())

    def next_kind(self) -> str:
        shares = np.array(list(self._shares.values()))
        return str(self._random.choice(list(self._shares), p=shares / shares.sum()))

    def make(self, kind: str) -> Photo:
        plain: Callable[[], Photo] = getattr(self, kind)
        return worn(plain(), self._random)

    def cropped(self) -> Photo:
        photo = self._turned(self._photo())
        window = self._window(photo, 0.6 if self._chance(0.45) else 0.88)
        return self._fitted(window if _area(window) > 0.4 * _area(photo) else photo)

    def close_up(self) -> Photo:
        """The object fills the frame, or overflows it."""
        photo = self._photo()
        corner, size = extent(photo.mask)
        before, after = self._random.uniform(-0.2, 0.15, (2, 2)) * size
        window = photo.cut(corner - before, size + before + after)
        return self._fitted(window if window.shape.min() > 80 else photo)

    def portrait(self) -> Photo:
        """From a tight headshot to a half-length, at any usual aspect; or the photo as it is."""
        photo = self._turned(self._photo("portrait"))
        corner, size = extent(photo.heads)
        if self._chance(0.25) or not photo.heads.any():
            return self._fitted(self._window(photo, 0.8))
        height = size.max() * np.exp(self._random.uniform(np.log(1.25), np.log(3.6)))
        frame = np.array([height, max(height * self._random.uniform(0.65, 1.5), 1.1 * size[1])])
        room = (frame - size) * [self._random.uniform(-0.05, 0.5), self._random.uniform(0.25, 0.75)]
        window = photo.cut(corner - room, frame)
        return self._fitted(window if window.shape.min() > 90 else photo)

    def group(self) -> Photo:
        """People side by side, each from a photo of their own."""
        scene = self.portrait() if self._chance(0.4) else self.background()
        count, whole = self._random.integers(2, 6), self._chance(0.5)
        for place in self._random.permutation(count):
            person = self._piece("portrait")
            if person.shape[0] < 1.6 * person.shape[1]:  # cut off by its own frame
                continue
            height = self._side * self._random.uniform(0.7, 0.85) * (1 if whole else 1.9)
            person = person.resized(height, height * person.shape[1] / person.shape[0] * 0.8)
            corner = [self._random.uniform(0.08, 0.2) * self._side, (place + 0.5) / count * self._side]
            scene = self._paste(scene, person, np.array(corner) - [0, person.shape[1] / 2])
        return scene

    def zoomed_out(self) -> Photo:
        """Grows the margins around the object by mirroring them, which leaves no seam on the object."""
        scene, zoom = self._photo(), self._random.uniform(0.2, 1.25) ** 2
        scene = scene.resized(*scene.shape * min(1, 1.3 * self._side / (1 + zoom) / scene.shape.min()))
        for axis, (start, size) in enumerate(zip(*extent(scene.mask), strict=True)):
            length = scene.shape[axis]
            before = round(self._random.uniform(0, zoom) * length)
            after = round(zoom * length) - before
            index = np.arange(length)
            # Where a margin is too thin to pass for background, the object is mirrored with it.
            stop = start + size if length - start - size > length / 12 else 0
            leading = np.pad(index[: start if start > length / 12 else length], (before, 0), "symmetric")
            trailing = np.pad(index[stop:], (0, after), "symmetric")
            index = np.concatenate([leading[:before], index, trailing[length - stop :]])
            scene = scene.moved(partial(np.take, indices=index, axis=axis))
        return self._fitted(scene)

    def adjoined(self) -> Photo:
        """Two photos side by side."""
        pair, axis = (self.cropped(), self.cropped()), int(self._random.integers(2))
        pixels, mask, heads = (
            np.concatenate([getattr(p, name) for p in pair], axis) for name in ("pixels", "mask", "heads")
        )
        return self._fitted(Photo(pixels, mask, heads, 1, min(photo.heads_weight for photo in pair)))

    def pasted(self) -> Photo:
        """Objects from other photos, among decoys: these have the same seams, but are cut from the scene."""
        scene = self.background() if self._chance(0.5) else self.cropped()
        ground, piece = scene, self._piece()
        for _ in range(self._random.choice([1, 1, 2, 3])):
            if self._chance(0.4):
                outline = self._scaled(self._piece(), 0.18, 0.6).mask
                decoy = ground.cut(self._place(outline.shape, 0), np.array(outline.shape))
                scene = self._paste(scene, decoy.resized(*outline.shape), self._place(outline.shape), outline)
            scaled = self._scaled(piece, 0.15, 0.65)
            # Objects in the wild share their surroundings' light, and some hide in them.
            cast = self._random.uniform(0, 0.6) * np.subtract(
                cv2.mean(ground.pixels), cv2.mean(scaled.pixels)
            )
            scaled = replace(scaled, pixels=cv2.add(scaled.pixels, tuple(cast)))
            scene = self._paste(scene, scaled, self._place(scaled.shape))
            piece = piece.moved(_mirror) if self._chance(0.5) else self._piece()
        return scene

    def product(self) -> Photo:
        """One or a few things on a studio's backdrop, most often with a shadow; at times on a real ground."""
        layer = self._empty(np.zeros((self._side, self._side, 3), np.uint8))
        count = self._random.choice([1, 1, 1, 1, 1, 2, 3])
        for _ in range(count):
            piece = self._scaled(self._thing(), 0.3, 1.0 if count == 1 else 0.55)
            layer = self._paste(layer, piece, self._place(piece.shape, 0.03))
        ground = (
            self.background().pixels if self._chance(0.15) else grounds.backdrop(self._side, self._random)
        )
        if self._chance(0.7):
            ground = grounds.shadowed(ground, layer.mask, self._random)
        behind = cv2.multiply(ground, cv2.cvtColor(255 - layer.mask, cv2.COLOR_GRAY2RGB), scale=1 / 255)
        return replace(layer, pixels=cv2.add(layer.pixels, behind))

    def box(self) -> Photo:
        """A book, a case or a carton, square to the camera on a plain backdrop. It is not a framed photo."""
        face = self.blank() if self._chance(0.7) else self.background()
        whole = np.full_like(face.mask, 255)
        face = Photo.of(face.pixels, whole).resized(*self._random.uniform(0.35, 0.84, 2) * self._side)
        backdrop = grounds.backdrop(self._side, self._random)
        if self._chance(0.6):
            backdrop[:] = min(255, self._random.integers(235, 290))
        if np.abs(np.subtract(cv2.mean(face.pixels), cv2.mean(backdrop))).max() < 30:
            return self.box()
        return self._paste(self._empty(backdrop), face, self._place(face.shape, -0.08))

    def corner(self) -> Photo:
        """A small, enlarged part of a photo's background."""
        for _ in range(20):
            window = self._window(self._photos.draw("photo", self._random), 0.17, 0.35)
            if not window.mask.any():
                return self._fitted(window)
        return self.blank()

    def empty_window(self) -> Photo | None:
        """A part of a photo that holds none of its object, if one is found."""
        for _ in range(20):
            photo = self._photo()
            for most in np.linspace(0.8, 0.3, 24):
                window = self._window(photo, 0.2, most)
                if not window.mask[::2, ::2].any():
                    return window
        return None

    def background(self) -> Photo:
        if (window := self.empty_window()) is None:
            return self.blank()
        if self._chance(0.4):  # mirrored, so that not every empty scene is blurred by enlarging
            y, x = (window.shape // 2).tolist()
            window = window.moved(lambda plane: cv2.copyMakeBorder(plane, y, y, x, x, cv2.BORDER_REFLECT))
        return self._fitted(window)

    def landscape(self) -> Photo:
        """Only the expected IoU learns that it is empty. If the map did, it would blank weak objects too."""
        return replace(self._fitted(self._window(self._photo("empty"), 0.7)), mask_weight=0)

    def faint_landscape(self) -> Photo:
        """The map learns from it a little, which makes a teacher wary."""
        return replace(self.landscape(), mask_weight=0.15)

    def blank(self) -> Photo:
        make = grounds.blank if self._chance(0.75) else grounds.backdrop
        return self._empty(make(self._side, self._random))

    def _chance(self, probability: float) -> bool:
        return bool(self._random.random() < probability)

    def _empty(self, pixels: Array) -> Photo:
        return Photo.of(pixels, *np.zeros((2, *pixels.shape[:2]), np.uint8))

    def _photo(self, role: str = "photo") -> Photo:
        photo = self._photos.draw(role, self._random)
        if role == "photo" and self._chance(0.35):
            photo = match_colours(photo, self._random.uniform(0.3, 0.9), self._random.random())
        if role == "photo" and self._chance(0.12):
            photo = shift_focus(photo, self._random.random())
        return photo.moved(_mirror) if self._chance(0.5) else photo

    def _piece(self, role: str = "photo") -> Photo:
        photo = self._photo(role)
        return photo.cut(*extent(photo.mask))

    def _thing(self) -> Photo:
        if self._chance(0.06):
            alpha = grounds.shape(self._random)
            return Photo.of(grounds.blank(len(alpha), self._random), alpha, 0 * alpha)
        if self._chance(0.3) or not self._photos.has("cutout"):
            return self._piece()
        thing = self._piece("cutout")
        return replace(thing, pixels=thing.pixels[..., self._random.permutation(3)].copy())

    def _turned(self, photo: Photo) -> Photo:
        if self._chance(0.75):
            return photo
        size, angle = photo.shape[::-1].tolist(), self._random.uniform(-14, 14)
        motion = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), angle, 1 + abs(angle) / 80)
        return photo.moved(lambda plane: cv2.warpAffine(plane, motion, size, borderMode=cv2.BORDER_REFLECT))

    def _fitted(self, scene: Photo) -> Photo:
        return scene.resized(self._side, self._side)

    def _window(self, photo: Photo, least: float, most: float = 1.0) -> Photo:
        size = np.ceil(self._random.uniform(least, most, 2) * photo.shape).astype(int)
        return photo.cut(self._random.integers(photo.shape - size + 1), size)

    def _scaled(self, piece: Photo, least: float, most: float) -> Photo:
        size = piece.shape * self._random.uniform(0.8, 1.25, 2)
        return piece.resized(*size / size.max() * self._random.uniform(least, most) * self._side)

    def _place(self, size: tuple[int, ...] | Array, outside: float = 0.2) -> Array:
        """A corner at which at most that share of the piece lies outside."""
        slack = outside * np.array(size)
        return np.floor(self._random.uniform(-slack, self._side - np.array(size) + slack))

    def _paste(self, scene: Photo, piece: Photo, corner: Array, alpha: Array | None = None) -> Photo:
        """Blends `piece` in by its own mask, as an object; or by `alpha`, with the labels that it has."""
        motion = np.column_stack([np.eye(2), np.rint(corner[::-1])])

        def placed(plane: Array) -> Array:
            return cv2.warpAffine(plane, motion, (self._side, self._side), flags=cv2.INTER_NEAREST)

        if alpha is None:
            alpha, piece = piece.mask, replace(piece, mask=np.full_like(piece.mask, 255))
        share, piece = placed(alpha) / np.float32(255), piece.moved(placed)
        pairs = (piece.pixels, scene.pixels), (piece.mask, scene.mask), (piece.heads, scene.heads)
        pixels, mask, heads = (cv2.blendLinear(above, below, share, 1 - share) for above, below in pairs)
        return Photo(pixels, mask, heads, scene.mask_weight, min(scene.heads_weight, piece.heads_weight))


def _mirror(plane: Array) -> Array:
    return cv2.flip(plane, 1)


def _area(photo: Photo) -> float:
    return float(cv2.sumElems(photo.mask)[0])
