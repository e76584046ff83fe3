"""Makes training scenes from labelled photos.

Saliency datasets show one large, central object. Real use also has small, off-centre, cut-off and
several objects, plain graphics, and nothing at all, so those are made here. A scene is a uint8 array
[H, W, 4]: RGB and the mask.
"""

from collections.abc import Sequence

import numpy as np
import torch

from ifisl_fast.models.graph import Array

from .camouflage import match_colours, shift_focus
from .photos import resize
from .schedules import Schedule

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def _extent(scene: Array) -> tuple[slice, slice]:
    """The rows and columns that hold the object; all of them if there is none."""
    mask = scene[..., 3] > 127
    rows, columns = mask.any(axis=1), mask.any(axis=0)
    return (
        slice(rows.argmax(), len(rows) - rows[::-1].argmax()),
        slice(columns.argmax(), len(columns) - columns[::-1].argmax()),
    )


class Scenes:
    """An endless, seeded supply of `side` x `side` scenes."""

    def __init__(self, photos: Sequence[Array], side: int, schedule: Schedule, seed: int) -> None:
        self._photos, self._side, self._schedule = photos, side, schedule
        self._random = np.random.default_rng(seed)
        self._queue: list[int] = []

    def draw(self) -> Array:
        shares = {
            self._cropped: 0.43,
            self._close_up: 0.04,
            self._zoomed_out: 0.15,
            self._pasted: 0.19,
            self._adjoined: 0.03,
            self._background: 0.12,
            self._blank: 0.02,
            self._graphic: 0.02,
        }
        make = list(shares)[self._random.choice(len(shares), p=list(shares.values()))]
        return self._recoloured(make())

    def _chance(self, probability: float) -> bool:
        return probability > 0 and self._random.random() < probability

    def _photo(self) -> Array:
        if not self._queue:
            self._queue = list(self._random.permutation(len(self._photos)))
        photo = self._photos[self._queue.pop()]
        if self._chance(0.5):
            photo = match_colours(photo, self._random.uniform(0.3, 0.9), self._random.random())
        if self._chance(self._schedule.focus_shifted):
            photo = shift_focus(photo, self._random.random())
        return photo[:, ::-1] if self._chance(0.5) else photo

    def _fitted(self, scene: Array) -> Array:
        return resize(scene, self._side, self._side)

    def _window(self, scene: Array, least: float, most: float = 1.0) -> Array:
        size = np.ceil(self._random.uniform(least, most, 2) * scene.shape[:2]).astype(int)
        top, left = self._random.integers(scene.shape[:2] - size + 1)
        return scene[top : top + size[0], left : left + size[1]]

    def _cropped(self) -> Array:
        photo = self._photo()
        window = self._window(photo, 0.55 if self._chance(0.5) else 0.85)
        return self._fitted(window if window[..., 3].sum() > 0.3 * photo[..., 3].sum() else photo)

    def _close_up(self) -> Array:
        photo = self._photo()
        box = []
        for extent in _extent(photo):
            before, after = np.rint(self._random.uniform(-0.1, 0.3, 2) * (extent.stop - extent.start))
            box.append(slice(max(0, extent.start - int(before)), extent.stop + int(after)))
        window = photo[tuple(box)]
        return self._fitted(window if min(window.shape[:2]) > 60 else photo)

    def _zoomed_out(self) -> Array:
        """Grows the margins around the object by mirroring them, which leaves no seam on the object."""
        scene = self._photo()
        zoom = self._random.uniform(0.15, 1.2) ** 2
        for axis, extent in enumerate(_extent(scene)):
            length = scene.shape[axis]
            before = round(self._random.uniform(0, zoom) * length)
            after = round(zoom * length) - before
            index = np.arange(length)
            # Where a margin is too thin to pass for background, the object is mirrored with it.
            start = extent.start if extent.start > length / 12 else length
            stop = extent.stop if length - extent.stop > length / 12 else 0
            leading = np.pad(index[:start], (before, 0), "symmetric")[:before]
            trailing = np.pad(index[stop:], (0, after), "symmetric")[length - stop :]
            scene = scene.take(np.concatenate([leading, index, trailing]), axis)
        return self._fitted(scene)

    def _adjoined(self) -> Array:
        axis = int(self._random.integers(2))
        return self._fitted(np.concatenate([self._cropped(), self._cropped()], axis))

    def _background(self) -> Array:
        for _ in range(20):
            photo = self._photo()
            for most in np.linspace(0.9, 0.35, 24):
                window = self._window(photo, 0.22, most)
                if not window[::2, ::2, 3].any():
                    if self._chance(0.4):  # mirrored, so that not every empty scene is blurred by enlarging
                        window = np.pad(
                            window, [(n // 2, n // 2) for n in window.shape[:2]] + [(0, 0)], "symmetric"
                        )
                    return self._fitted(window)
        return self._blank()

    def _pasted(self) -> Array:
        empty = self._chance(0.45)
        scene = self._background() if empty else self._zoomed_out() if self._chance(0.5) else self._cropped()
        ground = scene.copy()
        cutout = self._cutout()
        for _ in range(self._random.choice([1, 1, 2, 3])):
            if self._chance(0.5):
                # A decoy has an object's outline and seam, but is cut from the scene itself.
                decoy = self._scaled(self._cutout())
                top, left = self._random.integers(self._side - np.array(decoy.shape[:2]) + 1)
                patch = ground[top : top + decoy.shape[0], left : left + decoy.shape[1]]
                self._paste(scene, patch, decoy[..., 3:])
            piece = self._scaled(cutout)
            # Objects in the wild share their surroundings' light, and some hide in them.
            cast = ground[::8, ::8, :3].mean((0, 1)) - piece[::4, ::4, :3].mean((0, 1))
            colours = (piece[..., :3] + self._random.uniform(0, 0.7) * cast).clip(0, 255)
            self._paste(scene, np.dstack([colours, np.full(piece.shape[:2], 255)]), piece[..., 3:])
            cutout = cutout[:, ::-1] if self._chance(0.5) else self._cutout()
        return scene

    def _cutout(self) -> Array:
        photo = self._photo()
        return photo[_extent(photo)]

    def _scaled(self, cutout: Array) -> Array:
        scale = self._random.uniform(0.18, 0.65) * self._side / max(cutout.shape[:2])
        size = scale * np.array(cutout.shape[:2]) * self._random.uniform(0.8, 1.25, 2)
        return resize(cutout, *np.ceil(size).astype(int).tolist())

    def _paste(self, scene: Array, piece: Array, alpha: Array) -> None:
        """Blends `piece` in at a random place, where up to a fifth of it may lie outside."""
        size = np.array(piece.shape[:2])
        corner = self._random.integers(-(size // 5), self._side - size + size // 5 + 1)
        start, stop = np.maximum(corner, 0), np.minimum(corner + size, self._side)
        inside = tuple(map(slice, start - corner, stop - corner))
        target = scene[tuple(map(slice, start, stop))]
        target[:] = np.rint(
            target + alpha[inside] / np.float32(255) * (piece[inside].astype(np.float32) - target)
        )

    def _blank(self) -> Array:
        """A flat colour or a gradient, with or without noise."""
        y, x = np.mgrid[: self._side, : self._side] / self._side
        first, second = self._colour(), self._colour()
        slope = self._random.choice([x, y, (x + y) / 2, (x + 1 - y) / 2])[..., None] * self._chance(0.5)
        pixels = first + (second - first) * slope
        if self._chance(0.5):
            cells = max(1, self._side // self._random.choice([1, 1, 2, 4]))
            noise = self._random.integers(
                256, size=(cells, cells, self._random.choice([1, 3])), dtype=np.uint8
            )
            pixels += min(1, self._random.uniform(0, 1.3) ** 2) * (self._fitted(noise) - pixels)
        return np.dstack([pixels, np.zeros_like(x)]).round().astype(np.uint8)

    def _colour(self) -> Array:
        return self._random.uniform(-50, 305, 1 if self._chance(0.3) else 3).clip(0, 255) * np.ones(3)

    def _graphic(self) -> Array:
        """Plain discs, boxes and diamonds on a plain ground."""
        scene = self._blank()
        y, x = np.mgrid[: self._side, : self._side]
        for _ in range(self._random.choice([1, 1, 2, 3])):
            centre = self._random.uniform(0.15, 0.85, 2) * self._side
            radii = self._random.uniform(0.06, 0.3) * self._random.uniform(0.75, 1.3, 2) * self._side
            offsets = np.stack([(y - centre[0]) / radii[0], (x - centre[1]) / radii[1]])
            distance = np.linalg.norm(offsets, self._random.choice([1, 2, 2, np.inf, np.inf]), axis=0)
            alpha = ((1 - distance) * radii.min() + 0.5).clip(0, 1)[..., None]
            ground = scene[int(centre[0]), int(centre[1]), :3]
            colour = max((self._colour() for _ in range(3)), key=lambda c: np.abs(c - ground).sum())
            scene = np.rint(scene + alpha * (np.append(colour, 255) - scene)).astype(np.uint8)
        return scene

    def _recoloured(self, scene: Array) -> Array:
        """Changes saturation (at times to grey), contrast, brightness and colour balance."""
        grey = self._chance(0.1)
        saturation = 0 if grey else self._random.uniform(0.4, 1.2)
        contrast = self._random.uniform(0.65, 1.2)
        balance = self._random.uniform(0.92, 1.08, (1 if grey else 3, 1))
        mix = contrast * balance * (saturation * np.eye(3) + (1 - saturation) * _LUMA)
        shift = (1 - contrast) * self._random.uniform(0, 160) + self._random.uniform(-12, 12)
        matrix = np.eye(4, dtype=np.float32)
        matrix[:3, :3] = mix
        values = torch.from_numpy(scene).float() @ torch.from_numpy(matrix.T)
        return values.add_(torch.tensor([shift, shift, shift, 0])).round_().clamp_(0, 255).byte().numpy()
