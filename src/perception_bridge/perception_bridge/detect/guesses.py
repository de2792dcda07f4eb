"""Asks a vision-language model what an object might be, in words of its own."""

import copy
import re
from collections import defaultdict
from typing import Any

from PIL import Image

from clamp_core.interrupt import checkpoint
from clamp_core.models.cache import cache_arguments, load_model, load_processor, single_tile
from clamp_core.scene import Kind
from perception_bridge.colors import COLOR_NAMES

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
    """Nouns with their rough probabilities. Depth tells the model the kind, which shading alone may not."""
    import torch
    from transformers import DynamicCache

    processor = load_processor(model_name)
    model = load_model("AutoModelForImageTextToText", model_name, device)
    questions = [
        (
            f"What {'container' if kind == 'container' else 'object'} is on the table? Answer with one word.",
            "",
        ),
        (f"Name this {_CALLED[kind]}.", " It is a"),
    ]
    nouns: dict[str, float] = defaultdict(float)
    cache = DynamicCache()
    cached: list[int] = []
    with torch.inference_mode():
        for question, lead in questions:
            checkpoint()
            turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": question}]}
            text = processor.apply_chat_template([turn], add_generation_prompt=True) + lead
            inputs = processor(text=text, images=[crop], return_tensors="pt", **single_tile(model_name))
            inputs = inputs.to(device=model.device, dtype=model.dtype)
            tokens = inputs["input_ids"][0].tolist()
            if cached:
                # The questions follow the image, so it is encoded once.
                shared = next(i for i, (a, b) in enumerate(zip(tokens, cached, strict=False)) if a != b)
                cache.crop(shared - len(cached))
                inputs = {"input_ids": inputs["input_ids"][:, shared:]}
            logits = model(**inputs, **cache_arguments(model, cache), logits_to_keep=1).logits
            cached = tokens
            for answer, probability in _answers(model, processor, copy.deepcopy(cache), logits[0, -1]):
                words = _END_OF_PHRASE.split(answer.lower())[0].replace(",", " ").split()
                if words and len(words[-1]) > 2 and words[-1] not in _NOT_NOUNS:
                    nouns[words[-1]] += probability / len(questions)
    return dict(nouns)


def _answers(model: Any, processor: Any, cache: Any, logits: Any) -> list[tuple[str, float]]:
    """The likeliest first tokens, each continued greedily."""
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
    return [
        (t, p) for t, p in zip(texts, probabilities.tolist(), strict=True) if _END_OF_PHRASE.search(t.lower())
    ]
