"""Loads each pretrained model once a process, and torch only when one is needed."""

import inspect
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from clamp_core.errors import SetupError
from clamp_core.interrupt import checkpoint, off_the_clock

log = logging.getLogger(__name__)

_NEEDED_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Stops the clock, and explains a failure to fetch or read the model `name`."""
    try:
        with off_the_clock():
            yield
    except (OSError, ValueError, ImportError, RuntimeError) as error:
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise SetupError(
            f"Cannot load the model '{name}': {cause}\n"
            "Give a Hugging Face model name or a local folder, and check the connection."
        ) from error


def download(name: str, folder: Path | None = None) -> None:
    """Into a Hugging Face cache, without the copies of the weights in other formats."""
    from huggingface_hub import snapshot_download

    with loading(name):
        snapshot_download(name, cache_dir=folder, allow_patterns=_NEEDED_FILES, ignore_patterns="*/*")


def is_at_hand(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    with loading(name):
        weights = ("model.safetensors", "model.safetensors.index.json")
        return Path(name).is_dir() or any(
            isinstance(try_to_load_from_cache(name, file), str) for file in weights
        )


@cache
def load_pretrained(loader: str, name: str) -> Any:
    """A configuration, tokenizer or processor; `loader` names its class in transformers."""
    with loading(name):
        return getattr(_transformers(), loader).from_pretrained(name)


@cache
def load_processor(name: str) -> Any:
    """A vision-language model's processor, for still images."""
    config = load_pretrained("AutoConfig", name)
    with loading(name):
        from transformers.models.auto.processing_auto import PROCESSOR_MAPPING

        if type(config) not in PROCESSOR_MAPPING or not hasattr(config, "vision_config"):
            raise ValueError("it is not a vision-language model.")
        return without_video(PROCESSOR_MAPPING[type(config)]).from_pretrained(name)


def single_tile(name: str) -> dict[str, bool]:
    """Processor options that keep an image whole; cutting it into tiles makes a pass ten times slower."""
    options = {
        "idefics3": "do_image_splitting",
        "smolvlm": "do_image_splitting",
        "internvl": "crop_to_patches",
    }
    option = options.get(load_pretrained("AutoConfig", name).model_type)
    return {option: False} if option else {}


def without_video(processor_class: Any) -> Any:
    """Video processors need torchvision, which nothing else here does."""
    attributes = [name for name in processor_class.get_attributes() if name != "video_processor"]
    return type(
        processor_class.__name__, (processor_class,), {"get_attributes": staticmethod(attributes.copy)}
    )


@cache
def load_model(loader: str, name: str, device: str) -> Any:
    """Frozen weights on `device`; `loader` names their class in transformers."""
    log.info("Loading %s", name)
    with loading(name):
        import torch

        target = _torch_device(device)
        dtype = torch.bfloat16 if _fast_bfloat16(target) else torch.float32
        model = getattr(_transformers(), loader).from_pretrained(name, dtype=dtype)
        # A pass can take seconds, so a cancel or a time limit must reach it between layers.
        for stack in (module for module in model.modules() if isinstance(module, torch.nn.ModuleList)):
            for layer in stack:
                layer.register_forward_pre_hook(lambda *_: checkpoint())
        return model.to(target).eval().requires_grad_(False)


def cache_arguments(model: Any, key_value_cache: Any) -> dict[str, Any]:
    """The keyword arguments that make a forward pass of `model` read and extend the cache.

    transformers renamed the argument after its last release for Python 3.10, and ignores an unknown name.
    """
    name = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
    return {name: key_value_cache, "use_cache": True}


@cache
def _transformers() -> Any:
    """Quiet, except that downloads show their progress."""
    import transformers
    from huggingface_hub.utils.tqdm import are_progress_bars_disabled, enable_progress_bars

    downloads_shown = not are_progress_bars_disabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if downloads_shown:
        enable_progress_bars()
    return transformers


def _torch_device(device: str) -> str:
    import torch

    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise SetupError(f"Cannot use the device '{device}': {error}. Try 'cpu' or 'auto'.") from error
    return device


def _fast_bfloat16(device: str) -> bool:
    """Without instructions for it, bfloat16 is many times slower than float32."""
    import torch

    if device.startswith("cuda"):
        return bool(torch.cuda.is_bf16_supported())
    return device == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
