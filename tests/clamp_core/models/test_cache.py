import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from clamp_core.config import Models
from clamp_core.errors import SetupError
from clamp_core.models.cache import ModelRegistry, load_matcher


def test_threads_that_ask_together_share_one_load():
    registry = ModelRegistry()
    together = threading.Barrier(4)
    loads = []

    def load(name):
        loads.append(name)
        time.sleep(0.05)
        return object()

    def ask(name):
        together.wait()
        return registry.get(load, name)

    with ThreadPoolExecutor(4) as pool:
        models = list(pool.map(ask, ["small", "small", "small", "large"]))
    assert sorted(loads) == ["large", "small"]
    assert models[0] is models[1] is models[2] is not models[3]


def test_one_load_may_need_another():
    registry = ModelRegistry()
    assert registry.get(lambda name: f"processor of {registry.get(str.upper, name)}", "a") == "processor of A"


def test_a_load_that_failed_is_tried_again():
    registry = ModelRegistry()
    downloaded = []

    def load(name):
        if name not in downloaded:
            raise SetupError("No connection.")
        return "weights"

    with pytest.raises(SetupError):
        registry.get(load, "small")
    downloaded.append("small")
    assert registry.get(load, "small") == "weights"


@pytest.mark.models
def test_the_matcher_embeds_as_if_all_of_it_were_converted():
    import torch

    matcher = load_matcher(Models.matcher, "cpu")
    converted = type(matcher).from_pretrained(Models.matcher, dtype=matcher.dtype)
    tokens = torch.arange(64)[None] * 1000
    ours, theirs = (model.get_text_features(input_ids=tokens).pooler_output for model in (matcher, converted))
    assert torch.equal(ours, theirs)


@pytest.mark.models
def test_a_matcher_of_another_kind_is_refused():
    with pytest.raises(SetupError, match="not a SigLIP model"):
        load_matcher(Models.segmenter, "cpu")
