"""Scores how well words fit a picture, with SigLIP."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from clamp_core.arrays import Floats
from clamp_core.models.cache import load_matcher, load_pretrained
from clamp_core.models.passes import two_at_a_time

# SigLIP was trained on text padded to this many tokens, and misreads any other length.
_TEXT_TOKENS = 64
_PHRASES_KEPT = 4096


class PhraseMatcher:
    """Embeds pictures and phrases as unit vectors."""

    def __init__(self, model: str, device: str) -> None:
        self.name = model
        self._device = device
        self.embed_phrase = lru_cache(_PHRASES_KEPT)(lambda phrase: self.embed_phrases([phrase])[0])

    def load(self) -> None:
        """Loads everything now. Otherwise the tokenizer, which takes a second, waits for the first phrase."""
        load_pretrained("AutoImageProcessor", self.name)
        load_pretrained("AutoTokenizer", self.name)
        self._model()

    def _model(self) -> Any:
        return load_matcher(self.name, self._device)

    def embed_pictures(self, pictures: Sequence[Image.Image]) -> Floats:
        model = self._model()
        inputs = load_pretrained("AutoImageProcessor", self.name)(images=list(pictures), return_tensors="pt")
        inputs = inputs.to(device=model.device, dtype=model.dtype)
        # For a batch, torch's attention copies the pooling head's weights for every token, at twice the time.
        singles = ({key: rows[[index]] for key, rows in inputs.items()} for index in range(len(pictures)))
        outputs = two_at_a_time(lambda single: model.get_image_features(**single), singles)
        return np.concatenate([_unit_rows(output) for output in outputs])

    def embed_phrases(self, phrases: Sequence[str]) -> Floats:
        model = self._model()
        inputs = load_pretrained("AutoTokenizer", self.name)(
            [f"a photo of a {phrase}." for phrase in phrases],
            padding="max_length",
            truncation=True,
            max_length=_TEXT_TOKENS,
            split_special_tokens=True,
            return_tensors="pt",
        )
        return _unit_rows(model.get_text_features(input_ids=inputs["input_ids"].to(model.device)))

    def fit(self, picture: Floats, phrases: Floats) -> Floats:
        """Returns the log-odds that each phrase is the picture's caption. Good names reach -3 and above."""
        model = self._model()
        return np.asarray(
            phrases @ picture * model.logit_scale.float().exp().item() + model.logit_bias.item()
        )


def _unit_rows(output: Any) -> Floats:
    vectors = output.pooler_output.float().cpu().numpy()
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
