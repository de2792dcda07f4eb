import math
import random

from clamp_planner.build import BUNDLED_DOMAIN
from clamp_planner.search.mutexes import Mutexes
from clamp_planner.search.relaxation import Relaxation
from clamp_planner.search.witness import NoWitness, first_witness
from clamp_planner.task.grounding import ground
from clamp_planner.validate import validate
from tests.support import parsed, tabletop_problem


def test_grounding_agrees_with_the_validator_along_random_walks(judged_tasks):
    rng = random.Random(0)
    for domain, problem, brute, _ in judged_tasks:
        task = ground(domain, problem)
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
        task = ground(domain, problem)
        witness = first_witness(task, Relaxation(task))
        if length == math.inf:
            unsolvable += 1
            assert witness.status == "no_plan"
        else:
            assert validate(domain, problem, [op.step for op in witness]).valid
            assert len(witness) == length
    assert unsolvable >= 30


def test_the_lower_bound_and_mutexes_never_overclaim(solvable_tasks):
    for domain, problem, _, length in solvable_tasks:
        task = ground(domain, problem)
        assert Relaxation(task).estimate(task.init, task.goal).lower_bound <= length
        mutexes, states = Mutexes(task), {task.init}
        for _ in range(3):
            states |= {task.apply(op, state) for state in states for op in task.applicable(state)}
        assert not any(mutexes.exclusive(a, b) for state in states for a in state for b in state)


def test_a_horizon_below_the_shortest_plan_is_proved_too_short(solvable_tasks):
    for domain, problem, _, length in solvable_tasks:
        task = ground(domain, problem)
        outcome = first_witness(task, Relaxation(task), horizon=length - 1)
        assert isinstance(outcome, NoWitness)
        assert outcome.status == "no_plan"


def test_a_tall_tower_is_rebuilt_in_another_order():
    names = [f"b{i}" for i in range(16)]
    init = "(on-table b0) " + " ".join(f"(on b{i + 1} b{i}) (covered b{i})" for i in range(15))
    random.Random(1).shuffle(names)
    goal = " ".join(f"(on {names[i]} {names[i + 1]})" for i in range(15))
    domain, problem = parsed(
        BUNDLED_DOMAIN.read_text(), tabletop_problem(f"{' '.join(names)} - item", init, goal).text
    )
    task = ground(domain, problem)
    witness = first_witness(task, Relaxation(task))
    assert validate(domain, problem, [op.step for op in witness]).valid
    assert len(witness) <= 4 * len(names)
