"""Durations and numbers, against brute force on an interpreter that shares no code with the planner."""

import os
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, Source, Step
from clamp_planner.build import PlannerFactory
from clamp_planner.decode.settings import Decoding
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.plan_text import read_schedule
from clamp_planner.search.best_first import greedy_search
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.task.monitors import BROKEN
from clamp_planner.timeline import validate_schedule
from clamp_planner.validate import validate
from tests.clamp_planner.decode.test_decoder import TEMPERS, ToyModel
from tests.clamp_planner.timed_tasks import TimedTask, holds, text
from tests.support import NO_MODELS, parsed

SEEDS = range(int(os.environ.get("SEEDS", 120)))


def with_flows(seeds):
    """Leaves out those whose invariants are refused."""
    for seed in seeds:
        task = TimedTask(seed).with_flows()
        try:
            read_domain(Source(task.domain(), "domain"))
        except InputError as error:
            if "changes continuously" not in str(error):
                raise
        else:
            yield task


def with_literals(seeds):
    return (TimedTask(seed).with_literals() for seed in seeds)


def with_both(seeds):
    return (task.with_literals() for task in with_flows(seeds))


def plain(seeds):
    return map(TimedTask, seeds)


def step_of(words):
    return Step(words[0], words[1:])


def walk(task, length):
    """The steps of a random run, and its states, the ones midway too."""
    steps, trace = [], [task.init]
    for _ in range(length):
        if options := [(step, pair) for step in task.steps if (pair := task.alone(step, trace[-1]))]:
            step, pair = task.rng.choice(options)
            steps.append(step)
            trace += pair
    return steps, trace


def planner_of(task):
    return PlannerFactory(NO_MODELS, Decoding()).from_text(Source(task.domain(), "domain"), None)


@pytest.mark.parametrize("tasks", [plain, with_flows])
def test_the_search_and_the_validator_allow_the_same_steps_as_brute_force(tasks):
    counts = Counter()
    for task in tasks(SEEDS):
        steps, trace = walk(task, 3)
        goal = task.goal_like(trace[-1])
        rule = task._test(["a", "b"])
        is_ruled = holds(rule, task.init, {}) and tasks is plain
        domain, problem = parsed(task.domain(), task.problem(goal, f"(always {text(rule)})" * is_ruled))
        ground = GroundProblem(domain, problem).space.task
        state, true_state, done = ground.init, task.init, []
        for taken in steps:
            kept = lambda pair: pair and not (is_ruled and not all(holds(rule, s, {}) for s in pair))  # noqa: B023, E731
            allowed = {step_of(step) for step in task.steps if kept(task.alone(step, true_state))}
            operators = {op.step: op for op in ground.applicable(state) if ground.apply(op, state) != BROKEN}
            assert operators.keys() == allowed, task.domain()
            for step in map(step_of, task.steps):
                assert validate(domain, replace(problem, goal=None), [*done, step]).valid == (step in allowed)
                counts[step in allowed] += 1
            if step_of(taken) not in allowed:
                break
            done.append(step_of(taken))
            state, true_state = ground.apply(operators[done[-1]], state), task.alone(taken, true_state)[1]
            assert ground.goal.holds(state) == holds(goal, true_state, {})
    assert min(counts[True], counts[False]) > 2 * len(SEEDS)


def test_no_state_on_the_way_to_a_goal_is_taken_for_a_dead_end():
    for task in map(TimedTask, SEEDS):
        steps, trace = walk(task, 4)
        space = GroundProblem(*parsed(task.domain(), task.problem(task.goal_like(trace[-1])))).space
        operators = {op.step: op for op in space.task.operators}
        states = space.task.states_along([operators[step_of(step)] for step in steps], space.task.init)
        for left, state in enumerate(reversed(states)):
            assert space.relaxation.estimate(state, space.task.goal).lower_bound <= left
            assert space.landmarks.lower_bound(state) <= left
        outcome = greedy_search(space, space.task.init, space.task.goal, 30)
        assert not outcome.exhausted


