"""Accuracy of the presets, the methods and the peers, on folders with images/ and masks/."""

import argparse
import json
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from ifisl_fast.evaluation import MEASURES
from ifisl_fast.runtime import default_threads
from reference.resampling import Array

from .peers import ISNet, U2Net, opencv_saliency
from .tables import print_table
from .variants import Variants, open_detector, open_network, score_functions

POINT_TO_SET = {"method": "point-to-set"}

Detect = Callable[[Array], Mapping[str, Array]]


def ours(name: str) -> Detect:
    if "objectness" in (network := open_network(name)).info.outputs:  # the method does not change its map
        detector = open_detector(name)
        return lambda image: {name: detector.detect(image, dtype=np.uint8)}
    variants = {name: {}, f"{name}, point-to-set": POINT_TO_SET}
    if name in ("vgg16", "dinov2-small"):
        variants[f"{name}, its seed maps alone"] = {**POINT_TO_SET, "classifier_weight": 0}
    maps_of = Variants(network, variants)

    def detect(image: Array) -> dict[str, Array]:
        maps = maps_of(image)
        first, second, *_ = maps.values()
        return {**maps, f"{name}, mean of both": (first / 255 + second / 255) / 2}

    return detect


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", type=Path)
    parser.add_argument("--models", nargs="*", default=["fast", "quality", "studio", "dinov2-small", "vgg16"])
    parser.add_argument("--float", nargs="*", default=[], metavar="MODEL", help="score these as float too")
    parser.add_argument("--u2netp", type=Path, help="rembg's u2netp.onnx; adds it and OpenCV")
    parser.add_argument("--u2net", type=Path, help="rembg's u2net.onnx")
    parser.add_argument("--isnet", type=Path, help="IS-Net's ONNX file; see benchmarks.peers")
    parser.add_argument("--json", type=Path, help="add the scores to this file, for benchmarks.figures")
    options = parser.parse_args()

    detectors = [ours(name) for name in options.models]
    detectors += [Variants(open_network(name, "float"), {f"{name}, float": {}}) for name in options.float]
    if options.u2netp:
        peers = {"U2-Netp": U2Net(options.u2netp, default_threads()), **opencv_saliency()}
        detectors.append(lambda image: {name: peer(image) for name, peer in peers.items()})
    if options.u2net:
        full = U2Net(options.u2net, default_threads())
        detectors.append(lambda image: {"U2-Net": full(image)})
    if options.isnet:
        isnet = ISNet(options.isnet, default_threads())
        detectors.append(lambda image: {"IS-Net": isnet(image)})
    record = json.loads(options.json.read_text()) if options.json and options.json.exists() else {}
    for dataset in options.datasets:
        scores = {
            name: {metric: getattr(summary, metric) for metric in MEASURES}
            for detect in detectors
            for name, summary in score_functions(dataset, detect, boundary=True).items()
        }
        rows = [[name, *(f"{value:.3f}" for value in values.values())] for name, values in scores.items()]
        print_table(dataset.name, ["", *MEASURES.values()], rows)
        record.setdefault(dataset.name, {}).update(scores)
    if options.json:
        options.json.write_text(json.dumps(record))


if __name__ == "__main__":
    main()
