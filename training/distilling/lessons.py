"""The batches that a pruned network learns from: the usual scenes, crowds of faces, and graphics."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ifisl_fast.export.ops import Array

from ..collection import Collection
from ..face_scenes import FacePhotos, FaceScenes
from ..graphics import Graphics
from ..losses import Batch
from ..mattes.scenes import Composer
from ..photos import Photo, resize
from ..read_out_losses import face_targets
from ..scenes import Scenes
from ..schedules import Distilling
from ..typesetting import UNSURE, Fonts

# The teacher is known to be wrong on these kinds of scene, so only their masks count.
_UNTAUGHT = {"box", "corner", "background", "blank"}
# These may well be taken for graphics.
_PLAIN = {"box", "blank"}
# The kinds that `Composer` makes, and not `Scenes`. It may write on their backgrounds.
_COMPOSED = {"cartoon", "white", "drawn"}


@dataclass(frozen=True)
class _Lesson:
    photo: Photo
    taught: bool = True
    drawn: bool | None = False
    lettering: Array | None = None


@dataclass(frozen=True)
class Lessons:
    batch: Batch
    taught: Tensor  # [N]: 1 where the teacher's map counts
    graphic: Tensor  # [N]: 1 for a graphic, 0 for a photo, and NaN where that is not known
    lettering: Tensor  # [N, side / 4, side / 4]: 0..1, and likewise
    faces: Tensor  # the `face_targets` of the first scenes


@dataclass(frozen=True)
class Material:
    photos: Collection
    faces: FacePhotos | None  # only where the backbone learns
    fonts: Fonts

    def draw(self, side: int, plan: Distilling, *seed: int) -> Lessons:
        scenes, composer = Scenes(self.photos, side, plan.shares, *seed, 2), Composer(self.photos)
        graphics = Graphics(self.photos, self.fonts, side, *seed, 3)
        faces = self.faces and FaceScenes(self.faces, side, *seed, 1)
        marked = [faces.draw() for _ in range(plan.faces)] if faces else []
        lessons = [_Lesson(Photo.of(scene.pixels)) for scene in marked]
        for page in (graphics.draw() for _ in range(plan.graphics)):
            lessons.append(_Lesson(Photo.of(page.pixels), True, page.drawn, page.lettering))
        while len(lessons) < plan.batch:
            kind = scenes.next_kind()
            if kind in _COMPOSED:
                photo = Photo.of(*composer.make(*seed, 4, len(lessons), kind=kind)[:2]).resized(side, side)
                lessons.append(_Lesson(photo, False, None, np.full((side, side), UNSURE, np.uint8)))
            else:
                lessons.append(
                    _Lesson(scenes.make(kind), kind not in _UNTAUGHT, None if kind in _PLAIN else False)
                )
        return Lessons(
            Batch.of([each.photo for each in lessons]),
            torch.tensor([float(each.taught) for each in lessons]),
            torch.tensor([np.nan if each.drawn is None else float(each.drawn) for each in lessons]),
            torch.from_numpy(np.stack([_cells(each.lettering, side // 4) for each in lessons])),
            torch.tensor(np.array([face_targets(scene, side // 8) for scene in marked])),
        )


def _cells(lettering: Array | None, cells: int) -> Array:
    if lettering is None:
        return np.zeros((cells, cells), np.float32)
    unsure = resize(np.uint8(lettering == UNSURE) * np.uint8(255), cells, cells) > 50
    return np.where(unsure, np.float32(np.nan), resize(lettering, cells, cells) / np.float32(255))
