"""Writes a plan one admitted action at a time, asking the model only where there is a choice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.decode.draft import Drafter
from clamp_planner.decode.settings import Decoding, finite
from clamp_planner.lookahead.lookahead import Lookahead, Weights
from clamp_planner.models.protocol import Answer, Draft, LanguageModel
from clamp_planner.models.trie import LINE_END, Trie, spelled
from clamp_planner.search.mask import ActionMask
from clamp_planner.task.operators import Operator, Plan

# Settling this many doubtful actions by search costs less than a pass of the model.
_FEW_LINES = 8
# An explanation shows this many of the model's likeliest tokens, admitted or not.
_FAVOURITES = 3
# Scores that agree to this many decimals are tied.
_TIE_DECIMALS = 9


class Branch(NamedTuple):
    """One way to go on from a fork."""

    token: int | None
    """None with no model, where a branch is a whole step."""
    operators: Sequence[Operator]
    lookahead: float
    admitted: bool


class Fork(NamedTuple):
    """The record of one choice, with all that is needed to explain it afterwards."""

    mask: ActionMask
    begun: Sequence[int]
    """The tokens of the present line that come before the choice."""
    branches: Sequence[Branch]
    """Every one that an applicable action goes through."""
    taken: Branch
    probabilities: Mapping[int, float]
    """The model's, for its favourite tokens and those of the branches. Empty with no model."""


@dataclass(frozen=True)
class Decoded:
    """A plan, and what it took to write it."""

    plan: Plan
    exact: bool
    """Whether every action that the mask rejected was proved to lead to no plan."""
    model_passes: int = 0
    tokens: int = 0
    forks: tuple[Fork, ...] = ()
    """Recorded only if `Decoding.explain` is set."""


def decode_without_model(mask: ActionMask, guide: Lookahead | None, decoding: Decoding) -> Decoded:
    """Completes the mask's plan with the guide's own prior in the model's place. Ties go to the witness."""
    forks = []
    while mask.witness:
        operators = sorted(mask.task.applicable(mask.state), key=lambda op: op is not mask.witness[0])
        joint, prior = _weights(guide, mask, operators)
        scores = prior + decoding.weight * finite(joint - prior)
        ranking = decoding.sampling.ranked(scores.round(_TIE_DECIMALS), len(mask.prefix))
        best = next(index for index in ranking if mask.admits(operators[index]))
        if decoding.explain:
            branches = [
                Branch(None, [op], float(score), mask.admits(op))
                for op, score in zip(operators, scores, strict=True)
            ]
            forks.append(Fork(mask, (), branches, branches[best], {}))
        mask = mask.after(operators[best])
    return Decoded(mask.prefix, mask.exact, forks=tuple(forks))


def decode_with_model(
    model: LanguageModel,
    answer: Answer,
    mask: ActionMask,
    guide: Lookahead | None,
    decoding: Decoding,
    skip_forced: bool = True,
    draft: bool = True,
) -> Decoded:
    """Completes the mask's plan token by token, ranking tokens by the model's `answer` and the guide.

    Neither skipping forced tokens nor drafting changes the plan, floating-point ties apart.
    """
    writer = _LineWriter(model, answer, guide, decoding, skip_forced and not decoding.explain, draft)
    written: tuple[int, ...] = ()
    forks: list[Fork] = []
    # A plan stops at the goal, so ending is never a choice.
    while mask.witness:
        line = writer.write(mask, written)
        written += line.tokens
        forks += line.forks
        mask = mask.after(line.operator)
    return Decoded(mask.prefix, mask.exact, answer.passes, len(written), tuple(forks))


class _Line(NamedTuple):
    operator: Operator
    tokens: tuple[int, ...]
    forks: Sequence[Fork] = ()


