"""`remove` and `new_session` take the place of rembg's."""

import inspect
import io
import pickle
from annotationlib import Format

import cv2
import numpy as np
import onnxruntime
import pytest
from PIL import Image, ImageCms
from scipy import ndimage

from ifisl_fast import Cutout, Detector, ImageError, Map, new_session, remove, render
from tests.scenes import RED, YELLOW, iou, with_balls

BALL, (ON_BALL,) = with_balls((75, 50, 28, RED), width=150, height=100)


def saved(image, format="png", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def opened(content):
    return Image.open(io.BytesIO(content))


@pytest.fixture(scope="module")
def light():
    return new_session("u2netp")


def test_the_signatures_are_those_of_rembg_2_0_103():
    def outline(function):
        signature = inspect.signature(function, annotation_format=Format.STRING)
        bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
        return str(inspect.Signature(bare))

    assert outline(new_session) == "(model_name='bria-rmbg', *args, sess_opts=None, **kwargs)"
    assert outline(remove) == (
        "(data, alpha_matting=False, alpha_matting_foreground_threshold=240, "
        "alpha_matting_background_threshold=10, alpha_matting_erode_size=10, session=None, only_mask=False, "
        "post_process_mask=False, decontaminate=False, vitmatte=False, vitmatte_model=None, bgcolor=None, "
        "force_return_bytes=False, *args, **kwargs)"
    )


def test_with_no_session_it_is_studios_cutout(photo_path):
    content = photo_path.read_bytes()
    assert remove(content) == render(Detector("studio"), content, Cutout()).content
    assert new_session().detector is new_session("isnet-general-use").detector


@pytest.mark.parametrize("only_mask", [False, True])
def test_each_type_comes_back_with_the_same_pixels(light, only_mask):
    options, content = {"session": light, "only_mask": only_mask}, saved(Image.fromarray(BALL))
    array, image = remove(BALL, **options), remove(Image.fromarray(BALL), **options)
    assert (array.dtype, array.flags.writeable, image.mode) == (np.uint8, True, "L" if only_mask else "RGBA")
    assert np.array_equal(array, image)
    assert iou((array if only_mask else array[..., 3]) > 127, ON_BALL) > 0.9
    image.load()[0, 0] = 0
    expected = render(light.detector, content, Map() if only_mask else Cutout()).content
    assert np.array_equal(opened(expected), array)
    for data in (content, bytearray(content), memoryview(content), cv2.imencode(".png", BALL[..., ::-1])[1]):
        assert remove(data, **options) == expected
    assert remove(BALL, force_return_bytes=True, **options) == expected


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "CMYK", "I;16"])
def test_every_mode_gives_8_bit_rgba(light, mode):
    image = Image.fromarray(BALL)
    image = Image.fromarray(BALL[..., 0] * np.uint16(257)) if mode == "I;16" else image.convert(mode)
    content = remove(saved(image, "tiff"), session=light)
    assert content[24:26] == bytes([8, 6])  # the PNG's depth and colour type
    assert np.array_equal(opened(content), remove(image, session=light))


def test_an_animation_gives_its_first_frame(light):
    first, second = Image.fromarray(BALL), Image.fromarray(BALL[::-1, ::-1] // 2)
    content = saved(first, save_all=True, append_images=[second])
    assert remove(content, session=light) == remove(saved(first), session=light)


def test_the_result_is_upright_and_keeps_its_profile(light):
    (exif := Image.Exif())[274] = 6
    icc = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    content = saved(Image.fromarray(BALL), "jpeg", exif=exif, icc_profile=icc)
    for result in (opened(remove(content, session=light)), remove(opened(content), session=light)):
        assert (result.size, result.info["icc_profile"]) == ((100, 150), icc)


@pytest.mark.parametrize("colour", [(0, 90, 255), [0, 90, 255, 255], (0, 90, 255, 128), (0, 0, 0, 0)])
def test_bgcolor_goes_behind_the_cutout(light, colour):
    image = Image.fromarray(BALL)
    result = remove(image, session=light, bgcolor=colour)
    behind = Image.new("RGBA", image.size, tuple(colour))
    expected = Image.alpha_composite(behind, remove(image, session=light))
    assert result.mode == "RGBA"
    assert np.abs(np.subtract(result, expected, dtype=int)).max() <= 2
    assert remove(image, session=light, bgcolor=colour, only_mask=True).mode == "L"


def test_post_processing_opens_blurs_and_thresholds(light, photo):
    soft = remove(photo, session=light, only_mask=True)
    opened = ndimage.grey_opening(soft, footprint=ndimage.generate_binary_structure(2, 1))
    hard = remove(photo, session=light, only_mask=True, post_process_mask=True)
    assert np.unique(hard).tolist() == [0, 255]
    assert iou(hard > 0, ndimage.gaussian_filter(opened.astype(float), 2) >= 127) > 0.998
    cutout = remove(photo, session=light, post_process_mask=True)
    assert np.array_equal(cutout, np.dstack([photo * (hard > 0)[..., None], hard]))


def test_only_putalpha_keeps_the_hidden_colours(light):
    plain, kept = remove(BALL, session=light), remove(BALL, session=light, putalpha=True)
    assert not plain[plain[..., 3] == 0].any()
    assert np.array_equal(kept, np.dstack([BALL, plain[..., 3]]))
    assert np.array_equal(opened(remove(BALL, session=light, putalpha=True, force_return_bytes=True)), kept)


def test_the_matting_options_are_accepted(light):
    result = remove(BALL, True, 270, 20, 11, light, decontaminate=True, vitmatte=True, cloth_category="upper")
    assert np.array_equal(result, remove(BALL, session=light))


@pytest.mark.parametrize(
    "prompt",
    [
        [{"type": "rectangle", "data": [40, 90, 160, 210]}],
        [
            {"type": "point", "data": [100, 150], "label": 1},
            {"type": "point", "data": [300, 150], "label": 0},
        ],
    ],
)
def test_a_sam_prompt_chooses_the_object(prompt):
    image, (left, _) = with_balls((100, 150, 50, RED), (300, 150, 50, YELLOW))
    assert iou(remove(image, session=new_session("sam"), only_mask=True, sam_prompt=prompt) > 127, left) > 0.9


def test_sessions(light, detector):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 3
    assert new_session("fast", sess_opts=options, providers=["CPUExecutionProvider"]).detector.threads == 3
    [mask] = pickle.loads(pickle.dumps(light)).predict(Image.fromarray(BALL))
    assert np.array_equal(mask, remove(BALL, session=detector, only_mask=True))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: new_session("u2net_cloth_seg"), ValueError, "parses clothes"),
        (lambda: new_session("withoutbg", api_key="x"), ValueError, "paid service"),
        (lambda: new_session("u3net"), ValueError, "no model 'u3net'.*u2net"),
        (lambda: remove("photo.jpg"), ValueError, "got str"),
        (lambda: remove(b"text"), ImageError, "not a JPEG"),
        (lambda: remove(BALL, session="u2net"), TypeError, "new_session"),
        (lambda: remove(BALL, bgcolor=(0, 0, 300)), ValueError, "0..255"),
        (lambda: remove(BALL, sam_prompt=[{"type": "point", "data": [1, 2]}]), ValueError, "label"),
    ],
)
def test_refusals_name_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
