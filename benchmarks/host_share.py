"""Planning with a near-empty model. What is left is the host's share, and so the floor on a GPU."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from statistics import median

from benchmarks import tables
from benchmarks.outside import CHECKOUT, last_line
from clamp_core.errors import SetupError
from clamp_core.models.cache import load_pretrained, load_processor

CROWDED = ((30, 10), (100, 20))
"""Objects and goals."""

_SEEDS = 9
_ROUNDS = 3
_WIDTH = 16

# It runs in each checkout, so it uses only what they all have. The first task warms the libraries up.
_PROGRAM = """
import json, sys, time
from benchmarks.decoding import Bench

bench = Bench(sys.argv[1])
seconds = []
for text in json.load(sys.stdin):
    bench.model.forget()
    start = time.process_time()
    result = bench._plan(text)
    seconds.append(time.process_time() - start)
    if result.status != "ok":
        sys.exit(result.message)
print(json.dumps(seconds[1:]))
"""


def host_share(model: str, other: Path | None) -> Iterator[list[str]]:
    """The totals include Python's full garbage collections, which fall on only a few of the tasks."""
    beside = ["The other checkout", "Its / ours, median", "Its / ours, in total"] if other else []
    yield ["Objects, steps", "Ours, with a near-empty model", *beside]
    for objects, goals in CROWDED:
        ours, *others = host_seconds(model, [CHECKOUT, other] if other else [CHECKOUT], objects, goals)
        row = [f"{objects}, {2 * goals}", f"{median(ours):.3f} s"]
        for theirs in others:
            ratios = [its / own for its, own in zip(theirs, ours, strict=True)]
            row += [f"{median(theirs):.3f} s", f"{median(ratios):.1f}", f"{sum(theirs) / sum(ours):.1f}"]
        yield row


def host_seconds(model: str, checkouts: Sequence[Path], objects: int, goals: int) -> list[list[float]]:
    """For each checkout, the CPU seconds of a whole request for each task, with no prompt cached.

    The checkouts take turns, and each time is the median of the rounds.
    """
    tasks = [tables.placements(objects, goals, seed) for seed in (99, *range(_SEEDS))]
    with tempfile.TemporaryDirectory() as folder:
        save_near_empty(model, folder)
        rounds = [[_seconds_in(checkout, folder, tasks) for checkout in checkouts] for _ in range(_ROUNDS)]
    return [list(map(median, zip(*turns, strict=True))) for turns in zip(*rounds, strict=True)]


def save_near_empty(model: str, folder: str) -> None:
    """It has the model's tokenizer and classes, and one narrow layer of random weights."""
    import torch
    from transformers import AutoModelForImageTextToText

    config = deepcopy(load_pretrained("AutoConfig", model))
    narrow = {
        "hidden_size": _WIDTH,
        "intermediate_size": _WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    config.vision_config.update(narrow)
    config.text_config.update(narrow | {"num_key_value_heads": 1, "head_dim": _WIDTH})
    torch.manual_seed(0)
    AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    load_processor(model).save_pretrained(folder)


def _seconds_in(checkout: Path, model: str, tasks: Sequence[str]) -> list[float]:
    packages = os.pathsep.join(str(path) for path in (checkout.resolve() / "src").iterdir())
    done = subprocess.run(
        [sys.executable, "-c", _PROGRAM, model],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": packages, "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""},
        input=json.dumps(tasks),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise SetupError(f"Cannot time the checkout {checkout}: {last_line(done.stderr)}")
    seconds: list[float] = json.loads(last_line(done.stdout))
    return seconds
