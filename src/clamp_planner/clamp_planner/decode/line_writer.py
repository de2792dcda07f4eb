"""Writes one step of a plan as a sentence: settles what the plan is to do, and then goes token by token."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.decode.draft import Drafter
from clamp_planner.decode.records import Branch, Fork
from clamp_planner.decode.rivals import Contest, Referee
from clamp_planner.decode.scores import best_first, finite, guide_term
from clamp_planner.decode.sentences import SENTENCE_END, Sentences
from clamp_planner.decode.settings import Decoding
from clamp_planner.lookahead.lookahead import Lookahead, weigh
from clamp_planner.models.protocol import Answer, Draft, LanguageModel
from clamp_planner.models.trie import Trie, spelled
from clamp_planner.search.mask import ActionMask
from clamp_planner.task.operators import Operator

# Settling this many doubtful actions by search costs less than a pass of the model.
_FEW_LINES = 8
# An explanation shows this many of the model's likeliest tokens, admitted or not.
_FAVOURITES = 3


class Voice(NamedTuple):
    """A model at work on one request."""

    model: LanguageModel
    answer: Answer
    """To the plan's prompt."""
    sentences: Sentences
    referee: Referee


class Line(NamedTuple):
    operator: Operator
    tokens: tuple[int, ...]
    forks: Sequence[Fork | Contest] = ()


class LineWriter:
    def __init__(
        self,
        voice: Voice,
        guide: Lookahead | None,
        decoding: Decoding,
        skip_forced: bool,
        drafting: bool,
    ) -> None:
        self._model = voice.model
        self._answer = voice.answer
        self._referee = voice.referee
        self._guide = guide
        self._decoding = decoding
        self._skip_forced = skip_forced
        self._drafting = drafting
        self._sentence = cache(voice.sentences.of)
        self._spelled = cache(partial(spelled, voice.model))
        self._drafter = Drafter(self._spelling)

    def write(self, mask: ActionMask, earlier: Sequence[int]) -> Line:
        """Walks down the trie of the applicable actions. `earlier` are the tokens of the lines before."""
        first = not mask.prefix
        operators = mask.task.applicable(mask.state)
        ruled_out = np.array([mask.ruled_out(op) for op in operators])
        if self._skip_forced and np.count_nonzero(~ruled_out) == 1:
            return Line(mask.witness[0], tuple(self._spelling(mask.witness[0], first)))
        weights = weigh(self._guide, mask, operators)
        contest = self._referee.choose(mask, operators, weights, self._decoding)
        if contest:
            ruled_out |= ~np.isin(np.arange(len(operators)), contest.winner.lines)
        node = Trie.of([self._spelling(op, first) for op in operators])

        def promising(node: Trie) -> list[Operator]:
            # Lines with a repaired witness go first: they usually spare the search for the others.
            lines = [line for line in node.lines if not ruled_out[line]]
            lines.sort(key=lambda line: (mask.repaired(operators[line]) is None, -weights.joint[line]))
            return [operators[line] for line in lines]

        def lookahead_of(node: Trie) -> float:
            return guide_term(self._decoding, weights, node.lines)

        def branch(token: int, node: Trie) -> Branch:
            through = [operators[line] for line in node.lines]
            admitted = any(map(mask.admits, promising(node)))
            outranked = not admitted and any(map(mask.admits, through))
            return Branch(token, through, lookahead_of(node), admitted, outranked)

        begun: tuple[int, ...] = ()
        forks: list[Fork | Contest] = [contest] if contest and self._decoding.explain else []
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
                lookahead = {t: lookahead_of(children[t]) for t in options}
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
        return Line(operator, begun, forks)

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
        return [tokens[index] for index in best_first(self._decoding.sampling, scores, len(written))]

    def _probabilities(self, written: Sequence[int], tokens: Sequence[int]) -> dict[int, float]:
        """Asked for at the choice itself, while the model's cache still holds this position."""
        shown = list(dict.fromkeys([*self._answer.favourites(written, _FAVOURITES), *tokens]))
        log_probabilities = finite(self._answer.score(written, shown)).clip(max=0)
        return dict(zip(shown, np.exp(log_probabilities).tolist(), strict=True))

    def _spelling(self, operator: Operator, first: bool) -> list[int]:
        return list(self._spelled("" if first else SENTENCE_END, f"{self._sentence(operator.step)}\n"))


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
