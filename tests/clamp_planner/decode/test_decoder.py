"""The guarantee, against brute force."""

import random
import zlib
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import tidying
from clamp_planner.decode.decoder import decode_with_model, decode_without_model
from clamp_planner.decode.line_writer import Voice
from clamp_planner.decode.rivals import Referee
from clamp_planner.decode.sense import Sense
from clamp_planner.decode.sentences import Sentences
from clamp_planner.decode.settings import Decoding, Sampling
from clamp_planner.decode.side_effects import SideEffects
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.lookahead.lookahead import Lookahead
from clamp_planner.pddl.on_request import narrowed
from clamp_planner.search.graph import StateGraph
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.mask import ActionMask, Budget
from clamp_planner.search.witness import first_witness
from clamp_planner.validate import validate
from tests.support import parsed, tabletop_problem

TEMPERS = {
    "random": lambda rng, n: rng.normal(size=n) * 30,
    "nan": lambda rng, n: np.full(n, np.nan),
    "all mass on forbidden tokens": lambda rng, n: np.full(n, -np.inf),
    "mixed": lambda rng, n: rng.choice([np.nan, np.inf, -np.inf, 0, 1e308, -1e308], size=n),
}


class ToyModel:
    """One token a character, with scores that depend only on what has been written."""

    end_token, name = 0, "toy"

    def __init__(self, temper, seed=0):
        self.temper, self.seed = TEMPERS[temper], seed
        self.passes, self._passed, self.judged = 0, set(), []

    def encode(self, text):
        return list(text.encode())

    def decode(self, tokens):
        return bytes(tokens).decode(errors="replace")

    def answer(self, prompt):
        return self

    def likelihoods(self, passages):
        self.judged += [self.decode(passage.tokens) for passage in passages]
        keys = ([self.seed, zlib.crc32(bytes(passage.tokens))] for passage in passages)
        return np.array([self.temper(np.random.default_rng(key), 256)[0] for key in keys])

    def score(self, written, candidates, draft=tuple):
        if tuple(written) not in self._passed:
            self.passes += 1
            self._passed = {(*written, *way[:end]) for way in ((), *draft()) for end in range(len(way) + 1)}
        return self.temper(np.random.default_rng([self.seed, zlib.crc32(bytes(written))]), 256)[
            list(candidates)
        ]


def start(domain, problem, *options, **named):
    return mask_for(GroundProblem(narrowed(domain), problem).space, *options, **named)


def mask_for(space, enumerate_states=True, slack=1, tidy=True):
    witness = first_witness(space)
    budget = Budget.around(space.task, witness, slack, None)
    return ActionMask.at_start(
        space, witness, budget, StateGraph.build(space, budget.steps) if enumerate_states else None, tidy
    )


def decode(
    model,
    domain,
    problem,
    enumerate_states=True,
    guided=True,
    temperature=0.0,
    **options,
):
    ground = GroundProblem(domain, problem)
    position = mask_for(ground.space, enumerate_states)
    side_effects, sentences = SideEffects(ground), Sentences(domain, problem.objects)
    position = replace(position, witness=side_effects.lessened(position.witness, position.budget))
    voice = Voice(model, model, sentences, Referee(Sense(model, sentences, "do it"), side_effects))
    guide = guided if isinstance(guided, Lookahead) else Lookahead.counting(position.task) if guided else None
    decoding = Decoding(sampling=Sampling(temperature, 7))
    return decode_with_model(voice, position, guide, decoding, **options)


def crowded_table():
    items = [f"item{i}" for i in range(12)]
    goal = " ".join(f"(or (in {item} bin) (in {item} bin2))" for item in items[:5])
    init = " ".join(f"(on-table {name})" for name in [*items, "bin", "bin2"])
    return parsed(
        BUNDLED_DOMAIN.read_text(),
        tabletop_problem(f"{' '.join(items)} - item bin bin2 - container", init, goal).text,
    )


