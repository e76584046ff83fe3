"""SAM 2.1 (Ravi et al., 2024) redraws the outline of a coarse map."""

import cv2
import numpy as np
import torch
from transformers import Sam2Config, Sam2Model

from ifisl_fast.export.ops import PIXEL_MEAN, PIXEL_STD, Array

from .photos import resize
from .torch_graph import fast_floats

REPOSITORY, REVISION = "facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5"
SIDE = 448  # its attention windows then need no padding


class Redrawer:
    def __init__(self) -> None:
        config = Sam2Config.from_pretrained(REPOSITORY, revision=REVISION, token=False)
        config.prompt_encoder_config.image_size = SIDE
        config.vision_config.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
        self._model = Sam2Model.from_pretrained(
            REPOSITORY, revision=REVISION, token=False, config=config, attn_implementation="eager"
        )

    @torch.no_grad()
    def __call__(self, pixels: Array, logits: Array) -> Array:
        """Better `logits` for `pixels`, at their size.

        Each part of the map is a prompt: its box and its logits. A box alone is worse than no redrawing.
        """
        coarse = resize(logits, SIDE // 4, SIDE // 4)
        _, parts, facts, _ = cv2.connectedComponentsWithStats(np.uint8(coarse > 0))
        areas = facts[1:, cv2.CC_STAT_AREA]
        image = torch.from_numpy((resize(pixels, SIDE, SIDE) - PIXEL_MEAN) / PIXEL_STD).float()
        drawn = np.full_like(coarse, -6)
        with fast_floats():
            embeddings = self._model.get_image_embeddings(image[None].permute(0, 3, 1, 2))
            for part in 1 + np.flatnonzero(areas > 0.05 * areas.max(initial=0)):
                x, y, width, height = 4.0 * facts[part, :4]
                alone = np.where((parts == part) | (parts == 0), coarse, -4).clip(-8, 8)
                answer = self._model(
                    image_embeddings=embeddings,
                    input_boxes=torch.tensor([[[x, y, x + width, y + height]]]).float(),
                    input_masks=1.5 * torch.from_numpy(alone)[None, None],
                    multimask_output=False,
                )
                drawn = np.maximum(drawn, answer.pred_masks[0, 0, 0].float().numpy())
        return resize(drawn.clip(-6, 6), *logits.shape) + 0.5 * logits.clip(-6, 6)
