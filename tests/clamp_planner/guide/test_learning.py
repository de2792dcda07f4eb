import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from clamp_core.config import Models
from clamp_core.files import read_pddl
from clamp_core.plan import PlanRequest, Step
from clamp_planner.build import build_planner
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.guide.online import OnlinePlanner
from clamp_planner.guide.remap import remap
from clamp_planner.guide.train import Training, train
from clamp_planner.lookahead.adapt import adapt
from clamp_planner.lookahead.hmm import Hmm
from clamp_planner.lookahead.samples import Samples, sequences, spelled_plans
from clamp_planner.pddl.domain import read_domain
from tests.clamp_planner.decode.test_decoder import ToyModel
from tests.support import lines, tabletop_problem

DOMAIN = read_domain(read_pddl(BUNDLED_DOMAIN))
REQUEST = PlanRequest(
    problem=tabletop_problem(
        "pen key - item jar - container", "(on-table pen) (on-table key)", "(in pen jar) (in key jar)"
    )
)
SMALL = Training(states=16, iterations=60)


def taste(*order, tasks=10, hidden_state=None):
    plan = [step for name in order for step in (Step("pick", (name,)), Step("put-in", (name, "jar")))]
    return [Samples(["pen", "jar", "key"], [plan] * 2, hidden_state) for _ in range(tasks)]


def planner_with(model, **decoding):
    return replace(build_planner(Models(planner="none", reader="none")), model=model).with_decoding(
        **decoding
    )


class Indifferent(ToyModel):
    """A token for each word and sign, numbered from `first`. Given a word, it leans towards that."""

    def __init__(self, liked=None, first=1):
        super().__init__("random")
        self.words = [""] * first + [
            "(",
            ")",
            " ",
            "-",
            "|",
            "\n",
            "a",
            "pick",
            "put",
            "in",
            "pen",
            "key",
            "jar",
        ]
        self.temper = lambda _, count: -3.0 * (np.arange(count) != (self.words.index(liked) if liked else -1))
        self.favourites = lambda *_: []

    def encode(self, text):
        return [self.words.index(w) if w in self.words else 255 for w in re.findall(r"\w+|\W", text)]

    def decode(self, tokens):
        return "".join(self.words[token] if token < len(self.words) else "?" for token in tokens)


def test_baum_welch_agrees_with_hmmlearn_and_never_loses_likelihood():
    from hmmlearn.hmm import CategoricalHMM

    rng = np.random.default_rng(0)
    sequences = [rng.choice(6, rng.integers(1, 12), p=rng.dirichlet(np.ones(6))).tolist() for _ in range(40)]
    hmm = Hmm.random(4, sequences, 6, seed=0)
    theirs = CategoricalHMM(4, n_features=6, n_iter=15, tol=-np.inf, init_params="")
    theirs.startprob_, theirs.transmat_, theirs.emissionprob_ = hmm.start, hmm.transitions, hmm.emissions
    joined = np.concatenate(sequences)[:, None], list(map(len, sequences))
    theirs.fit(*joined)
    history = []
    for _ in range(15):
        history.append((counts := hmm.counts(sequences)).log_likelihood)
        hmm = hmm.reestimated(counts)
    for ours, other in zip(
        vars(hmm).values(), (theirs.startprob_, theirs.transmat_, theirs.emissionprob_), strict=True
    ):
        np.testing.assert_allclose(ours, other, atol=1e-8)
    assert hmm.log_likelihood(sequences) == pytest.approx(theirs.score(*joined))
    assert all(later > earlier for earlier, later in pairwise(history))


def first_step(model, **decoding):
    return lines(planner_with(model, **decoding).plan(REQUEST))[0]


@pytest.mark.parametrize("order", [("pen", "key"), ("key", "pen")])
def test_a_trained_guide_ranks_alone_and_overrules_a_model_by_its_weight(order):
    guide = train(taste(*order), DOMAIN, None, SMALL)
    assert first_step(None, guide=guide) == f"(pick {order[0]})"
    assert first_step(Indifferent(order[1]), guide=guide) == f"(pick {order[0]})"
    assert first_step(Indifferent(order[1]), guide=guide, weight=0) == f"(pick {order[1]})"
    [choice] = planner_with(Indifferent(order[1]), guide=guide, explain=True).plan(REQUEST).choices[:1]
    assert (choice.options[0].text, choice.chosen, choice.guide_decided) == (order[1], order[0], True)


def test_the_image_sets_the_start():
    bright, dark = np.array([1.0, 0, 5]), np.array([-1.0, 0, 5])
    samples = taste("pen", "key", hidden_state=bright) + taste("key", "pen", hidden_state=dark)
    guide = train(samples, DOMAIN, Indifferent(), replace(SMALL, states=64, image=True))
    assert guide.origin[0]["held_out_with_image"] > guide.origin[0]["held_out"] + 0.02
    position_weights = []
    for state in (bright, dark):
        start = guide.conditioning.start(state)
        pen_first = [[*guide.alphabet.columns(["pick", "#0"])]]
        position_weights.append(replace(guide.hmm, start=start).log_likelihood(pen_first))
    assert np.exp(position_weights) == pytest.approx([1, 0], abs=0.1)


def test_adaptation_changes_only_emissions_and_only_for_the_better():
    source = train(taste("pen", "key"), DOMAIN, None, SMALL)
    update = adapt(source, taste("key", "pen"), DOMAIN, None)
    assert update.kept
    assert update.guide.hmm.transitions is source.hmm.transitions
    assert update.guide.hmm.start is source.hmm.start
    assert lines(planner_with(None, guide=update.guide).plan(REQUEST))[0] == "(pick key)"
    misled = adapt(source, taste("key", "pen"), DOMAIN, None, held_out=taste("pen", "key"))
    assert (misled.kept, misled.guide.hmm) == (False, source.hmm)


def test_adapting_by_request_and_online_moves_towards_the_model():
    source, model = train(taste("pen", "key"), DOMAIN, None, SMALL), Indifferent("key")

    def handicap(result):
        return -next(option.guide for option in result.choices[0].options if option.text == "key")

    planner = planner_with(model, guide=source, explain=True)
    assert (
        handicap(planner.with_decoding(adapt_samples=8).plan(REQUEST)) < handicap(planner.plan(REQUEST)) - 1
    )
    online = OnlinePlanner(planner, source)
    firsts = [lines(online.plan(REQUEST))[0] for _ in range(6)]
    assert (firsts[0], firsts[-1], online.updates_kept > 0) == ("(pick pen)", "(pick key)", True)


def test_a_remapped_guide_gives_plans_the_same_likelihood():
    old, new, samples = Indifferent(), Indifferent(first=100), taste("key", "pen")
    source = train(samples, DOMAIN, old, replace(SMALL, alphabet="tokens"))
    guide, coverage = remap(source, new)
    assert (coverage.single, coverage.unmapped) == (len(source.alphabet.symbols), 0)
    assert (source.alphabet.fits(new), guide.alphabet.fits(new)) == (False, True)
    before, after = (
        g.hmm.log_likelihood(sequences(spelled_plans(samples[:1], g.alphabet, model), g.alphabet))
        for g, model in ((source, old), (guide, new))
    )
    assert after == pytest.approx(before, abs=0.2)
