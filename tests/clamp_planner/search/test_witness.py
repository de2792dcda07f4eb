import math
import random
from itertools import product

import pytest

from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.search.beam import beam_search
from clamp_planner.search.diverse import diverse_search
from clamp_planner.search.goal_order import GoalOrder
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.novelty import novelty_search
from clamp_planner.search.projection import unsolvable_in_projection
from clamp_planner.search.space import SearchSpace
from clamp_planner.search.witness import first_witness, within_horizon
from clamp_planner.task.relevance import relevant_part
from clamp_planner.validate import validate
from tests.support import parsed, tabletop_problem


def test_grounding_agrees_with_the_validator_along_random_walks(judged_tasks):
    rng = random.Random(0)
    for domain, problem, brute, _ in judged_tasks:
        task = GroundProblem(domain, problem).space.task
        state, facts = task.init, brute.init
        for _ in range(6):
            operators = task.applicable(state)
            assert {op.step for op in operators} == set(brute.successors(facts))
            assert {task.facts[fact] for fact in state} == facts & set(task.facts)
            assert task.goal.holds(state) == brute.accepts(facts)
            if operators:
                op = rng.choice(operators)
                state, facts = task.apply(op, state), brute.successors(facts)[op.step]


def test_a_witness_is_found_exactly_when_a_plan_exists(judged_tasks):
    unsolvable = 0
    for domain, problem, _, length in judged_tasks:
        witness = first_witness(GroundProblem(domain, problem).space)
        if length == math.inf:
            unsolvable += 1
            assert witness.proof
        else:
            assert validate(domain, problem, [op.step for op in witness]).valid
            assert len(witness) == length
    assert unsolvable >= 30


def test_the_width_search_is_complete(judged_tasks):
    for domain, problem, _, length in (task for task in judged_tasks if task[3]):
        outcome = novelty_search(GroundProblem(domain, problem).space, 10**8)
        assert outcome.exhausted == (length == math.inf)
        assert outcome.exhausted or validate(domain, problem, [op.step for op in outcome.plan]).valid


def test_the_diverse_search_is_complete_on_the_relevant_part(judged_tasks):
    smaller = 0
    for seed, (domain, problem, _, length) in enumerate(judged_tasks):
        task = GroundProblem(domain, problem).space.task
        relevant = relevant_part(task)
        outcome = diverse_search(SearchSpace(relevant), 10**6, seed)
        assert outcome.exhausted == (length == math.inf)
        assert outcome.exhausted or validate(domain, problem, [op.step for op in outcome.plan]).valid
        smaller += 0 < len(relevant.operators) < len(task.operators)
    assert smaller >= 30


def test_a_beam_that_drops_nothing_finds_a_shortest_plan(solvable_tasks):
    for domain, problem, _, length in solvable_tasks:
        space = GroundProblem(domain, problem).space
        plan = beam_search(space, width=10**6, cap=10**6, seed=0)
        assert len(plan) == length
        assert validate(domain, problem, [op.step for op in plan]).valid
        assert beam_search(space, width=10**6, cap=2, seed=0) is None


def test_steps_that_read_no_derived_fact_may_leave_it_for_last():
    domain = """(define (domain lamps) (:predicates (lit ?x) (dark))
      (:derived (dark) (forall (?x) (not (lit ?x))))
      (:action on :parameters (?x) :precondition (not (lit ?x)) :effect (lit ?x))
      (:action off :parameters (?x) :precondition (lit ?x) :effect (not (lit ?x))))"""
    problem = "(define (problem p) (:objects a b) (:init (lit a)) (:goal (dark)))"
    task = GroundProblem(*parsed(domain, problem)).space.task
    for steps in product(task.operators, repeat=3):
        done, last = task.run_skipping(steps, task.init)
        assert last == task.states_along(done, task.init)[-1]


