"""Stand-in weights, for a network whose real ones cannot always be fetched."""

import numpy as np
from safetensors.numpy import save_file

VGG19 = [64, 64, "M", 128, 128, "M", *[256] * 4, "M", *[512] * 4, "M", *[512] * 4]


def seeded_vgg19_weights(path):
    """Write He-initialised VGG19 convolutions under torchvision's names, and return `path`."""
    random = np.random.default_rng(19)
    tensors, index, inputs = {}, 0, 3
    for outputs in VGG19:
        if outputs == "M":
            index += 1
            continue
        weight = random.standard_normal((outputs, inputs, 3, 3), np.float32)
        tensors[f"features.{index}.weight"] = weight * np.float32((2 / (9 * inputs)) ** 0.5)
        tensors[f"features.{index}.bias"] = 0.05 * random.standard_normal(outputs, np.float32)
        index, inputs = index + 2, outputs
    save_file(tensors, path)
    return path
