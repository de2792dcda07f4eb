"""Asks a vision-language model what an object might be, in words of its own."""

import copy
import re
from collections import defaultdict
from typing import Any

from PIL import Image

from clamp_core.colors import COLOR_NAMES
from clamp_core.interrupt import checkpoint
from clamp_core.models.cache import cache_arguments, load_model, load_processor, single_tile
from clamp_core.scene import Kind

_BRANCHES = 7
_MAX_TOKENS = 6
_CALLED: dict[Kind, str] = {
    "object": "household object",
    "container": "empty container",
    "surface": "flat object",
}
_END_OF_PHRASE = re.compile(r"[^a-z, -]|\b(?:with|on|in|that|which|made|for|and|or)\b")
# Orange is also a thing. An oval is how anything round looks from the side.
_NOT_NOUNS = (COLOR_NAMES - {"orange"}) | {
    "grey",
    "color",
    "colour",
    "colored",
    "object",
    "item",
    "shape",
    "oval",
    "of",
    "table",
}


def guess_nouns(model_name: str, device: str, crop: Image.Image, kind: Kind) -> dict[str, float]:
    """Returns nouns for the object in the close-up, each with its rough probability."""
    import torch
    from transformers import DynamicCache

    processor = load_processor(model_name)
    model = load_model("AutoModelForImageTextToText", model_name, device)
    questions = _questions(kind)
    nouns: dict[str, float] = defaultdict(float)
    cache = DynamicCache()
    cached_tokens: list[int] = []
    with torch.inference_mode():
        for question, lead in questions:
            checkpoint()
            turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": question}]}
            text = processor.apply_chat_template([turn], add_generation_prompt=True) + lead
            inputs = processor(text=text, images=[crop], return_tensors="pt", **single_tile(model_name))
            inputs = inputs.to(device=model.device, dtype=model.dtype)
            tokens = inputs["input_ids"][0].tolist()
            if cached_tokens:
                # The questions follow the image, so it is encoded once.
                shared = _first_difference(tokens, cached_tokens)
                cache.crop(shared - len(cached_tokens))
                inputs = {"input_ids": inputs["input_ids"][:, shared:]}
            logits = model(**inputs, **cache_arguments(model, cache), logits_to_keep=1).logits
            cached_tokens = tokens
            for answer, probability in _answers(model, processor, copy.deepcopy(cache), logits[0, -1]):
                if noun := _noun_of(answer):
                    nouns[noun] += probability / len(questions)
    return dict(nouns)


def _questions(kind: Kind) -> list[tuple[str, str]]:
    """Returns each question with the start of its answer. They tell the kind, which shading may not show."""
    thing = "container" if kind == "container" else "object"
    return [
        (f"What {thing} is on the table? Answer with one word.", ""),
        (f"Name this {_CALLED[kind]}.", " It is a"),
    ]


def _first_difference(first: list[int], second: list[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next(index for index, (one, other) in pairs if one != other)


def _noun_of(answer: str) -> str | None:
    """Returns the last word of the answer's first phrase, if it can name a thing."""
    phrase = _END_OF_PHRASE.split(answer.lower())[0]
    words = phrase.replace(",", " ").split()
    if words and len(words[-1]) > 2 and words[-1] not in _NOT_NOUNS:
        return words[-1]
    return None


def _answers(model: Any, processor: Any, cache: Any, logits: Any) -> list[tuple[str, float]]:
    """Continues the likeliest first tokens greedily. Returns each finished phrase with its probability."""
    import torch

    probabilities, first = logits.float().softmax(-1).topk(_BRANCHES)
    cache.batch_repeat_interleave(_BRANCHES)
    tokens = first[:, None]
    for _ in range(_MAX_TOKENS):
        output = model(input_ids=tokens[:, -1:], **cache_arguments(model, cache))
        following = output.logits[:, -1].argmax(-1)
        tokens = torch.cat([tokens, following[:, None]], dim=1)
        texts = processor.batch_decode(tokens)
        if all(_END_OF_PHRASE.search(text.lower()) for text in texts):
            break
    answers = zip(texts, probabilities.tolist(), strict=True)
    return [(text, probability) for text, probability in answers if _END_OF_PHRASE.search(text.lower())]
