"""Steps that may share a time, against trying them in every order."""

import random
from dataclasses import replace
from itertools import permutations

from clamp_planner.validate import validate, validate_timed
from tests.clamp_planner.task.test_rules import walk


def test_steps_that_may_share_a_time_give_one_state_in_any_order(solvable_tasks):
    rng, accepted, rejected = random.Random(3), 0, 0
    for domain, problem, brute, _ in solvable_tasks * 10:
        problem = replace(problem, goal=None)
        steps = walk(domain, brute, rng, rng.choice([2, 3]))[0]
        verdict = validate_timed(domain, problem, steps, [0.0] * len(steps))
        if verdict.valid:
            for order in permutations(steps):
                other = validate(domain, problem, order)
                assert (other.valid, other.states[-1]) == (True, verdict.states[-1])
            accepted += 1
        else:
            assert "interfere" in verdict.message
            rejected += 1
    assert min(accepted, rejected) >= 20
