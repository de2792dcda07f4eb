import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp

from benchmarks import tables
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.lookahead.alphabet import END
from clamp_planner.lookahead.hmm import Hmm, normalised
from clamp_planner.lookahead.lookahead import Lookahead
from clamp_planner.validate import validate
from tests.clamp_planner.decode.test_decoder import ToyModel, crowded_table, decode, start
from tests.support import parsed

SPELLINGS = {
    "meta": lambda step: [2 + len(step.action), *(10 + len(name) + ord(name[0]) for name in step.arguments)],
    "tokens": lambda step: list(f"{step}\n".encode()),
}


def random_hmm(seed, states=5):
    rng = np.random.default_rng(seed)
    return Hmm(
        *(normalised(rng.gamma(0.5, size=shape)) for shape in (states, (states, states), (states, 160)))
    )


def log_probability(hmm, symbols):
    """The textbook forward algorithm, in logarithms."""
    expected = np.log(hmm.start)
    for symbol in symbols:
        expected = logsumexp(
            (expected + np.log(hmm.emissions[:, symbol]))[:, None] + np.log(hmm.transitions), axis=0
        )
    return logsumexp(expected)


@pytest.mark.parametrize("alphabet", SPELLINGS)
def test_the_exact_lookahead_is_the_sum_over_all_valid_plans(solvable_tasks, alphabet):
    spell, compared = SPELLINGS[alphabet], 0
    for seed, (domain, problem, brute, length) in enumerate(solvable_tasks[:12]):
        hmm, position = random_hmm(seed), start(domain, problem, tidy=False)
        guide, plans = Lookahead(hmm, lambda op: spell(op.step)), list(brute.plans(length + 1))
        tables_of = {plan: [s for step in plan for s in spell(step)] for plan in plans}
        weight = {plan: enumerated(hmm, [*symbols, END]) for plan, symbols in tables_of.items()}
        while position.witness:
            prefix, operators = (
                tuple(op.step for op in position.prefix),
                position.task.applicable(position.state),
            )
            so_far = [symbol for step in prefix for symbol in spell(step)]
            for op, joint, prior in zip(operators, *guide.weights(position, operators), strict=True):
                total = sum(w for plan, w in weight.items() if plan[: len(prefix) + 1] == (*prefix, op.step))
                assert math.exp(joint) == pytest.approx(total / enumerated(hmm, so_far), rel=1e-6, abs=0)
                assert math.exp(prior) == pytest.approx(
                    enumerated(hmm, so_far + spell(op.step)) / enumerated(hmm, so_far), rel=1e-6, abs=0
                )
                compared += total > 0
            position = position.after(position.witness[0])
    assert compared >= 50


def enumerated(hmm, symbols):
    row = hmm.start
    for symbol in symbols:
        row = row @ np.diag(hmm.emissions[:, symbol]) @ hmm.transitions
    return row.sum()


def test_the_count_weighs_every_ground_action_alike(solvable_tasks):
    for domain, problem, brute, length in solvable_tasks[:12]:
        position = start(domain, problem, tidy=False)
        operators = position.task.applicable(position.state)
        weight, plans = 1 / (len(position.task.operators) + 1), list(brute.plans(length + 1))
        for op, joint in zip(
            operators, Lookahead.counting(position.task).weights(position, operators).joint, strict=True
        ):
            total = sum(weight ** (len(plan) + 1) for plan in plans if plan[0] == op.step)
            assert math.exp(joint) == pytest.approx(total, rel=1e-6, abs=0)


def test_a_plan_of_sixty_steps_does_not_underflow():
    position = start(*parsed(BUNDLED_DOMAIN.read_text(), tables.placements(35, 30)), enumerate_states=False)
    hmm, spell = random_hmm(0), SPELLINGS["tokens"]
    [joint], _ = Lookahead(hmm, lambda op: spell(op.step)).weights(position, position.witness[:1])
    expected = log_probability(hmm, [*(s for op in position.witness for s in spell(op.step)), END])
    assert (len(position.witness), expected < -5000) == (60, True)
    assert joint == pytest.approx(expected, rel=1e-9)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("poison", [0.0, np.nan, np.inf, -1.0, 1e308])
def test_no_guide_gives_an_invalid_plan(solvable_tasks, poison):
    for seed, (domain, problem, *_) in enumerate([*solvable_tasks[:8], crowded_table()]):
        rng, hmm = np.random.default_rng(seed), random_hmm(seed)
        hmm = replace(
            hmm, **{k: np.where(rng.random(t.shape) < 0.5, poison, t) for k, t in vars(hmm).items()}
        )
        guide = Lookahead(hmm, lambda op: SPELLINGS["meta"](op.step))
        decoded = decode(ToyModel("random", seed), domain, problem, seed % 2, guide)
        assert validate(domain, problem, [op.step for op in decoded.plan]).valid
