"""Loads pretrained models, and torch only when one is needed.

A model takes seconds to load and gigabytes to hold, so a process loads each one once. `REGISTRY` holds them
all. It is the only state here, and every `load_` function goes through it.
"""

import inspect
import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clamp_core.errors import SetupError
from clamp_core.interrupt import checkpoint, off_the_clock

log = logging.getLogger(__name__)

_NEEDED_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
_WEIGHT_FILES = ("model.safetensors", "model.safetensors.index.json")


class ModelRegistry:
    """Keeps what has been loaded: weights, tokenizers, processors and configurations.

    Everyone who asks gets the same object, so nobody may change one.
    """

    def __init__(self) -> None:
        self._loaded: dict[Hashable, Any] = {}
        # One load may need another, so the lock is reentrant.
        self._loading = threading.RLock()

    def get(self, load: Callable[..., Any], *arguments: str) -> Any:
        """Returns the result of `load(*arguments)`, which is called only once. A failure is not kept.

        Loads take turns. Neither a load nor the wait for one counts against the caller's time limit.
        """
        key = (load, arguments)
        if key not in self._loaded:
            with off_the_clock(), self._loading:
                if key not in self._loaded:
                    self._loaded[key] = load(*arguments)
        return self._loaded[key]


REGISTRY = ModelRegistry()


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Stops the clock, and explains a failure to fetch or read the model `name`."""
    try:
        with off_the_clock():
            yield
    except (OSError, ValueError, ImportError, RuntimeError) as error:
        lines = str(error).strip().splitlines()
        cause = lines[0] if lines else type(error).__name__
        raise SetupError(
            f"Cannot load the model '{name}': {cause}\n"
            "Give a Hugging Face model name or a local folder, and check the connection."
        ) from error


def download(name: str, folder: Path | None = None) -> None:
    """Fetches a model into the Hugging Face cache `folder`, or the user's, with its weights in one format."""
    from huggingface_hub import snapshot_download

    with loading(name):
        snapshot_download(name, cache_dir=folder, allow_patterns=_NEEDED_FILES, ignore_patterns="*/*")


def is_at_hand(name: str) -> bool:
    """Whether the model is a local folder, or has been downloaded."""
    from huggingface_hub import try_to_load_from_cache

    with loading(name):
        if Path(name).is_dir():
            return True
        return any(isinstance(try_to_load_from_cache(name, file), str) for file in _WEIGHT_FILES)


def load_pretrained(loader: str, name: str) -> Any:
    """Returns a configuration, tokenizer or processor, or raises `SetupError`.

    `loader` names its class in transformers, and `name` is a Hugging Face name or a local folder.
    """
    return REGISTRY.get(_read_pretrained, loader, name)


def load_processor(name: str) -> Any:
    """Returns a vision-language model's processor, for still images, or raises `SetupError`."""
    return REGISTRY.get(_read_processor, name)


def load_model(loader: str, name: str, device: str) -> Any:
    """Returns frozen weights, whose forward pass calls `checkpoint` between layers, or raises `SetupError`.

    `loader` names their class in transformers, and `device` is a torch device or `auto`.
    """
    return REGISTRY.get(_read_model, loader, name, device)


def load_matcher(name: str, device: str) -> Any:
    """As `load_model`, for a model that embeds pictures and phrases, such as SigLIP."""
    return REGISTRY.get(_read_matcher, name, device)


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
    """Returns a subclass with no video processor, which would need torchvision."""
    attributes = [name for name in processor_class.get_attributes() if name != "video_processor"]
    return type(
        processor_class.__name__, (processor_class,), {"get_attributes": staticmethod(attributes.copy)}
    )


def cache_arguments(model: Any, key_value_cache: Any) -> dict[str, Any]:
    """The keyword arguments that make a forward pass of `model` read and extend the cache.

    transformers renamed the argument after its last release for Python 3.10, and ignores an unknown name.
    """
    name = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
    return {name: key_value_cache, "use_cache": True}


def _read_pretrained(loader: str, name: str) -> Any:
    with loading(name):
        return getattr(_transformers(), loader).from_pretrained(name)


def _read_processor(name: str) -> Any:
    config = load_pretrained("AutoConfig", name)
    with loading(name):
        from transformers.models.auto.processing_auto import PROCESSOR_MAPPING

        if type(config) not in PROCESSOR_MAPPING or not hasattr(config, "vision_config"):
            raise ValueError("it is not a vision-language model.")
        return without_video(PROCESSOR_MAPPING[type(config)]).from_pretrained(name)


def _read_model(loader: str, name: str, device: str) -> Any:
    log.info("Loading %s", name)
    with loading(name):
        target = _torch_device(device)
        model = getattr(_transformers(), loader).from_pretrained(name, dtype=_fastest_dtype(target))
        return _frozen(model, target)


def _read_matcher(name: str, device: str) -> Any:
    """Half of SigLIP 2's weights are its table of tokens, of which a phrase reads only a few rows.

    Left as float32, the table stays in its file. Converting it would take a second and a gigabyte.
    """
    log.info("Loading %s", name)
    with loading(name):
        import torch

        target = _torch_device(device)
        dtype = _fastest_dtype(target)
        model = _transformers().AutoModel.from_pretrained(name, dtype=torch.float32)
        if not hasattr(model, "text_model") or not hasattr(model, "logit_bias"):
            raise ValueError("it is not a SigLIP model.")
        table = model.text_model.embeddings.token_embedding
        stored, table.weight = table.weight, None
        model.to(dtype)
        table.weight = stored
        table.register_forward_hook(lambda _table, _tokens, rows: rows.to(dtype))
        return _frozen(model, target)


def _frozen(model: Any, device: str) -> Any:
    import torch

    # A pass can take seconds, so a cancel or a time limit must reach it between layers.
    for module in model.modules():
        if isinstance(module, torch.nn.ModuleList):
            for layer in module:
                layer.register_forward_pre_hook(lambda *_: checkpoint())
    return model.to(device).eval().requires_grad_(False)


def _transformers() -> Any:
    """Imports the library and makes it quiet, except that downloads show their progress."""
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


def _fastest_dtype(device: str) -> Any:
    """Without instructions for it, bfloat16 is many times slower than float32."""
    import torch

    if device.startswith("cuda"):
        has_bfloat16 = torch.cuda.is_bf16_supported()
    else:
        has_bfloat16 = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if has_bfloat16 else torch.float32