class _LineWriter:
    def __init__(
        self,
        model: LanguageModel,
        answer: Answer,
        guide: Lookahead | None,
        decoding: Decoding,
        skip_forced: bool,
        drafting: bool,
    ) -> None:
        self._model = model
        self._answer = answer
        self._guide = guide
        self._decoding = decoding
        self._skip_forced = skip_forced
        self._drafting = drafting
        self._spelled = cache(partial(spelled, model))
        self._drafter = Drafter(self._spelling)

    def write(self, mask: ActionMask, earlier: Sequence[int]) -> _Line:
        """Walks down the trie of the applicable actions. `earlier` are the tokens of the lines before."""
        first = not mask.prefix
        operators = mask.task.applicable(mask.state)
        ruled_out = np.array([mask.ruled_out(op) for op in operators])
        if self._skip_forced and np.count_nonzero(~ruled_out) == 1:
            return _Line(mask.witness[0], tuple(self._spelling(mask.witness[0], first)))
        weights = _weights(self._guide, mask, operators)
        node = Trie.of([self._spelling(op, first) for op in operators])

        def promising(node: Trie) -> list[Operator]:
            # Lines with a repaired witness go first: they usually spare the search for the others.
            lines = [line for line in node.lines if not ruled_out[line]]
            lines.sort(key=lambda line: (mask.repaired(operators[line]) is None, -weights.joint[line]))
            return [operators[line] for line in lines]

        def branch(token: int, node: Trie) -> Branch:
            through = [operators[line] for line in node.lines]
            return Branch(token, through, self._lookahead(weights, node), any(map(mask.admits, through)))

        begun: tuple[int, ...] = ()
        forks = []
        guess: Operator | None = None
        while children := node.children(self._model.end_token):
            options = {
                t: promising(child) for t, child in children.items() if not ruled_out[child.lines].all()
            }
            token = _forced_token(mask, options) if self._skip_forced else None
            if token is None:
                written = [*earlier, *begun]
                candidates = promising(node)
                guess = guess or self._drafter.likeliest(mask, candidates)
                lookahead = {t: self._lookahead(weights, children[t]) for t in options}
                ranked = self._ranked(mask, written, lookahead, candidates, node.depth)
                token = next(t for t in ranked if any(map(mask.admits, options[t])))
                if self._decoding.explain:
                    branches = {t: branch(t, child) for t, child in children.items()}
                    probabilities = self._probabilities(written, list(branches))
                    forks.append(Fork(mask, begun, list(branches.values()), branches[token], probabilities))
            begun += (token,)
            node = children[token]
        operator = next(filter(mask.admits, promising(node)))
        if guess:
            self._drafter.note_guess(right=operator is guess)
        return _Line(operator, begun, forks)

    def _lookahead(self, weights: Weights, node: Trie) -> float:
        joint = np.logaddexp.reduce(weights.joint[node.lines])
        prior = np.logaddexp.reduce(weights.prior[node.lines])
        return self._decoding.weight * float(finite(np.array(joint - prior)))

    def _ranked(
        self,
        mask: ActionMask,
        written: Sequence[int],
        lookahead: dict[int, float],
        candidates: list[Operator],
        depth: int,
    ) -> list[int]:
        """`candidates` are what the present line, of `depth` tokens so far, may still become."""
        tokens = list(lookahead)
        draft: Draft = partial(self._drafter.draft, mask, candidates, depth) if self._drafting else tuple
        scores: Floats = finite(self._answer.score(written, tokens, draft)) + list(lookahead.values())
        self._drafter.note_scores(self._spelling(candidates[0], first=False)[:depth], tokens, scores)
        return [tokens[index] for index in self._decoding.sampling.ranked(scores, len(written))]

    def _probabilities(self, written: Sequence[int], tokens: Sequence[int]) -> dict[int, float]:
        """Asked for at the choice itself, while the model's cache still holds this position."""
        shown = list(dict.fromkeys([*self._answer.favourites(written, _FAVOURITES), *tokens]))
        log_probabilities = finite(self._answer.score(written, shown)).clip(max=0)
        return dict(zip(shown, np.exp(log_probabilities).tolist(), strict=True))

    def _spelling(self, operator: Operator, first: bool) -> list[int]:
        return list(self._spelled("" if first else LINE_END, f"{operator.step}\n"))


def _forced_token(mask: ActionMask, options: dict[int, list[Operator]]) -> int | None:
    """The only token that leads to an admitted line, if that is quickly told."""
    if len(options) == 1:
        return next(iter(options))
    if sum(map(len, options.values())) > _FEW_LINES:
        return None
    admitted = (token for token, operators in options.items() if any(map(mask.admits, operators)))
    first = next(admitted)
    second = next(admitted, None)
    return first if second is None else None


def _weights(guide: Lookahead | None, mask: ActionMask, operators: Sequence[Operator]) -> Weights:
    if guide:
        return guide.weights(mask, operators)
    return Weights(joint=np.zeros(len(operators)), prior=np.zeros(len(operators)))
