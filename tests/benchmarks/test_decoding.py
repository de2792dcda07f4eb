"""The floor that decoding is set beside."""

import pytest

from benchmarks import tables
from benchmarks.decoding import Bench
from benchmarks.host_share import save_near_empty
from clamp_core.config import Models


@pytest.mark.models
def test_the_one_pass_is_over_the_prompt_and_plan_that_were_decoded(tmp_path):
    save_near_empty(Models.planner, str(tmp_path))
    bench = Bench(str(tmp_path))
    fed = []
    bench.model.weights.get_input_embeddings().register_forward_pre_hook(
        lambda _, given: fed.append(given[0][0].tolist())
    )
    speed = bench._speed(tables.placements(5, 2))
    up_to_first_choice, one_pass = fed[0], fed[-1]
    prompt = one_pass[: -speed.tokens]
    assert up_to_first_choice[: len(prompt)] == prompt
    assert len(up_to_first_choice) < len(one_pass)