@pytest.mark.parametrize("temper", TEMPERS)
def test_hostile_logits_give_only_valid_plans_with_valid_times(temper):
    plans = 0
    for seed in SEEDS[list(TEMPERS).index(temper) :: 8]:
        task = TimedTask(seed)
        goal = task.goal_like(walk(task, 2)[1][-1])
        planner = replace(planner_of(task), model=ToyModel(temper, seed))
        result = planner.plan(PlanRequest(problem=Source(task.problem(goal), "problem")))
        assert result.status == "ok", (seed, result.message)
        schedule = [(Fraction(str(step.start)), (step.action, *step.arguments)) for step in result.steps]
        assert holds(goal, task.run(schedule, task.init)[-1], {})
        printed = read_schedule(Source("\n".join(step.line for step in result.steps), "plan"))
        assert validate_schedule(*parsed(task.domain(), task.problem(goal)), printed)[0].valid
        plans += bool(result.steps)
    assert plans >= 5


def overlapping(task):
    """No start or end can fall on another, since each start has its own odd part."""
    steps = task.rng.sample(task.steps, task.rng.choice([2, 3]))
    return [
        (task.rng.randint(0, 2) + Fraction(7 * place + 1, 1000), step) for place, step in enumerate(steps)
    ]


@pytest.mark.parametrize(
    ("tasks", "seeds"), [(plain, SEEDS), (with_flows, SEEDS[::2]), (with_both, SEEDS[1::2])]
)
def test_overlapping_plans_are_judged_as_by_brute_force(tasks, seeds):
    counts = Counter()
    for task in tasks(seeds):
        domain, problem = parsed(task.domain(), task.problem(("and",)))
        for _ in range(12):
            schedule = overlapping(task)
            lines = "\n".join(f"{float(time)}: {text(step)}" for time, step in schedule)
            trace = task.run(schedule, task.init)
            if task.had_tie:
                continue
            # One stated duration makes it a timed plan. The others are the actions' own.
            timed = read_schedule(Source(f"{lines}\n99: (tap a) [0]", "plan"))
            timed = replace(timed, steps=timed.steps[:-1], times=timed.times[:-1])
            goal = task.goal_like(trace[-1]) if trace else ("and",)
            problem = parsed(task.domain(), task.problem(goal))[1] if trace else replace(problem, goal=None)
            assert validate_schedule(domain, problem, timed)[0].valid == bool(trace), (task.domain(), lines)
            counts[bool(trace)] += 1
    assert min(counts.values()) > len(seeds) / 2


def test_a_goal_that_overlapping_steps_reach_is_never_called_impossible():
    statuses = Counter()
    for task in map(TimedTask, range(4 * len(SEEDS))):
        traces = filter(None, (task.run(overlapping(task), task.init) for _ in range(20)))
        for goal in [task.goal_like(trace[-1]) for trace in traces][:3]:
            space = GroundProblem(*parsed(task.domain(), task.problem(goal))).space
            if greedy_search(space, space.task.init, space.task.goal, 15).exhausted:
                result = planner_of(task).plan(PlanRequest(problem=Source(task.problem(goal), "problem")))
                statuses[result.status] += 1
    assert statuses.keys() == {"refused"}
    assert statuses["refused"] >= 5


@pytest.mark.parametrize("tasks", [with_flows, with_literals, with_both])
def test_what_some_schedule_reaches_gets_a_valid_plan_or_is_refused(tasks, monkeypatch):
    # Where no plan is near, the numbers give endless states to search.
    monkeypatch.setattr("clamp_planner.search.witness._QUICK_WORK", 20_000)
    monkeypatch.setattr("clamp_planner.search.witness._ROUND_WORK", 0)
    monkeypatch.setattr("clamp_planner.search.witness._FIRST_BYTES", 0)
    statuses = Counter()
    for task in tasks(SEEDS[::2]):
        traces = filter(None, (task.run(overlapping(task), task.init) for _ in range(10)))
        trace = next(traces, None)
        if trace and not task.had_tie:
            goal = task.goal_like(trace[-1])
            result = planner_of(task).plan(PlanRequest(problem=Source(task.problem(goal), "problem")))
            assert result.status in ("ok", "refused", "timeout"), (result.message, task.domain())
            if result.status == "ok":
                schedule = [(Fraction(str(s.start)), (s.action, *s.arguments)) for s in result.steps]
                assert holds(goal, task.run(schedule, task.init)[-1], {})
            statuses[result.status if result.steps else "no steps"] += 1
    assert statuses["ok"] >= 8