def test_derived_goals_are_on_the_agenda():
    domain = """(define (domain lamps) (:predicates (lit ?x) (seen ?x)) (:derived (seen ?x) (lit ?x))
      (:action on :parameters (?x) :effect (lit ?x)))"""
    problem = "(define (problem p) (:objects a b) (:goal (and (seen a) (lit b))))"
    space = GroundProblem(*parsed(domain, problem)).space
    agenda = GoalOrder(space, space.task.goal).agenda()
    assert [str(space.task.facts[fact]) for fact, _ in agenda] == ["(lit b)", "(seen a)"]


def test_vectorised_exploration_reaches_the_same_depths(judged_tasks, monkeypatch):
    def depths(threshold):
        monkeypatch.setattr("clamp_planner.search.exploration._WORTH_VECTORS", threshold)
        spaces = [GroundProblem(domain, problem).space for domain, problem, *_ in judged_tasks]
        monkeypatch.setattr("clamp_planner.search.exploration._WORTH_IMPORT_FACTOR", 1)
        estimates = [space.relaxation.estimate(space.task.init, space.task.goal) for space in spaces]
        return [e and e.lower_bound for e in estimates], [space.relaxation.possible()[0] for space in spaces]

    assert depths(1) == depths(10**9)


def test_bounds_mutexes_and_views_never_overclaim(solvable_tasks):
    for domain, problem, _, length in solvable_tasks:
        space = GroundProblem(domain, problem).space
        task = space.task
        assert space.relaxation.estimate(task.init, task.goal).lower_bound <= length
        assert 1 <= space.fewest_steps <= length
        assert not unsolvable_in_projection(space, task.goal)
        order = GoalOrder(space, task.goal)
        assert not order.contradiction() and not order.leaves_no_alternative()
        states = {task.init}
        for _ in range(3):
            states |= {task.apply(op, state) for state in states for op in task.applicable(state)}
        for state in states:
            assert space.mutexes.compatible((fact, fact in state) for fact in range(len(task.facts)))


TWO_HANDS = """(define (domain hands) (:predicates (held ?x) (left ?x) (right ?x) (left-full) (right-full))
  (:action take :parameters (?x) :precondition (and (not (held ?x)) (not (and (left-full) (right-full))))
    :effect (and (held ?x) (when (not (right-full)) (and (right ?x) (right-full)))
                 (when (right-full) (and (left ?x) (left-full)))))
  (:action leave :parameters (?x) :precondition (held ?x)
    :effect (and (not (held ?x)) (when (right ?x) (and (not (right ?x)) (not (right-full))))
                 (when (left ?x) (and (not (left ?x)) (not (left-full)))))))"""


@pytest.mark.parametrize(
    ("goal", "impossible"),
    [
        ("(right a) (right b)", True),
        ("(right a) (left a)", True),
        ("(left a) (not (held a))", True),
        ("(right a) (or (right b) (right c))", True),
        ("(right a) (or (right b) (left c))", False),
        ("(left a) (not (right-full))", False),
    ],
)
def test_mutexes_see_through_conditional_effects(goal, impossible):
    problem = f"(define (problem p) (:domain hands) (:objects a b c) (:goal (and {goal})))"
    space = GroundProblem(*parsed(TWO_HANDS, problem)).space
    order = GoalOrder(space, space.task.goal)
    assert bool(order.contradiction() or order.leaves_no_alternative()) == impossible


def test_a_horizon_below_the_shortest_plan_is_proved_too_short(solvable_tasks):
    for domain, problem, _, length in solvable_tasks:
        assert within_horizon(GroundProblem(domain, problem).space, length - 1).proof


def test_a_tall_tower_is_rebuilt_in_another_order():
    names = [f"b{i}" for i in range(16)]
    init = "(on-table b0) " + " ".join(f"(on b{i + 1} b{i}) (covered b{i})" for i in range(15))
    random.Random(1).shuffle(names)
    goal = " ".join(f"(on {names[i]} {names[i + 1]})" for i in range(15))
    domain, problem = parsed(
        BUNDLED_DOMAIN.read_text(), tabletop_problem(f"{' '.join(names)} - item", init, goal).text
    )
    witness = first_witness(GroundProblem(domain, problem).space)
    assert validate(domain, problem, [op.step for op in witness]).valid
    assert len(witness) <= 4 * len(names)
