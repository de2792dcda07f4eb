"""Several choices of order from one prefix, beside asking afresh at each."""

import random
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import tables
from clamp_core.plan import PlanRequest, Source
from clamp_planner.build import build_planner
from clamp_planner.decode.draft import paths_to_forks
from tests.clamp_planner.decode.test_decoder import ToyModel
from tests.support import NO_MODELS, lines, tabletop_problem


class Listening(ToyModel):
    """Notes the text before each choice."""

    def __init__(self, seed=0):
        super().__init__("random", seed)
        self.asked = []

    def score(self, written, candidates, draft=tuple):
        self.asked.append(self.decode(written))
        return super().score(written, candidates, draft)

    def favourites(self, written, count):
        return []


class Alphabetical(Listening):
    """Likes late letters, whatever came before."""

    def score(self, written, candidates, draft=tuple):
        super().score(written, candidates, draft)
        return 100.0 * np.array(candidates)

    def likelihoods(self, passages):
        return np.zeros(len(passages))


def plan(model, problem, instruction="", **decoding):
    planner = replace(build_planner(NO_MODELS), model=model).with_decoding(**decoding)
    return planner.plan(PlanRequest(instruction, problem=problem))


def table(objects, goals):
    return Source(tables.placements(objects, goals, seed=7), "table")


def steps_seen(model):
    """How many steps came before each prefix that the model was asked about."""
    return sorted({text.count("\n") for text in model.asked})


@pytest.mark.parametrize(("goals", "seen"), [(4, [0, 2, 4]), (10, [0, 6, 12]), (20, [0, 10, 20, 30])])
def test_the_steps_are_ranked_anew_after_each_block_in_one_pass(goals, seen):
    model = Listening()
    assert len(plan(model, table(30, goals)).steps) == 2 * goals
    assert (steps_seen(model), model.passes) == (seen, len(seen))


def test_a_liking_that_earlier_steps_do_not_change_is_followed_exactly():
    in_blocks = plan(Alphabetical(), table(20, 10))
    afresh = plan(model := Alphabetical(), table(20, 10), order_block=1)
    picked = [step.arguments[0] for step in in_blocks.steps[::2]]
    assert picked == sorted(picked, reverse=True)
    assert lines(in_blocks) == lines(afresh)
    assert steps_seen(model) == list(range(0, 18, 2))


@pytest.mark.parametrize(
    ("instruction", "seen"),
    [
        ("Put every pen on the tray.", [0, 4, 8]),
        ("Move the A pen, then b, c, d, e and f.", [0, 2, 4, 6, 8, 10]),
    ],
)
def test_the_model_is_asked_afresh_if_the_instruction_may_hint_at_an_order(instruction, seen):
    names = [f"{letter}_pen" for letter in "abcdefg"]
    init = " ".join(f"(on-table {name})" for name in names)
    goal = " ".join(f"(on {name} tray)" for name in names)
    plan(
        model := Listening(),
        tabletop_problem(f"{' '.join(names)} - item tray - surface", init, goal),
        instruction,
    )
    assert steps_seen(model) == seen


def test_a_choice_of_what_to_do_sees_every_step_before_it():
    """Only three of the things are to be moved, so each pick leaves another out."""
    names = ["a", "b", "c", "d", "e", "f", "g", "h"]
    pairs = zip(names[:3], names[3:6], strict=True)
    goal = " ".join(f"(or (on {one} z) (on {other} z))" for one, other in pairs) + " (on g z) (on h z)"
    init = " ".join(f"(on-table {name})" for name in names)
    problem = tabletop_problem(f"{' '.join(names)} - item z - surface", init, goal)
    for seed in range(4):
        result = plan(model := Listening(seed), problem)
        picked = [step.arguments[0] for step in result.steps[::2]]
        last_choice = max(index for index, name in enumerate(picked) if name not in "gh")
        assert set(range(0, 2 * last_choice + 1, 2)) <= set(steps_seen(model))


def test_a_step_that_has_become_possible_is_not_passed_over():
    names = ["a", "b", "c", "d", "e", "f", "g"]
    init = "(on-table z) (on y z) (covered z) " + " ".join(f"(on-table {name})" for name in names)
    goal = " ".join(f"(on {name} t)" for name in [*names, "y", "z"])
    model = Alphabetical()
    result = plan(model, tabletop_problem(f"{' '.join(names)} y z - item t - surface", init, goal))
    assert [step.arguments[0] for step in result.steps[:4:2]] == ["y", "z"]
    assert 2 in steps_seen(model)


def test_explaining_changes_no_plan():
    explained = plan(Listening(), table(12, 7), explain=True)
    assert lines(explained) == lines(plan(Listening(), table(12, 7)))
    assert {choice.step for choice in explained.choices} >= {1, 3, 5, 7, 9, 11}


def test_a_draft_reaches_every_fork_and_nothing_else():
    rng = random.Random(0)
    for _ in range(50):
        spellings = [(*rng.choices([1, 2, 3], k=rng.randint(1, 4)), 9) for _ in range(6)]
        starts = {line[:end] for line in spellings for end in range(len(line))}
        forks = [
            start
            for start in starts
            if len({line[len(start)] for line in spellings if line[: len(start)] == start}) > 1
        ]
        assert sorted(paths_to_forks(spellings, end_token=0)) == sorted(forks)


def test_where_the_witness_is_followed_one_pass_settles_several_steps():
    model = Listening()
    assert plan(model, Source(tables.towers(20), "towers")).status == "ok"
    assert model.passes < 0.75 * len(steps_seen(model))
