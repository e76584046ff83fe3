"""The same picture gives the same result however it is stored."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from ifisl_fast.errors import ImageError


def test_every_sample_format_gives_an_upright_map(detector, data):
    files = [path for path in data.glob("formats/*/*") if path.parent.name != "licenses"]
    assert len(files) == 72
    unknown_to_pillow = {"hpredict_cmyk", "rgb32f_bw", "rgb32f_color"}
    for path in files:
        if path.stem == "testorig12":
            with pytest.raises(ImageError, match="precision 12"):
                detector.detect(path)
            continue
        size = (32, 32) if path.stem in unknown_to_pillow else ImageOps.exif_transpose(Image.open(path)).size
        saliency = detector.detect(path)
        assert saliency.shape == size[::-1], path
        assert 0 <= saliency.min() <= saliency.max() <= 1, path


def test_the_eight_sample_orientations_agree(detector, data):
    # Each has its own number drawn on a scene with no object, so only the pixels are alike, and not the maps.
    first, *others = (
        detector.analyze(data / f"formats/exif/Landscape_{n}.jpg").picture.pixels for n in range(1, 9)
    )
    for other in others:
        upright, *flipped = (
            np.abs(np.flip(other, axes).astype(int) - first).mean() for axes in ((), 0, 1, (0, 1))
        )
        assert upright < min(flipped) / 3


@pytest.mark.parametrize(("orientation", "stored"), [*enumerate([None, 0, 3, 1, 5, 2, 6, 4], 1)])
def test_the_eight_orientations_give_one_map(detector, photo, tmp_path, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    image = Image.fromarray(photo)
    (image if stored is None else image.transpose(stored)).save(
        tmp_path / "a.png", exif=exif, compress_level=1
    )
    assert np.abs(detector.detect(tmp_path / "a.png") - detector.detect(photo)).mean() < 1e-4


@pytest.mark.parametrize("name", ["astronaut", "camera", "cat", "coffee", "rocket"])
def test_a_four_times_larger_copy_gives_the_same_crops(detector, photo_path, tmp_path, name):
    small = Image.open(photo_path.with_stem(name))
    small.resize((4 * small.width, 4 * small.height), Image.BICUBIC).save(tmp_path / "large.jpg", quality=95)
    locations = detector.locate(small), detector.locate(tmp_path / "large.jpg")
    for aspect in (1, 16 / 9, 9 / 16):
        shares = [np.divide(location.crop_box(aspect), location.size * 2) for location in locations]
        assert np.abs(shares[0] - shares[1]).max() <= 0.03


def test_transparent_pixels_are_not_salient_and_their_colours_change_nothing(detector, photo, tmp_path):
    middle = photo.shape[1] // 2
    pixels = np.dstack([photo, np.full(photo.shape[:2], 255, np.uint8)])
    pixels[:, middle:, 3] = 0
    expected = detector.detect(pixels)
    pixels[:, middle:, :3] = np.random.default_rng(0).integers(0, 256, pixels[:, middle:, :3].shape)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert np.array_equal(detector.detect(tmp_path / "a.png"), expected)
    assert expected[:, middle:].max() == 0
