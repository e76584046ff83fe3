"""The training package, on small made-up sets."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from ifisl_fast import Detector
from ifisl_fast.export.assembly import assemble
from ifisl_fast.export.graph import Graph
from ifisl_fast.export.matte import assemble_matte
from ifisl_fast.export.trained import read_trained
from ifisl_fast.models import export
from ifisl_fast.models.building import published_backbone, shipped_training
from ifisl_fast.models.recipe import read_recipe
from ifisl_fast.runtime.sessions import open_session
from tests.scenes import disc, iou, painted

torch = pytest.importorskip("torch")

from training import fit, network  # noqa: E402
from training.__main__ import main  # noqa: E402
from training.camouflage import match_colours, shift_focus  # noqa: E402
from training.collection import Collection, stored_photos  # noqa: E402
from training.finishing import projection  # noqa: E402
from training.labelling import label_masks, vet  # noqa: E402
from training.mattes import (  # noqa: E402
    edge_batches,
    edge_fitting,
    examples,
    finishing,
    mask_batches,
    mask_fitting,
    rounds,
)
from training.photos import Photo, extent, read_photo, save_photo  # noqa: E402
from training.readers import draw_heads, prepare  # noqa: E402
from training.scenes import Scenes  # noqa: E402
from training.schedules import MATTE_SCHEDULES, SCHEDULES, SHARES  # noqa: E402
from training.sources import Source, matte_sources, read_sources  # noqa: E402

MASK = disc(120, 160, 70)
BALL = Photo.of(painted(MASK), MASK * np.uint8(255), draw_heads(MASK.shape, [(130, 60, 190, 130)]))


@pytest.fixture
def dataset(tmp_path):
    for kind in ("images", "masks"):
        (tmp_path / kind).mkdir()
    for index in range(4):
        mask = disc(90 + 20 * index, 200 - 30 * index, 50)
        Image.fromarray(painted(mask)).convert(["RGB", "L", "RGBA", "P"][index]).save(
            tmp_path / f"images/{index}.png"
        )
        Image.fromarray(mask).save(tmp_path / f"masks/{index}.png")
    return tmp_path


def collection(work, photo):
    sources = [Source(role, "masks", role, "authors") for role in ("photo", "portrait", "cutout", "empty")]
    for source in sources:
        save_photo(work / "photos" / source.name / "0.jpg", photo)
    return Collection(sources, work, model_labels=False)


def small_network(name, learning=""):
    recipe = read_recipe(name)
    # As in the rounds, lettering is left to the distilling.
    architecture = replace(
        recipe.architecture, side=64, head=replace(recipe.architecture.head, lettering_width=0)
    )
    return network.Network(architecture, published_backbone(recipe, architecture), learning)


@pytest.mark.parametrize("name", SCHEDULES)
def test_torch_and_onnx_run_the_same_network(name, photo, monkeypatch):
    monkeypatch.setattr(network, "fast_floats", torch.no_grad)
    net, images = small_network(name), torch.tensor(photo[None, :256:4, :256:4])
    torch.manual_seed(0)
    net.complete(images)
    backbone, head = net.weights()
    channels = 256 if name == "fast" else head["top.weight"].shape[1]
    weights = backbone | head | projection(torch.randn(2, channels, 8, 8))
    session = open_session(assemble(Graph(64), net.architecture, weights).model().SerializeToString(), 1)
    for role, expected in net(images).items():
        if role == "features":
            continue
        np.testing.assert_allclose(session.run([role], {"image": images.numpy()})[0], expected, atol=2e-3)


def test_a_resumed_round_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "SAVING_STEPS", 2)
    photos, plan = collection(tmp_path, BALL), replace(SCHEDULES["fast"][0], steps=3, batch=2)
    first, second = (small_network("fast", plan.learning) for _ in range(2))
    before = first.weights()[0]
    fit.fit(first, photos, plan, (0,), tmp_path / "checkpoint")
    drawn, draw = [], fit.draw_batch
    monkeypatch.setattr(fit, "draw_batch", lambda *given: drawn.append(given[-1]) or draw(*given))
    fit.fit(second, photos, plan, (0,), tmp_path / "checkpoint")
    assert drawn == [0, 3]
    for ours, theirs in zip(first.weights(), second.weights(), strict=True):
        assert all(np.array_equal(ours[name], theirs[name]) for name in ours)
    assert not np.array_equal(first.weights()[0]["layer3.0.conv1.weight"], before["layer3.0.conv1.weight"])


def test_scenes_are_seeded_and_varied(tmp_path):
    twins = [Scenes(collection(tmp_path, BALL), 64, SHARES, 1) for _ in range(2)]
    first, second = ([scenes.draw() for _ in range(150)] for scenes in twins)
    assert all(np.array_equal(a.pixels, b.pixels) for a, b in zip(first, second, strict=True))
    masks = np.stack([scene.mask for scene in first]) > 127
    shares = masks.mean(axis=(1, 2))
    assert (shares == 0).any() and ((shares > 0) & (shares < 0.06)).any() and (shares > 0.3).any()
    assert masks[:, 0].any() and masks[:, :, -1].any()


@pytest.mark.parametrize("kind", ["cropped", "close_up", "portrait", "zoomed_out", "adjoined"])
def test_labels_move_with_the_pixels(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("training.scenes.match_colours", lambda photo, *_: photo)
    white = Photo.of(np.dstack([BALL.mask] * 3), BALL.mask, BALL.mask)
    scenes = Scenes(collection(tmp_path, white), 96, SHARES, 0)
    for scene in (getattr(scenes, kind)() for _ in range(20)):
        assert iou(scene.pixels[..., 1] > 127, scene.mask > 127) > 0.95
        assert np.array_equal(scene.heads, scene.mask)


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (40, 30)])
@pytest.mark.parametrize("label", [0, 255])
def test_scenes_take_odd_photos(size, label, tmp_path):
    photo = Photo.of(np.full((*size, 3), label, np.uint8), np.full(size, label, np.uint8))
    scenes = Scenes(collection(tmp_path, photo), 32, dict.fromkeys(SHARES, 1), 0)
    assert all(scenes.draw().pixels.shape == (32, 32, 3) for _ in range(100))


def test_camouflage_hides_the_object():
    colours = np.where(MASK[..., None], (180, 90, 90), (80, 130, 90))
    photo = replace(
        BALL, pixels=np.uint8(colours + np.random.default_rng(0).integers(-20, 21, colours.shape))
    )
    matched, shifted = match_colours(photo, 1, 0.5).pixels, shift_focus(photo, 1).pixels
    assert np.abs(matched[MASK].mean(0) - matched[~MASK].mean(0)).max() < 6
    assert shifted[MASK, 2].std() < photo.pixels[..., 2].std() < shifted[~MASK, 2].std()


def test_a_heads_outline_is_its_box():
    corner, size = extent(BALL.heads)
    assert (*corner, *size) == pytest.approx((60, 130, 70, 60), abs=1)


def test_rules_drop_doubtful_labels():
    sure, elsewhere = (np.where(mask, 6, -6).astype(np.float32) for mask in (MASK, disc(120, 110, 70)))
    assert np.array_equal(vet("teacher", BALL, sure, None) > 127, MASK)
    assert vet("teacher", BALL, np.where(disc(120, 160, 45), sure, sure.clip(max=1)), None) is None
    assert vet("teacher", BALL, -np.abs(sure), None) is None
    assert vet("checked", BALL, sure, None) is BALL.mask
    assert vet("checked", BALL, elsewhere, None) is None
    tighter = np.where(disc(120, 160, 68), 6, -6)
    assert np.array_equal(vet("redrawn", BALL, sure, lambda *_: tighter) > 127, tighter > 0)
    assert vet("redrawn", BALL, sure, lambda *_: elsewhere) is None


def test_labelling_goes_on_where_it_stopped(dataset, tmp_path_factory):
    class Teacher:
        seen = 0

        def __call__(self, pixels):
            self.seen += 1
            return np.float32(np.where(pixels[::4, ::4, 0] > 150, 9, -9))

    work, teacher = tmp_path_factory.mktemp("work"), Teacher()
    source = Source(dataset.name, "images", "photo", "teacher")
    prepare(source, dataset.parent, work)
    assert not Collection([source], work, model_labels=True).has("photo")
    label_masks(teacher, source, work)
    first, grey, *_ = stored_photos(source, work)
    assert iou(read_photo(first, "vetted-mask").mask > 127, disc(90, 200, 50)) > 0.9
    assert grey.with_suffix(".dropped").exists()
    shutil.copy(first, first.with_stem("new"))
    label_masks(teacher, source, work)
    assert teacher.seen == 5
    assert Collection([source], work, model_labels=True).has("photo")
    assert not Collection([source], work, model_labels=False).has("photo")


def test_held_out_pictures_are_never_trained_on(tmp_path):
    (tmp_path / "rgba").mkdir()
    for index in range(60):
        Image.new("RGBA", (1, 1)).save(tmp_path / f"rgba/{index}.png")
    source = read_sources()["fluent"]
    used, held = set(source.files(tmp_path)), set(source.files(tmp_path, held_out=True))
    assert len(used | held) == 60 and 0 < len(held) < 15 and not used & held


def test_cards_name_every_source(photo_path):
    card = (photo_path.parents[1] / "README.md").read_text("utf-8")
    assert all(f"`{name}`" in card for name in read_sources() | matte_sources())


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fast", "quality", "studio"])
def test_fine_tuning_learns_the_users_idea_of_an_object(name, dataset):
    """Here it is the blue disc, and never the red one."""

    def scene(index):
        wanted, other = disc(70 + 25 * index, 90, 45), disc(170 - 25 * index, 230, 45)
        return np.where(wanted[..., None], np.uint8((30, 60, 230)), painted(other)), wanted

    for index in range(4):
        for kind, content in zip(("images", "masks"), scene(index), strict=True):
            Image.fromarray(content).save(dataset / f"{kind}/{index}.png")
    model, (image, wanted) = dataset / "mine.onnx", scene(4)
    assert iou(Detector(name).detect(image) > 0.5, wanted) < 0.7
    main(["fine-tune", name, str(dataset), "-o", str(model), "--steps", "40"])
    again = export(name, dataset / "again.onnx", head=dataset / "mine.head.safetensors")
    for file in (model, again):
        assert iou(Detector(model=file).detect(image) > 0.5, wanted) > 0.85
    with pytest.raises(SystemExit):
        main(["fine-tune", name, str(dataset), "-o", str(model)])


def test_mask_of_another_size_is_named(dataset, capsys):
    Image.new("L", (5, 5)).save(dataset / "masks/2.png")
    with pytest.raises(SystemExit):
        main(["fine-tune", "fast", str(dataset), "-o", str(dataset / "mine.onnx")])
    assert "2.png is 320 x 240, but its mask is 5 x 5" in capsys.readouterr().err


def test_fine_tuning_studio_trains_its_mask_network_too(dataset, monkeypatch):
    monkeypatch.setattr(finishing, "CALIBRATION_CROPS", 3)
    main(["fine-tune", "studio", str(dataset), "-o", str(dataset / "mine.onnx"), "--steps", "1"])
    head = dataset / "mine.head.safetensors"
    own, shipped = (
        read_trained(head).mattes["mask"].weights,
        shipped_training(read_recipe("studio")).mattes["mask"].weights,
    )
    assert 0 < np.abs(own["told.clues.weight"] - shipped["told.clues.weight"]).max() < 0.01
    again = Detector(model=export("studio", dataset / "again.onnx", head=head)).detect(BALL.pixels)
    assert iou(again > 0.5, MASK) > 0.95


def example_sets(work):
    logits = np.float32(np.where(MASK[::4, ::4], 6, -6))
    (folder := work / "examples" / examples.COMPOSED).mkdir(parents=True)
    examples.Example(BALL.pixels, BALL.mask, 0 * BALL.mask, logits, True).save(folder / "0.safetensors")
    return examples.stored_examples(work)


def test_a_crops_alpha_and_map_move_with_its_pixels(tmp_path, monkeypatch):
    monkeypatch.setattr(mask_batches, "recoloured", lambda pixels, _: pixels)
    sets, random = example_sets(tmp_path), np.random.default_rng(0)
    for crop in (mask_batches.draw_crop(sets, random, clicked=False) for _ in range(10)):
        colour = np.median(crop.pixels[crop.alpha == 255], axis=0)
        assert iou(np.abs(crop.pixels - colour).max(2) < 50, crop.alpha > 127) > 0.9
        assert np.mean((crop.logits > 0) == crop.inside) > 0.85


def test_a_click_lies_in_a_mistake(tmp_path):
    sets, random = example_sets(tmp_path), np.random.default_rng(0)
    crops = [mask_batches.draw_crop(sets, random, clicked=True) for _ in range(20)]
    clicks = [(crop, *click) for crop in crops for click in crop.clicks]
    assert len(clicks) > 15
    assert all(crop.inside[y, x] == keep != (crop.logits[y, x] > 0) for crop, x, y, keep in clicks)


def test_the_matte_networks_train_from_scenes_and_export(dataset, tmp_path_factory, monkeypatch):
    data, work, recipe = (
        tmp_path_factory.mktemp("data"),
        tmp_path_factory.mktemp("work"),
        read_recipe("studio"),
    )
    for name, source in matte_sources().items():
        (data / name / ("rgba" if source.reader == "rgba" else "images")).mkdir(parents=True)
    for name in ("duts", "street-fashion", "fluent", "rooms"):
        save_photo(work / "photos" / name / "0.jpg", BALL)
    main(["matte-examples", str(data), str(dataset), str(work), "--count", "12"])
    for role, batch in (("mask", 3), ("edges", 8)):
        monkeypatch.setitem(MATTE_SCHEDULES, role, replace(MATTE_SCHEDULES[role], steps=2, batch=batch))
    monkeypatch.setattr(finishing, "CALIBRATION_BATCHES", 1)
    monkeypatch.setattr(finishing, "CALIBRATION_CROPS", 2)
    monkeypatch.setattr(edge_batches, "MOST_ERROR", 256)
    main(["fit", "studio", str(work)])
    networks, random = finishing.with_mattes(recipe, work).mattes, np.random.default_rng(0)

    def exported(role, shape, inputs):
        graph = assemble_matte(Graph(None), role, shape, networks[role].weights).model()
        return open_session(graph.SerializeToString(), 1).run(None, inputs)[0][..., 0]

    def weights(role):
        return {name: network.as_tensor(x) for name, x in rounds.fitted(role, work).items()}

    shape = recipe.matte["edges"]
    clues = random.integers(256, size=(1, *shape.input), dtype=np.uint8)
    trained = edge_fitting.run(shape, weights("edges"), torch.from_numpy(clues)).numpy()
    assert np.abs(exported("edges", shape, {"clues": clues}) - trained).mean() < 0.05 * trained.std()

    shape = replace(recipe.matte["mask"], input=[mask_batches.SIDE, mask_batches.SIDE, 3])
    crops = mask_batches.Crops.of(
        [mask_batches.draw_crop(examples.stored_examples(work), random, clicked=True)]
    )
    logits = mask_fitting.run(shape, weights("mask"), crops)["mask"].numpy()
    alpha = exported("mask", shape, {"image": crops.images.numpy(), "clues": crops.clues.numpy()})
    assert np.mean((alpha > 0.5) == (logits > 0)) > 0.97
    assert np.corrcoef(alpha.ravel(), logits.ravel())[0, 1] > 0.9
