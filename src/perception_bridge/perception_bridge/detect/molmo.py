"""Asks a Molmo model, local or served, about an image."""

import base64
import io
import logging
import math
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from typing import Any, NamedTuple, Protocol
from urllib.parse import urldefrag

from PIL import Image, ImageDraw

from clamp_core.config import is_server
from clamp_core.errors import SetupError
from clamp_core.models.cache import load_model, load_pretrained, loading
from clamp_core.models.endpoint import Endpoint
from perception_bridge.detect.points import ImagePoint, points_in

log = logging.getLogger(__name__)

_MAX_TOKENS = 1024
_NATIVE = ("molmo2", "molmo3")
_TEST_SPOTS = ((0.2, 0.7), (0.8, 0.3))
_TEST_SIDE = 448
_TEST_RADIUS = 0.08


class Reply(NamedTuple):
    text: str
    points: list[ImagePoint]


class Pointer(Protocol):
    def ask(self, image: Image.Image, question: str) -> Reply:
        """Returns the answer, with its points as fractions of the image's width and height."""


def pointer_for(name: str, device: str) -> Pointer:
    """Returns the pointer for a server's address, a hub name or a folder. Nothing is loaded yet."""
    return ServedMolmo(name) if is_server(name) else LocalMolmo(name, device)


def require_true_aim(pointer: Pointer) -> None:
    """Raises `SetupError` if the pointer misses a known circle, as some servers have done with no error."""
    for spot in _TEST_SPOTS:
        image = Image.new("RGB", (_TEST_SIDE, _TEST_SIDE), "white")
        x, y = spot
        bounds = (x - _TEST_RADIUS, y - _TEST_RADIUS, x + _TEST_RADIUS, y + _TEST_RADIUS)
        ImageDraw.Draw(image).ellipse([_TEST_SIDE * bound for bound in bounds], "red")
        points = pointer.ask(image, "Point to the red circle.").points
        if len(points) != 1 or math.dist(points[0], spot) > _TEST_RADIUS:
            raise SetupError(
                f"Asked for a circle at {spot}, the pointer gave {points}. "
                "Check that it is a Molmo model, and try another version of its server."
            )


class ServedMolmo:
    """Through the chat completions that vLLM serves. `url` may end in `#NAME`."""

    def __init__(self, url: str) -> None:
        self._endpoint = Endpoint(url)
        self._choice = urldefrag(url).fragment

    def ask(self, image: Image.Image, question: str) -> Reply:
        png = io.BytesIO()
        image.save(png, "PNG")
        picture = {"url": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"}
        content = [{"type": "image_url", "image_url": picture}, {"type": "text", "text": question}]
        body = {
            "model": self._model,
            "messages": [{"role": "user", "content": content}],
            "temperature": 0,
            "max_tokens": _MAX_TOKENS,
            "skip_special_tokens": False,
        }
        text = self._endpoint.ask(
            "/v1/chat/completions", body, lambda reply: reply["choices"][0]["message"]["content"].strip()
        )
        return Reply(text, points_in(text))

    @cached_property
    def _model(self) -> str:
        name = self._choice or self._endpoint.ask(
            "/v1/models", None, lambda reply: str(reply["data"][0]["id"])
        )
        version = "unknown"
        with suppress(SetupError):
            version = self._endpoint.ask("/version", None, lambda reply: str(reply["version"]))
        log.info("Pointing with %s at %s, server version %s", name, self._endpoint.url, version)
        return name


class LocalMolmo:
    """Molmo2 or Molmo3, with transformers' own classes. A model's remote code is never run."""

    def __init__(self, name: str, device: str) -> None:
        self._name = name
        self._device = device

    @property
    def weights(self) -> Any:
        with loading(self._name):
            from transformers import PreTrainedConfig

            kind = PreTrainedConfig.get_config_dict(self._name)[0].get("model_type")
        if kind not in _NATIVE:
            raise SetupError(
                f"{self._name} is of the type '{kind}', and only Molmo2 and Molmo3 run here. "
                "The first Molmo's own code breaks on this transformers: serve it with vLLM, and give the "
                "server's address."
            )
        return load_model("AutoModelForImageTextToText", self._name, self._device)

    def ask(self, image: Image.Image, question: str) -> Reply:
        weights = self.weights
        processor = self._processor()
        turn = {
            "role": "user",
            "content": [{"type": "image", "image": image}, {"type": "text", "text": question}],
        }
        inputs = processor.apply_chat_template(
            [turn], add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
        ).to(device=weights.device, dtype=weights.dtype)
        output = weights.generate(
            **inputs, do_sample=False, max_new_tokens=_MAX_TOKENS, return_dict_in_generate=True
        )
        written = output.sequences[:, inputs["input_ids"].shape[1] :]
        text = processor.tokenizer.decode(written[0], skip_special_tokens=True).strip()
        if weights.config.model_type == "molmo2":
            return Reply(text, points_in(text))
        [found] = processor.post_process_grounding(written, output.grounding, inputs)
        points = []
        for part in found:
            if "points" in part:
                points += [(x, y) for x, y in part["points"].tolist()]
        return Reply(text, points)

    def _processor(self) -> Any:
        if find_spec("torchvision") is None:
            raise SetupError("Molmo's image processor needs torchvision. Run: pip install torchvision")
        return load_pretrained("AutoProcessor", self._name)
