"""SAM 2.1: from points and a box in the image to the masks that they might mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from clamp_core.arrays import Mask, Pixels
from clamp_core.models.cache import load_model
from perception_bridge.masks import Window

_TRAINED_SIDE = 1024
# The encoder's windows tile only a side that is a multiple of this.
_TILE = 32
_SMALLEST_SIDE = 256
_MEAN = (0.485, 0.456, 0.406)
_DEVIATION = (0.229, 0.224, 0.225)
# SAM's labels for a point on the thing, and for the corners of its box.
_ON_THING = 1
_CORNERS = (2, 3)


@dataclass(frozen=True, eq=False)
class Segment:
    mask: Mask
    score: float
    """SAM's estimate of the mask's quality, from 0 to 1."""
    is_boxed: bool = False
    """Whether a box asked for it. SAM fills a box as well as it can, even with half of a thing."""


class Prompt(NamedTuple):
    pixels: Sequence[tuple[int, int]]
    """Rows and columns on the thing."""
    box: tuple[int, int, int, int] | None = None
    """x0, y0, x1 and y1."""


class Segmenter:
    """A part of one image, encoded once.

    The time goes with the number of pixels. `Sam2Model.forward` takes only 1024 x 1024, so its parts are
    called here on a picture that is no larger than it need be.
    """

    def __init__(
        self, model: str, device: str, image: Pixels, shape: tuple[int, ...], window: Window, zoom: float
    ) -> None:
        """Encodes a window of the image, enlarged by at most `zoom`.

        The window, the zoom, the prompts and the masks are all for the image as if it had that `shape`.
        """
        import torch

        self._model = load_model("Sam2Model", model, device)
        self._shape = shape
        self._window = window
        rows, columns = window
        self._origin = np.array([columns.start, rows.start])
        self._size = np.array([columns.stop, rows.stop]) - self._origin

        zoom = min(max(zoom, _SMALLEST_SIDE / self._size.max()), _TRAINED_SIDE / self._size.max())
        width, height = np.maximum(np.round(zoom * self._size / _TILE), 2).astype(int) * _TILE
        to_image = np.divide(image.shape[1::-1], shape[::-1])
        corners = (*(self._origin * to_image), *((self._origin + self._size) * to_image))
        picture = Image.fromarray(image).resize((width, height), Image.Resampling.BICUBIC, corners)
        pixels = torch.from_numpy((np.asarray(picture) / 255 - _MEAN) / _DEVIATION).permute(2, 0, 1)[None]
        with torch.inference_mode():
            self._encode(pixels.to(self._model.device, self._model.dtype))

    def _encode(self, pixels: Any) -> None:
        import torch

        model = self._model
        fine, medium, coarse = model.vision_encoder(pixels, return_dict=True).fpn_hidden_states
        self._details = [model.mask_decoder.conv_s0(fine), model.mask_decoder.conv_s1(medium)]
        self._features = coarse + model.no_memory_embedding.reshape(1, -1, 1, 1)
        down, across = ((torch.arange(size, device=model.device) + 0.5) / size for size in coarse.shape[2:])
        places = torch.stack(torch.meshgrid(across, down, indexing="xy"), dim=-1)
        self._positions = model.shared_image_embedding(places).permute(2, 0, 1)[None]
        self._no_mask = model.prompt_encoder.no_mask_embed.weight.reshape(1, -1, 1, 1).expand_as(coarse)

    def segments(self, prompt: Prompt) -> list[Segment]:
        """Returns three masks: typically a detail, a part and a whole."""
        import torch

        places = [(column + 0.5, row + 0.5) for row, column in prompt.pixels]
        labels = [_ON_THING] * len(places)
        if prompt.box:
            places = [prompt.box[:2], prompt.box[2:], *places]
            labels = [*_CORNERS, *labels]
        scaled = (np.array(places) - self._origin) / self._size * _TRAINED_SIDE
        model = self._model
        with torch.inference_mode():
            tokens, _ = model.prompt_encoder(
                input_points=torch.tensor(scaled, dtype=torch.float32, device=model.device)[None, None],
                input_labels=torch.tensor([[labels]], device=model.device),
                input_boxes=None,
                input_masks=None,
            )
            logits, scores, *_ = model.mask_decoder(
                image_embeddings=self._features,
                image_positional_embeddings=self._positions,
                sparse_prompt_embeddings=tokens,
                dense_prompt_embeddings=self._no_mask,
                multimask_output=True,
                high_resolution_features=self._details,
            )
            size = self._size[::-1].tolist()
            logits = torch.nn.functional.interpolate(logits[0].float(), size, mode="bilinear")
        masks = np.zeros((len(logits[0]), *self._shape), bool)
        masks[(slice(None), *self._window)] = (logits[0] > 0).cpu().numpy()
        scored = zip(masks, scores[0, 0].tolist(), strict=True)
        return [Segment(mask, score, prompt.box is not None) for mask, score in scored]
