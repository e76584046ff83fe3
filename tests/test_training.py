"""Training, and what the shipped heads must have learned."""

import numpy as np
import pytest
from PIL import Image

from ifisl_fast.models import cached_model
from ifisl_fast.models.graph import Graph
from ifisl_fast.models.head import GraphLayers, objectness
from ifisl_fast.models.recipe import read_recipe
from ifisl_fast.runtime import open_session

torch = pytest.importorskip("torch")

from onnx_models.training.__main__ import main  # noqa: E402
from onnx_models.training.camouflage import match_colours, shift_focus  # noqa: E402
from onnx_models.training.layers import Head  # noqa: E402
from onnx_models.training.scenes import Scenes  # noqa: E402
from onnx_models.training.schedules import SCHEDULES  # noqa: E402


def finder(path):
    """A function from an RGB array to where the model's head sees an object."""
    session = open_session(path.read_bytes(), 1)
    side = session.get_inputs()[0].shape[1]

    def find(image):
        pixels = np.asarray(Image.fromarray(image).resize((side, side), Image.BILINEAR))
        logits = session.run(["objectness"], {"image": pixels[None]})[0][0, ..., 0]
        return np.asarray(Image.fromarray(logits).resize(image.shape[1::-1], Image.BILINEAR)) > 0

    return find


def disc(row, column, radius):
    y, x = np.mgrid[:240, :320]
    return np.hypot(y - row, x - column) < radius


def painted(mask, colour=(220, 40, 30), ground=(90, 140, 90)):
    return np.where(mask[..., None], colour, ground).astype(np.uint8)


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.fixture(scope="module", params=["fast", "quality"])
def find(request):
    return finder(cached_model(request.param))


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


@pytest.mark.parametrize(
    ("name", "shapes"), [("fast", [(8, 16), (8, 8), (8, 4), (8, 2)]), ("quality", [(8, 4)])]
)
def test_exported_head_matches_torch(name, shapes):
    torch.manual_seed(0)
    shape = read_recipe(name).head
    pixels = torch.randint(256, (4, 3, 64, 64), dtype=torch.uint8)
    maps = [torch.randn(4, channels, side, side) for channels, side in shapes]
    head = Head(shape)
    with torch.no_grad():
        for _ in range(5):  # gives the batch norms statistics to fold
            head(pixels, maps)
        expected = head.eval()(pixels, maps)[0, 0].numpy()

    graph = Graph(64)
    levels = [
        graph.from_float(f"in{i}", graph.constant(m[:1].permute(0, 2, 3, 1).numpy()))
        for i, m in enumerate(maps)
    ]
    graph.output("objectness", objectness(GraphLayers(graph, head.folded()), levels, shape))
    session = open_session(graph.model().SerializeToString(), 1)
    (logits,) = session.run(None, {"image": pixels[:1].permute(0, 2, 3, 1).numpy()})
    np.testing.assert_allclose(logits[0, ..., 0], expected, atol=1e-4)


def test_scenes_are_seeded_and_varied():
    photo = np.dstack([painted(disc(120, 160, 70)), disc(120, 160, 70) * np.uint8(255)])
    twins = [Scenes([photo], 64, SCHEDULES["quality"], 1) for _ in range(2)]
    first, second = (np.stack([scenes.draw() for _ in range(150)]) for scenes in twins)
    assert np.array_equal(first, second)
    masks = first[..., 3] > 127
    shares = masks.mean(axis=(1, 2))
    assert (shares == 0).any() and ((shares > 0) & (shares < 0.06)).any() and (shares > 0.3).any()
    assert masks[:, 0].any() and masks[:, :, -1].any()


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (40, 30)])
@pytest.mark.parametrize("label", [0, 255])
def test_scenes_take_odd_photos(size, label):
    scenes = Scenes([np.full((*size, 4), label, np.uint8)], 32, SCHEDULES["quality"], 0)
    assert all(scenes.draw().shape == (32, 32, 4) for _ in range(60))


def test_camouflage_hides_the_object_and_keeps_its_mask():
    mask = disc(120, 160, 60)
    colours = np.where(mask[..., None], (180, 90, 90), (80, 130, 90))
    grain = np.random.default_rng(0).integers(-20, 21, colours.shape)
    photo = np.dstack([colours + grain, 255 * mask]).astype(np.uint8)
    matched, shifted = match_colours(photo, 1, 0.5), shift_focus(photo, 1)
    assert np.abs(matched[mask, :3].mean(0) - matched[~mask, :3].mean(0)).max() < 6
    assert shifted[mask, 2].std() < photo[..., 2].std() < shifted[~mask, 2].std()
    assert (matched[..., 3] == photo[..., 3]).all() and (shifted[..., 3] == photo[..., 3]).all()


def test_command_ends_in_a_model_that_has_learned(dataset):
    main(["fast", str(dataset), "-o", str(dataset / "mine.onnx"), "--steps", "40"])
    mask = disc(150, 100, 60)
    assert iou(finder(dataset / "mine.onnx")(painted(mask)), mask) > 0.7
    with pytest.raises(SystemExit):
        main(["fast", str(dataset), "-o", str(dataset / "mine.onnx")])


def test_mask_of_another_size_is_named(dataset, capsys):
    Image.new("L", (5, 5)).save(dataset / "masks/2.png")
    with pytest.raises(SystemExit):
        main(["fast", str(dataset), "-o", str(dataset / "mine.onnx")])
    assert "2.png is 320 x 240, but its mask is 5 x 5" in capsys.readouterr().err


def test_shipped_heads_leave_empty_scenes_empty(find):
    random = np.random.default_rng(0)
    y, x = np.mgrid[:240, :320]
    flats = [np.full((240, 320, 3), colour) for colour in (0, 128, 255, (255, 0, 0), (20, 60, 200))]
    ramps = [np.dstack([x * 0.8] * 3), np.dstack([x * 0.8, y, 255 - y])]
    noises = [random.integers(256, size=(240, 320, 3)), random.normal(128, 20, (240, 320, 3))]
    assert max(find(image.astype(np.uint8)).mean() for image in flats + ramps + noises) < 0.01


@pytest.mark.parametrize(
    "mask",
    [
        disc(120, 160, 60),
        disc(40, 270, 18),
        disc(120, 15, 60),
        disc(80, 70, 40) | disc(170, 250, 35),
        np.pad(np.ones((100, 100), bool), ((70, 70), (60, 160))),
    ],
    ids=["central", "small", "cut off", "two", "square"],
)
def test_shipped_heads_find_plain_shapes(find, mask):
    assert iou(find(painted(mask)), mask) > 0.8
    assert iou(find(painted(mask, (0, 0, 0), (255, 255, 255))), mask) > 0.8
