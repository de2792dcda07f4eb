"""The least that a first look can cost: one SAM encoding, and one SigLIP pass for each thing."""

import torch

from benchmarks.waits.rows import seconds_of
from clamp_core.config import Models
from clamp_core.models.cache import load_matcher, load_model

FLOOR = "the models' floor"


def floor_seconds(things: int) -> float:
    """Each model gets a picture of the size that it was trained on."""
    segmenter = load_model("Sam2Model", Models.segmenter, Models.device)
    matcher = load_matcher(Models.matcher, Models.device)
    whole = _noise(segmenter, segmenter.config.prompt_encoder_config.image_size)
    close_up = _noise(matcher, matcher.config.vision_config.image_size)

    def run_both() -> None:
        # Copying a result waits for a GPU.
        segmenter.get_image_embeddings(whole)[-1].cpu()
        for _ in range(things):
            matcher.get_image_features(pixel_values=close_up).pooler_output.cpu()

    with torch.inference_mode():
        return seconds_of(run_both)


def _noise(model: torch.nn.Module, side: int) -> torch.Tensor:
    return torch.randn(1, 3, side, side).to(model.device, model.dtype)
