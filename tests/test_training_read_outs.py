"""The training of faces, gaze and lettering, and pruning, on small made-up sets."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFont

from ifisl_fast.models.building import build_trained, shipped_training
from ifisl_fast.models.recipe import read_recipe
from ifisl_fast.runtime.sessions import open_session

torch = pytest.importorskip("torch")

from scipy.io import savemat  # noqa: E402

from training import face_scenes, read_outs  # noqa: E402
from training.collection import Collection  # noqa: E402
from training.distilling import fitting, lessons, pruning  # noqa: E402
from training.gaze import gaze_views, read_fixations  # noqa: E402
from training.photos import Photo, save_photo  # noqa: E402
from training.readers import draw_heads  # noqa: E402
from training.schedules import DISTILLING  # noqa: E402
from training.sources import Source  # noqa: E402

DARK = np.zeros((200, 300, 3), np.uint8)


def lit(left, top, right, bottom):
    pixels = DARK.copy()
    pixels[top:bottom, left:right] = 255
    return pixels


@pytest.fixture
def folder(tmp_path):
    """As both DATA and WORK. Heads, and the places that viewers look at, are white on black."""
    for name in ("faces/images", "faces/landmarks", "gaze/images"):
        (tmp_path / name).mkdir(parents=True)
    Image.fromarray(lit(95, 50, 155, 140)).save(tmp_path / "faces/images/a_1.png")
    (tmp_path / "faces/landmarks/a_1.pts").write_text("version: 1\n{\n100 80\n150 140\n}\n")
    head = 120, 20, 160, 70
    standing = Photo.of(lit(*head), heads=draw_heads(DARK.shape, [head]))
    for name, photo in {"street-fashion": standing, "duts": Photo.of(DARK), "pets": Photo.of(DARK)}.items():
        save_photo(tmp_path / "photos" / name / "0.jpg", photo)
    viewers = [{"fix_x": [70.0, 72.0], "fix_y": [60.0, 61.0]}] * 2
    for name in ("1.png", "2.png", "3.png"):
        Image.fromarray(lit(50, 40, 90, 80)).save(tmp_path / "gaze/images" / name)
    records = [{"img": f"{number}.png", "subjects": viewers} for number in (1, 2, 3)]
    savemat(tmp_path / "gaze/fixations.mat", {"fixations": records})
    return tmp_path


def test_faces_move_with_the_pixels(folder, monkeypatch):
    monkeypatch.setattr(face_scenes, "spoiled", lambda pixels, _: pixels)
    scenes = face_scenes.FaceScenes(face_scenes.FacePhotos(folder, folder), 192, 0)
    drawn = [scenes.draw() for _ in range(30)]
    levels = [s.pixels[int(y), int(x), 0] for s in drawn for x, y in face_scenes.faces_of(s.heads)]
    assert len(levels) > 40 and min(levels) > 60


def test_gaze_moves_with_the_pixels_and_half_is_held_out(folder):
    assert [file.stem for file, _ in read_fixations(folder / "gaze", held_out=True)] == ["2"]
    views = list(gaze_views(folder / "gaze", 192, 4))
    assert len(views) == 8
    for pixels, shares in views:
        assert (shares * pixels.reshape(12, 16, 12, -1).mean((1, 3))).sum() > 150


def test_read_outs_change_no_other_output_and_a_run_resumes(folder, photo, monkeypatch):
    monkeypatch.setitem(read_outs.PLANS, "fast", read_outs.Plan(scenes=4, views=1, steps=3))
    recipe, image = read_recipe("fast"), {"image": np.ascontiguousarray(photo[None, :192, :192])}

    def outputs(trained):
        session = open_session(build_trained(recipe, trained, "int8"), 1)
        return dict(zip((o.name for o in session.get_outputs()), session.run(None, image), strict=True))

    first = read_outs.with_read_outs(recipe, shipped_training(recipe), folder, folder)
    before, after = outputs(shipped_training(recipe)), outputs(first)
    assert {role for role in after if not np.array_equal(before[role], after[role])} == {"faces", "gaze"}
    next(folder.glob("*read-outs.safetensors")).unlink()
    second = read_outs.with_read_outs(recipe, shipped_training(recipe), folder / "gone", folder)
    assert all(np.array_equal(first.tensors[name], x) for name, x in second.tensors.items())


def test_pruning_drops_what_the_other_inputs_explain():
    """Half of the inputs are mixtures of the rest, so a refit loses nothing."""
    torch.manual_seed(0)
    inputs = torch.randn(4000, 32) @ torch.randn(32, 64) + 0.001 * torch.randn(4000, 64)
    rows, weight, bias = torch.nn.functional.pad(inputs, (0, 1), value=1), torch.randn(8, 64), torch.randn(8)
    seen = pruning.Statistics(rows.T @ rows, torch.ones(8))
    steps = {len(left): (left, fit) for left, fit, _ in pruning.removals("block1.narrow", weight, bias, seen)}
    wanted = inputs @ weight.T + bias

    def error(count):
        left, fit = steps[count]
        return float((inputs[:, left] @ fit[:, :-1].T.float() + fit[:, -1] - wanted).std() / wanted.std())

    assert error(32) < 0.1 < error(16)


def test_distilling_gives_a_narrower_model_with_lettering(folder, photo, monkeypatch):
    sources = [
        Source(role, "masks", role, "authors")
        for role in ("photo", "portrait", "cutout", "empty", "background")
    ]
    for source in sources:
        box = lit(90, 50, 200, 150)
        save_photo(folder / "photos" / source.name / "0.jpg", Photo.of(box, box[..., 0], box[..., 0]))
    (font := folder / "font.ttf").write_bytes(ImageFont.load_default(9).font_bytes)
    photos = Collection(sources, folder, model_labels=False)
    material = lessons.Material(photos, face_scenes.FacePhotos(folder, folder), [[font]])
    plan = replace(
        DISTILLING["fast"][0], widths={"layer1.0.conv2": 16}, steps=2, batch=4, faces=1, graphics=1
    )
    plan = replace(plan, learning=".*", backbone_rate=1e-3, feature_weight=1)
    monkeypatch.setitem(DISTILLING, "fast", [plan])
    monkeypatch.setattr(fitting, "MEASURED_SCENES", 4)
    monkeypatch.setattr(fitting, "CALIBRATION_BATCHES", 1)
    recipe = read_recipe("fast")
    whole = shipped_training(recipe)
    trained = fitting.distilled(recipe, whole, material, folder, 0)
    assert len(trained.tensors["layer1.0.conv1.weight"]) == 16
    session = open_session(build_trained(recipe, trained, "int8"), 1)
    assert {"lettering", "graphic", "faces", "gaze"} <= {output.name for output in session.get_outputs()}
