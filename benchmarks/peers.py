"""What we are measured against."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.ndimage import binary_erosion

from reference.resampling import Array


class Peer(ABC):
    """An ONNX network that takes a squashed photo and gives its map, run with the runtime's defaults."""

    def __init__(self, path: Path, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    @abstractmethod
    def normalise(self, image: Image.Image) -> Array:
        """The network's input, (height, width, 3)."""

    @abstractmethod
    def levels(self, raw: Array) -> Array:
        """The network's output as uint8."""

    def prepare(self, image: Array) -> Array:
        normalised = self.normalise(Image.fromarray(image))
        return np.ascontiguousarray(normalised.transpose(2, 0, 1)[None], np.float32)

    def network(self, tensor: Array) -> Array:
        """Only this is timed, which favours the peer."""
        return self._session.run(None, {self._session.get_inputs()[0].name: tensor})[0][0, 0]

    def __call__(self, image: Array) -> Array:
        small = Image.fromarray(self.levels(self.network(self.prepare(image))))
        return np.asarray(small.resize(image.shape[1::-1], Image.Resampling.LANCZOS))


class U2Net(Peer):
    """rembg's u2net.onnx or u2netp.onnx, with rembg's pre- and post-processing."""

    def normalise(self, image: Image.Image) -> Array:
        small = np.asarray(image.resize((320, 320), Image.Resampling.LANCZOS))
        return (small / max(small.max(), 1) - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)

    def levels(self, raw: Array) -> Array:
        return (255 * (raw - raw.min()) / np.ptp(raw)).astype(np.uint8)


class ISNet(Peer):
    """IS-Net (Qin et al., 2022), as the `medium` model of IMG.LY's background-removal-node 1.4.5."""

    def normalise(self, image: Image.Image) -> Array:
        return (np.asarray(image.resize((1024, 1024), Image.Resampling.BILINEAR), np.float32) - 128) / 256

    def levels(self, raw: Array) -> Array:
        return np.rint(255 * raw.clip(0, 1)).astype(np.uint8)


def with_matting(network: U2Net) -> Callable[[Array], Array]:
    """rembg's optional matting, with its defaults: pymatting's closed form, on a trimap from the mask."""
    from pymatting import estimate_alpha_cf

    def matte(image: Array) -> Array:
        mask, square = network(image), np.ones((10, 10))
        trimap = np.full(mask.shape, 0.5)
        trimap[binary_erosion(mask > 240, square)] = 1
        trimap[binary_erosion(mask < 10, square, border_value=1)] = 0
        try:
            return np.uint8(255 * estimate_alpha_cf(image / 255, trimap))
        except ValueError:  # the trimap has no object, and rembg then keeps the mask
            return mask

    return matte


def opencv_saliency() -> dict[str, Callable[[Array], Array]]:
    def using(create: Callable[[], cv2.saliency.StaticSaliency]) -> Callable[[Array], Array]:
        return lambda image: create().computeSaliency(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].clip(0, 1)

    return {
        "OpenCV spectral residual": using(cv2.saliency.StaticSaliencySpectralResidual.create),
        "OpenCV fine-grained": using(cv2.saliency.StaticSaliencyFineGrained.create),
    }


def opencv_slic(image: Array, count: int, compactness: float, iterations: int) -> Array:
    lab = cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    step = round(np.sqrt(image.shape[0] * image.shape[1] / count))
    slic = cv2.ximgproc.createSuperpixelSLIC(lab, cv2.ximgproc.SLIC, step, compactness)
    slic.iterate(iterations)
    slic.enforceLabelConnectivity()
    return slic.getLabels()
