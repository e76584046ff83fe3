"""Rewrites VGG16's stored activation ranges: `python -m onnx_models.training.ranges`."""

import json

from ifisl_fast.models.building import photo_ranges
from ifisl_fast.models.cache import DATA
from ifisl_fast.models.recipe import read_recipe
from ifisl_fast.models.weights import backbone_weights

if __name__ == "__main__":
    recipe = read_recipe("vgg16")
    ranges = photo_ranges(recipe, backbone_weights(recipe, None)[0])
    (DATA / recipe.name / "ranges.json").write_text(json.dumps(ranges).replace("], ", "],\n ") + "\n")
