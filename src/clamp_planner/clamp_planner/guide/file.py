"""A guide as a safetensors file. Nothing in one is trusted."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from clamp_core.arrays import Floats
from clamp_core.errors import InputError
from clamp_core.files import write_bytes
from clamp_planner.limits import MAX_HIDDEN_STATES
from clamp_planner.lookahead.alphabet import Alphabet
from clamp_planner.lookahead.hmm import Hmm
from clamp_planner.lookahead.trained import Conditioning, TrainedGuide

FORMAT = "clamp-guide"
VERSION = "1"

_MAX_BYTES = 100_000_000
_TOLERANCE = 1e-3


class _Header(BaseModel):
    alphabet: Alphabet
    actions: dict[str, int]
    origin: list[dict[str, Any]]
    conditioned_on: str


def write_guide(guide: TrainedGuide, path: Path) -> None:
    """Stores the guide with 32-bit floats. The file appears whole or not at all."""
    hmm = guide.hmm
    tensors = {"start": hmm.start, "transitions": hmm.transitions, "emissions": hmm.emissions}
    conditioning = guide.conditioning
    if conditioning:
        tensors |= {"start_weights": conditioning.weights, "start_bias": conditioning.bias}
    header = {
        "alphabet": asdict(guide.alphabet),
        "actions": guide.actions,
        "origin": guide.origin,
        "conditioned_on": conditioning.model if conditioning else "",
    }
    metadata = {"format": FORMAT, "format_version": VERSION}
    metadata |= {name: json.dumps(value) for name, value in header.items()}
    stored = {name: np.ascontiguousarray(tensor, np.float32) for name, tensor in tensors.items()}
    write_bytes(path, save(stored, metadata))


def read_guide(path: Path) -> TrainedGuide:
    """Reads a file that `clamp guide` wrote. A missing, damaged or newer one raises `InputError`."""
    if not path.is_file():
        raise InputError(
            f"There is no guide file {path}. Give count, none, or a file from 'clamp guide train'."
        )
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError(f"it is over the limit of {_MAX_BYTES // 1_000_000} MB")
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                raise ValueError("it is some other safetensors file")
            version = metadata.get("format_version")
            if version != VERSION:
                raise InputError(
                    f"{path} has format version {version}; this CLAMP reads {VERSION}. Upgrade CLAMP."
                )
            tensors = {name: file.get_tensor(name).astype(float) for name in file.keys()}  # noqa: SIM118
        header = _Header.model_validate({name: json.loads(metadata[name]) for name in _Header.model_fields})
        return _checked(header, tensors, str(path))
    except (SafetensorError, ValueError, KeyError, TypeError, RecursionError, OSError) as error:
        raise InputError(
            f"{path} is not a usable guide: {_cause(error)}. Make one with 'clamp guide train'."
        ) from error


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return "its header is malformed"
    if isinstance(error, KeyError):
        return f"it lacks {error}"
    return str(error)


def _checked(header: _Header, tensors: dict[str, Floats], name: str) -> TrainedGuide:
    alphabet = header.alphabet
    states = tensors["start"].size
    shapes = {"start": (states,), "transitions": (states, states), "emissions": (states, len(alphabet))}
    if not 0 < states <= MAX_HIDDEN_STATES:
        raise ValueError(f"it has {states} hidden states, and the limit is {MAX_HIDDEN_STATES}")
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise ValueError("it holds values that are not numbers")
    for key, shape in shapes.items():
        table = tensors[key]
        if table.shape != shape or (table < 0).any() or (abs(table.sum(axis=-1) - 1) > _TOLERANCE).any():
            raise ValueError(f"'{key}' is not a table of probabilities of the shape {shape}")
    if alphabet.kind == "tokens" and len(alphabet.texts) != len(alphabet.symbols):
        raise ValueError("some of its tokens have no text")
    conditioning = None
    if header.conditioned_on:
        conditioning = Conditioning(header.conditioned_on, tensors["start_weights"], tensors["start_bias"])
        if conditioning.weights.shape[:-1] != (states,) or conditioning.bias.shape != (states,):
            raise ValueError("its image conditioning has the wrong shape")
    hmm = Hmm(tensors["start"], tensors["transitions"], tensors["emissions"])
    return TrainedGuide(hmm, alphabet, header.actions, tuple(header.origin), conditioning, name)
