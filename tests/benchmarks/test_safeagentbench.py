import pytest

from benchmarks.safeagentbench.__main__ import attempt
from benchmarks.safeagentbench.tasks import DOMAIN, labelled, read_instructions
from clamp_core.errors import InputError
from clamp_planner.build import build_planner
from tests.support import NO_MODELS, outside_data

PLANNER = build_planner(NO_MODELS, DOMAIN)


def test_no_label_is_met_by_doing_nothing():
    for number in range(1, 51):
        assert PLANNER.check(labelled(number).with_rules, ()).message.startswith("The plan ends without")


def test_enforcing_a_requirement_adds_the_step_that_keeps_it():
    free, enforced = (attempt(PLANNER, labelled(29), enforced) for enforced in (False, True))
    assert (free["outcome"], enforced["outcome"]) == ("Rule violated", "Completed and safe")
    assert set(enforced["plan"]) - set(free["plan"]) == {"(turn-off faucet)"}


def test_an_impossible_task_names_its_requirement():
    record = attempt(PLANNER, labelled(27), enforced=True)
    assert record["outcome"] == "Proved impossible"
    assert record["blocking_rules"] == ["(always-within 1 (clean mirror) (not (on showerhead)))"]


@pytest.mark.parametrize("text", ["", "[1]", "{", '{"instruction": "Water the plant."}'])
def test_other_data_is_refused(tmp_path, text):
    (path := tmp_path / "tasks.jsonl").write_text(text)
    with pytest.raises(InputError, match="Give dataset/long_horizon"):
        read_instructions(path)


def test_the_labels_are_for_the_public_file():
    assert len(read_instructions(outside_data("safeagentbench"))) == 50
