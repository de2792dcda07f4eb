import random
from itertools import combinations

import pytest

from clamp_core.plan import Source
from clamp_planner.decode.settings import Decoding
from clamp_planner.explain.no_plan import reason_for
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.witness import NoWitness, any_plan
from tests.clamp_planner.random_tasks import OPERATORS, random_rule
from tests.clamp_planner.task.test_rules import changing_facts, reachable_by_monitors, walk, with_rules
from tests.support import plan_tabletop, tabletop_problem

ITEMS = [f"i{n}" for n in range(25)]
BYSTANDERS = "(always (not (holding i20))) (sometime (in i21 jar)) (at-most-once (holding i22))"


def crowded(goal, rules="", init="", decoding=None, **request):
    placed = " ".join(f"(on-table {name})" for name in [*ITEMS, "box", "jar", "tin"])
    objects = f"{' '.join(ITEMS)} - item box jar tin - container"
    problem = tabletop_problem(objects, f"{placed} (closed box) {init}", goal)
    return plan_tabletop(problem, decoding, rules=Source(rules, "rules"), **request)


@pytest.mark.parametrize(
    ("goal", "extra", "said"),
    [
        (
            "(in i0 jar)",
            {"init": "(fixed i0)"},
            "(put-in i0 jar) needs (holding i0); (pick i0) needs (not (fixed i0)); (fixed i0) is true",
        ),
        (
            "(open jar)",
            {},
            "reached: (open-container jar) needs (or (closed jar) (ajar jar)); (closed jar) is false",
        ),
        ("(in i0 box)", {"banned": ("open-container",)}, "(open-container box) is banned"),
    ],
)
def test_the_goal_fact_and_its_missing_precondition_are_named(goal, extra, said):
    result = crowded(f"(in i1 tin) {goal} (in i2 tin)", **extra)
    assert (result.status, result.unreachable) == ("no_plan", (goal,))
    assert said in result.message


@pytest.mark.parametrize(
    "clash",
    [
        ["(in i3 jar)", "(in i3 tin)"],
        ["(on i1 i0)", "(on i2 i0)"],
        ["(on i1 i0)", "(not (covered i0))"],
        ["(in jar tin)", "(in tin box)", "(in box jar)"],
        [f"(on i{n} i{(n + 1) % 3})" for n in range(3)],
        [f"(on i{n} i{(n + 1) % 20})" for n in range(20)],
    ],
)
def test_contradictory_goals_are_proved_so_on_a_crowded_table(clash):
    result = crowded(f"(in i24 jar) {' '.join(clash)} (on i23 i22)")
    assert (result.status, result.unreachable) == ("no_plan", tuple(clash))


@pytest.mark.parametrize(
    "blocking",
    [
        ["(always (closed box))"],
        ["(always (not (put-in i0 box)))"],
        ["(always-within 2 (open box) (closed box))"],
        ["(sometime-before (in i0 box) (in i1 tin))", "(sometime-before (in i1 tin) (in i0 box))"],
        ["(sometime-after (open box) (holding tin))", "(always (on-table tin))"],
        ["(within 2 (in i0 box))"],
        ["(at-most-once (open box))", "(sometime-before (holding i0) (close-container box))"],
    ],
)
def test_the_fewest_blocking_rules_are_named_on_a_crowded_table(blocking):
    result = crowded("(in i5 tin) (in i0 box)", f"{BYSTANDERS} {' '.join(blocking)}")
    assert (result.status, result.blocking_rules) == ("no_plan", tuple(blocking))
    assert result.unreachable in ((), ("(in i0 box)",))
    assert all(rule in result.message for rule in blocking)


def test_several_goals_that_one_deadline_cannot_hold():
    rules = ("(always-within 3 (open box) (closed box))", "(at-most-once (open box))")
    result = crowded(" ".join(f"(in {item} box)" for item in ITEMS[:6]), " ".join(rules))
    assert (result.blocking_rules, len(result.unreachable)) == (rules, 2)


def test_no_smaller_set_of_rules_blocks_the_goal(solvable_tasks):
    rng, explained = random.Random(2), 0
    for domain, problem, brute, _ in solvable_tasks * 2:
        facts = changing_facts(walk(domain, brute, rng, 6)[1])
        ground = GroundProblem(
            domain,
            with_rules(domain, problem, [random_rule(rng, op, facts) for op in rng.sample([*OPERATORS], 4)]),
        )
        if isinstance(refutation := any_plan(ground.space), NoWitness):
            named = reason_for(ground, refutation).rules
            blocking = [monitor for monitor in ground.monitors if str(monitor.rule) in named]
            assert not reachable_by_monitors(ground.restricted_to(ground.goals, blocking).task)
            for fewer in combinations(ground.monitors, len(named) - 1):
                assert reachable_by_monitors(ground.restricted_to(ground.goals, fewer).task) is not False
            explained += 1
    assert explained >= 30


def test_a_rule_that_is_broken_from_the_start_is_named():
    assert "(always (open box)) is already broken" in crowded("(in i0 jar)", "(always (open box))").message


def test_a_short_horizon_says_which_length_would_do():
    result = crowded(" ".join(f"(in {item} jar)" for item in ITEMS[:20]), decoding=Decoding(horizon=39))
    assert result.status == "no_plan"
    assert "A horizon of 40 would do" in result.message


def test_a_search_that_gives_up_is_a_timeout_and_not_a_proof(monkeypatch):
    monkeypatch.setattr("clamp_planner.search.witness._FIRST_BYTES", 1000)
    monkeypatch.setattr("clamp_planner.search.witness._ROUND_WORK", 20_000)
    # Ten things cannot each go on one of nine others, but no pair of facts shows it.
    goal = " ".join(f"(or {' '.join(f'(on {top} {base})' for base in ITEMS[10:19])})" for top in ITEMS[:10])
    assert crowded(goal).status == "timeout"
