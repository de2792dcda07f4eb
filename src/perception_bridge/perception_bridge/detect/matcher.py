"""Scores how well words fit a picture, with SigLIP."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from clamp_core.arrays import Floats
from clamp_core.models.cache import load_model, load_pretrained

# SigLIP was trained on text padded to this many tokens, and misreads any other length.
_TEXT_TOKENS = 64
_PHRASES_KEPT = 4096


class PhraseMatcher:
    def __init__(self, model: str, device: str) -> None:
        self._name = model
        self._device = device
        self._text_embedding = lru_cache(_PHRASES_KEPT)(self._embed_text)

    def embed(self, pictures: Sequence[Image.Image]) -> Floats:
        """Returns one embedding for several pictures of one thing."""
        model = load_model("AutoModel", self._name, self._device)
        inputs = load_pretrained("AutoProcessor", self._name)(images=list(pictures), return_tensors="pt")
        features = model.get_image_features(**inputs.to(device=model.device, dtype=model.dtype)).pooler_output
        return np.asarray(_unit(features.float().cpu().numpy()).mean(axis=0))

    def fit(self, picture: Floats, phrase: str) -> float:
        """Returns the log-odds that the phrase is the picture's caption. Good names reach -3 and above."""
        model = load_model("AutoModel", self._name, self._device)
        cosine = picture @ self._text_embedding(phrase)
        return float(cosine * model.logit_scale.float().exp().item() + model.logit_bias.item())

    def _embed_text(self, phrase: str) -> Floats:
        model = load_model("AutoModel", self._name, self._device)
        inputs = load_pretrained("AutoProcessor", self._name).tokenizer(
            [f"a photo of a {phrase}."],
            padding="max_length",
            truncation=True,
            max_length=_TEXT_TOKENS,
            split_special_tokens=True,
            return_tensors="pt",
        )
        features = model.get_text_features(input_ids=inputs["input_ids"].to(model.device)).pooler_output
        return _unit(features[0].float().cpu().numpy())


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
