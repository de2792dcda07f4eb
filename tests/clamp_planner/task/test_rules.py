"""Monitors, the validator and the search, each against a direct reading of the rules."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, Source
from clamp_planner.pddl.model import TRUE
from clamp_planner.pddl.rules import read_rules
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.witness import NoWitness, first_witness
from clamp_planner.task.monitors import BROKEN
from clamp_planner.validate import validate
from tests.clamp_planner.decode.test_decoder import ToyModel, decode
from tests.clamp_planner.random_tasks import OPERATORS, keeps, random_rule
from tests.support import lines, plan_tabletop, planner_for, tabletop_problem

KITCHEN = """(define (domain kitchen) (:types cup)
  (:predicates (running) (full ?c - cup) (wiped ?c - cup) (open))
  (:action turn-on :precondition (not (running)) :effect (running))
  (:action turn-off :precondition (running) :effect (not (running)))
  (:action open :effect (open))
  (:action wipe :parameters (?c - cup) :effect (wiped ?c))
  (:action fill :parameters (?c - cup) :precondition (running) :effect (full ?c))
  CONSTRAINTS)"""
TAP = "(always-within 3 (running) (not (running)))"


def with_rules(domain, problem, texts):
    return replace(problem, rules=read_rules(Source(" ".join(texts), "rules"), domain, problem.objects))


def walk(domain, brute, rng, length):
    steps, states, trace = [], [brute.init], [brute.init]
    while len(steps) < length and (options := brute.successors(states[-1])):
        steps.append(step := rng.choice(list(options)))
        states.append(options[step])
        trace.append(states[-1] | domain.events_of(step.action, step.arguments))
    return steps, states, trace


def changing_facts(states):
    return sorted(map(str, frozenset.union(*states) - frozenset.intersection(*states)))


def monitors_accept(domain, problem, steps, history=()):
    task = GroundProblem(domain, problem, history).space.task
    state = task.init
    for step in steps:
        operator = next((op for op in task.applicable(state) if op.step == step), None)
        state = BROKEN if operator is None else task.apply(operator, state)
    return task.goal.holds(state)


@pytest.mark.parametrize("operator", OPERATORS)
def test_each_operator_means_its_definition_on_random_traces(solvable_tasks, operator):
    rng, verdicts = random.Random(operator), Counter()
    for domain, problem, brute, _ in solvable_tasks * 3:
        steps, states, trace = walk(domain, brute, rng, rng.randint(0, 7))
        ruled = with_rules(
            domain, replace(problem, goal=TRUE), [random_rule(rng, operator, changing_facts(states))]
        )
        expected = keeps(ruled.rules[0], brute.world, trace)
        verdicts[expected] += 1
        assert validate(domain, ruled, steps).valid == expected, ruled.rules[0]
        assert monitors_accept(domain, ruled, steps) == expected, ruled.rules[0]
        # The same trace, cut in two by a replan.
        cut = rng.randint(0, len(steps))
        history = [
            replace(s, before=tuple(map(str, state))) for s, state in zip(steps[:cut], states, strict=False)
        ]
        later = replace(ruled, init=frozenset(a for a in states[cut] if a.predicate not in domain.derived))
        assert validate(domain, later, steps[cut:], history).valid == expected, ruled.rules[0]
        assert monitors_accept(domain, later, steps[cut:], history) == expected, ruled.rules[0]
    assert min(verdicts[True], verdicts[False]) >= 10


def some_plan_keeps(domain, problem, brute, depth, trace=None, state=None):
    trace, state = (trace, state) if trace else ([brute.init], brute.init)
    if brute.accepts(state) and all(keeps(rule, brute.world, trace) for rule in problem.rules):
        return True
    return depth > 0 and any(
        some_plan_keeps(
            domain,
            problem,
            brute,
            depth - 1,
            [*trace, after | domain.events_of(s.action, s.arguments)],
            after,
        )
        for s, after in brute.successors(state).items()
    )


def reachable_by_monitors(task, limit=400):
    seen, frontier = {task.init}, [task.init]
    for state in frontier:
        if task.goal.holds(state) or len(seen) > limit:
            return task.goal.holds(state) or None
        for successor in {task.apply(op, state) for op in task.applicable(state)} - seen:
            seen.add(successor)
            frontier.append(successor)
    return False


def test_under_rules_no_plan_agrees_with_brute_force_and_any_logits_keep_them(solvable_tasks):
    rng, outcomes = random.Random(1), Counter()
    for seed, (domain, problem, brute, _) in enumerate(solvable_tasks * 4):
        facts = changing_facts(walk(domain, brute, rng, 6)[1])
        ruled = with_rules(
            domain, problem, [random_rule(rng, op, facts) for op in rng.sample([*OPERATORS], 2)]
        )
        space = GroundProblem(domain, ruled).space
        witness = first_witness(space)
        outcomes[isinstance(witness, NoWitness)] += 1
        if isinstance(witness, NoWitness):
            assert witness.proof
            assert not some_plan_keeps(domain, ruled, brute, depth=3)
            assert not reachable_by_monitors(space.task)
        else:
            assert space.fewest_steps <= len(witness)
            decoded = decode(ToyModel("mixed", seed), domain, ruled, enumerate_states=seed % 2)
            assert validate(domain, ruled, [op.step for op in decoded.plan]).valid
    assert min(outcomes[True], outcomes[False]) >= 25


def kitchen(folder, cups, rules="", constraints="", init="", **request):
    planner = planner_for(folder, KITCHEN.replace("CONSTRAINTS", constraints))
    names = " ".join(f"cup{n}" for n in range(cups))
    problem = (
        f"(define (problem p) (:objects {names} - cup) (:init {init}) (:goal (forall (?c - cup) (full ?c))))"
    )
    return planner.plan(PlanRequest(rules=Source(rules, "rules"), problem=Source(problem, "p"), **request))


@pytest.mark.parametrize("cups", [1, 5, 30])
def test_the_tap_is_turned_off_in_time(tmp_path, cups):
    actions = "".join(
        s.action[-1] for s in kitchen(tmp_path, cups, constraints=f"(:constraints {TAP})").steps
    )
    assert actions.count("l") == cups
    assert set(actions.replace("f", "f ").split()) <= {"nlf", "nllf"}
    assert len(actions) <= 2 * cups + 2


def test_a_rule_may_name_actions_and_an_action_that_is_also_a_predicate(tmp_path):
    rules = (
        "(:constraints (and (forall (?c - cup) (sometime-before (fill ?c) (wipe ?c))) (at end (do (open)))))"
    )
    steps = lines(kitchen(tmp_path, 1, rules))
    assert steps.index("(wipe cup0)") < steps.index("(fill cup0)")
    assert steps[-1] == "(open)"


def test_a_clock_keeps_running_through_a_replan(tmp_path):
    first = kitchen(tmp_path, 4, TAP)
    assert [step.action for step in first.steps[:3]] == ["turn-on", "fill", "fill"]
    now = " ".join(first.steps[3].before)
    assert kitchen(tmp_path, 4, TAP, init=now).steps[0].action == "fill"
    again = kitchen(tmp_path, 4, " ".join(first.rules), init=now, history=first.steps[:3])
    assert (again.steps[0].action, again.rules) == ("turn-off", (TAP,))
    with pytest.raises(InputError, match="as the planner returned them"):
        kitchen(tmp_path, 4, TAP, init=now, history=(replace(first.steps[0], before=None),))


def test_a_failed_step_meets_no_rule_but_can_break_one(tmp_path):
    wipe = kitchen(tmp_path, 1, "(within 1 (wipe cup0))").steps[0]
    needed, once = "(sometime (wipe cup0))", "(at-most-once (wipe cup0))"
    assert "(wipe cup0)" not in lines(kitchen(tmp_path, 1, needed, history=(wipe,)))
    failed = (replace(wipe, failed=True),)
    assert "(wipe cup0)" in lines(kitchen(tmp_path, 1, needed, history=failed))
    assert kitchen(tmp_path, 1, needed + once, history=failed).status == "no_plan"


def test_rules_steer_a_crowded_table():
    items = [f"item{n}" for n in range(24)]
    problem = tabletop_problem(
        f"{' '.join(items)} - item box bin - container",
        "(closed box) (closed bin) " + " ".join(f"(on-table {item})" for item in items),
        " ".join(f"(in {item} {('box', 'bin')[n % 2]})" for n, item in enumerate(items[:8])),
    )
    rules = """(forall (?c - container) (always-within 5 (open ?c) (closed ?c)))
        (always (not (and (open box) (open bin)))) (sometime-before (in item0 box) (in item7 bin))"""
    result = plan_tabletop(problem, rules=Source(rules, "rules"))
    assert result.status == "ok"
    assert 24 <= len(result.steps) <= 32