@pytest.mark.parametrize("enumerate_states", [True, False])
@pytest.mark.parametrize("temper", TEMPERS)
def test_no_logits_give_an_invalid_or_untidy_plan(solvable_tasks, temper, enumerate_states):
    for seed, (domain, problem, brute, length) in enumerate(solvable_tasks):
        decoded = decode(ToyModel(temper, seed), domain, problem, enumerate_states, seed % 2, seed % 3)
        plan = tuple(op.step for op in decoded.plan)
        assert validate(domain, problem, plan).valid
        assert brute.is_tidy(plan)
        assert len(plan) <= length + 1


@pytest.mark.parametrize("enumerate_states", [True, False])
def test_the_mask_is_within_brute_force_and_equals_it_when_exact(solvable_tasks, enumerate_states):
    rng, exact, with_choice = random.Random(0), 0, 0
    for domain, problem, brute, length in solvable_tasks:
        tidy = [plan for plan in brute.plans(length + 1) if brute.is_tidy(plan)]
        position = start(domain, problem, enumerate_states)
        while position.witness:
            prefix = tuple(op.step for op in position.prefix)
            truth = {plan[len(prefix)] for plan in tidy if plan[: len(prefix)] == prefix}
            admitted = [op for op in position.task.applicable(position.state) if position.admits(op)]
            mask = {op.step for op in admitted}
            assert mask == truth if position.exact else mask <= truth
            assert not any(map(position.ruled_out, admitted))
            exact, with_choice = exact + position.exact, with_choice + (len(mask) > 1)
            position = position.after(rng.choice(admitted))
    assert exact >= 15
    assert with_choice >= 15


@pytest.mark.parametrize("temperature", [0.0, 20.0])
@pytest.mark.parametrize("enumerate_states", [True, False])
def test_skipping_forced_tokens_and_drafting_change_no_plan(solvable_tasks, enumerate_states, temperature):
    for seed, (domain, problem, *_) in enumerate([*solvable_tasks, crowded_table()]):
        quick, slow = (
            decode(
                ToyModel("random", seed),
                domain,
                problem,
                enumerate_states,
                True,
                temperature,
                skip_forced=shortcuts,
                draft=shortcuts,
            )
            for shortcuts in (True, False)
        )
        assert [op.step for op in quick.plan] == [op.step for op in slow.plan]
        assert quick.model_passes < slow.model_passes


def test_the_model_chooses_among_valid_plans_and_cannot_pad_them():
    domain, problem = crowded_table()
    plans = {tuple(op.step for op in decode(ToyModel("random", s), domain, problem).plan) for s in range(4)}
    assert len(plans) > 1
    assert all(len(plan) == 10 and validate(domain, problem, plan).valid for plan in plans)


def test_a_tokenizer_that_spells_all_lines_alike_still_gives_a_valid_plan():
    domain, problem = crowded_table()
    model = ToyModel("random")
    model.encode = lambda text: [1] * (len(text) // 12)
    assert validate(domain, problem, [op.step for op in decode(model, domain, problem).plan]).valid


def test_sampling_without_a_model_follows_its_seed():
    domain, problem = crowded_table()

    def sample(seed):
        position = start(domain, problem)
        return [
            op.step
            for op in decode_without_model(
                position, Lookahead.counting(position.task), Decoding(sampling=Sampling(1.0, seed))
            ).plan
        ]

    assert sample(1) == sample(1) != sample(2)


def test_taking_a_step_leaves_the_earlier_mask_as_it_was():
    first = start(*crowded_table())
    witness = first.witness
    second = first.after(witness[0])
    assert (second.prefix, second.witness) == (witness[:1], witness[1:])
    assert (first.prefix, first.witness, first.state) == ((), witness, first.task.init)
    assert first.after(witness[0]).witness == second.witness


@pytest.mark.parametrize("temper", TEMPERS)
def test_no_likelihoods_give_an_invalid_plan_where_there_are_rivals(temper):
    domain, problem = parsed(BUNDLED_DOMAIN.read_text(), next(tidying.tasks()).problem)
    model = ToyModel(temper)
    plan = [op.step for op in decode(model, domain, problem, temperature=1.0).plan]
    assert (len(plan), validate(domain, problem, plan).valid) == (10, True)
    assert "I put the novel on the bookshelf." in model.judged
