"""SAM 2.1: from a point in the image to the masks that it might belong to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from clamp_core.arrays import Mask, Pixels
from clamp_core.models.cache import load_model

_INPUT_SIDE = 1024
_MEAN = (0.485, 0.456, 0.406)
_DEVIATION = (0.229, 0.224, 0.225)


@dataclass(frozen=True, eq=False)
class Segment:
    mask: Mask
    score: float
    """SAM's estimate of the mask's quality, from 0 to 1."""


class Segmenter:
    """One image, encoded once. `Sam2Processor` needs torchvision, so the image is prepared here."""

    def __init__(self, model: str, device: str, image: Pixels) -> None:
        import torch

        self._model = load_model("Sam2Model", model, device)
        self._height, self._width = image.shape[:2]
        resized = np.asarray(Image.fromarray(image).resize((_INPUT_SIDE,) * 2, Image.Resampling.BILINEAR))
        pixels = torch.from_numpy((resized / 255 - _MEAN) / _DEVIATION).permute(2, 0, 1)[None]
        with torch.inference_mode():
            self._embeddings = self._model.get_image_embeddings(
                pixels.to(self._model.device, self._model.dtype)
            )

    def at(self, x: int, y: int) -> list[Segment]:
        """Returns three masks for column x and row y: typically a detail, a part and a whole."""
        import torch

        point = [x * _INPUT_SIDE / self._width, y * _INPUT_SIDE / self._height]
        with torch.inference_mode():
            output: Any = self._model(
                image_embeddings=self._embeddings,
                input_points=torch.tensor([[[point]]], device=self._model.device),
                input_labels=torch.ones(1, 1, 1, dtype=torch.long, device=self._model.device),
            )
            logits = torch.nn.functional.interpolate(
                output.pred_masks[0].float(), (self._height, self._width), mode="bilinear"
            )
        masks = (logits[0] > 0).cpu().numpy()
        scores = output.iou_scores[0, 0].tolist()
        return [Segment(mask, score) for mask, score in zip(masks, scores, strict=True)]
