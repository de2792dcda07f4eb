"""Writes one step of a plan as a sentence: settles what the plan is to do, and then goes token by token."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.decode.draft import guess_ahead, paths_to_forks
from clamp_planner.decode.order import OrderBlocks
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
    instruction: str = ""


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
        self._spelled = cache(partial(_tokens_of, voice))
        self._blocks = OrderBlocks(decoding.order_block, voice.instruction)
        self._right_guesses = 0
        """At how many choices in a row the witness's own step was taken."""
        self._scores: dict[tuple[int, ...], dict[int, float]] = {}
        """The model's, by the tokens before them. They are comparable only within one entry."""

    def write(self, mask: ActionMask, earlier: tuple[int, ...]) -> Line:
        """Walks down the trie of the applicable actions. `earlier` are the tokens of the lines before."""
        operators = mask.task.applicable(mask.state)
        candidates = [op for op in operators if not mask.ruled_out(op)]
        if self._skip_forced and len(candidates) == 1:
            return Line(mask.witness[0], self._spelling(mask.witness[0], earlier))
        weights = weigh(self._guide, mask, operators)
        contest = self._referee.choose(mask, operators, weights, self._decoding)
        if contest:
            candidates = [operators[line] for line in contest.winner.lines]
        question = self._blocks.question(mask, candidates, earlier)
        # Lines with a repaired witness go first: they usually spare the search for the others.
        asked = set(question.candidates)
        open_lines = [line for line, operator in enumerate(operators) if operator in asked]
        open_lines.sort(key=lambda line: (mask.repaired(operators[line]) is None, -weights.joint[line]))
        rank = {line: place for place, line in enumerate(open_lines)}
        node = Trie.of([self._spelling(op, question.context) for op in operators])

        def promising(node: Trie) -> list[Operator]:
            lines = sorted(rank.keys() & node.lines, key=rank.__getitem__)
            return [operators[line] for line in lines]

        def lookahead_of(node: Trie) -> float:
            return guide_term(self._decoding, weights, node.lines)

        def branch(token: int, node: Trie) -> Branch:
            through = [operators[line] for line in node.lines]
            admitted = any(map(mask.admits, promising(node)))
            outranked = not admitted and any(map(mask.admits, through))
            return Branch(token, through, lookahead_of(node), admitted, outranked)

        def draft(begun: tuple[int, ...], node: Trie) -> list[tuple[int, ...]]:
            rests = [self._spelling(op, question.context)[node.depth :] for op in promising(node)]
            paths = paths_to_forks(rests, self._model.end_token)
            if question.context != earlier or self._blocks.is_in_block:
                return paths
            return [self._along_witness(mask, earlier, begun), *paths]

        begun: tuple[int, ...] = ()
        was_asked = False
        forks: list[Fork | Contest] = [contest] if contest and self._decoding.explain else []
        while children := node.children(self._model.end_token):
            options = {t: lines for t, child in children.items() if (lines := promising(child))}
            token = _forced_token(mask, options) if self._skip_forced else None
            if token is None:
                written = question.context + begun
                scores = self._model_scores(written, list(options), partial(draft, begun, node))
                was_asked = True
                scores += [lookahead_of(children[t]) for t in options]
                ranking = best_first(self._decoding.sampling, scores, len(earlier) + node.depth)
                ranked = (list(options)[index] for index in ranking)
                token = next(t for t in ranked if any(map(mask.admits, options[t])))
                if self._decoding.explain:
                    branches = {t: branch(t, child) for t, child in children.items()}
                    probabilities = self._probabilities(written, list(branches))
                    forks.append(Fork(mask, begun, list(branches.values()), branches[token], probabilities))
            begun += (token,)
            node = children[token]
        operator = next(filter(mask.admits, promising(node)))
        if was_asked:
            self._right_guesses = self._right_guesses + 1 if operator is mask.witness[0] else 0
        return Line(operator, self._spelling(operator, earlier), forks)

    def _along_witness(
        self, mask: ActionMask, earlier: tuple[int, ...], begun: tuple[int, ...]
    ) -> tuple[int, ...]:
        """Guesses that the witness follows. Where few other steps are admitted, it mostly does."""
        first = self._spelling(mask.witness[0], earlier)
        if first[: len(begun)] != begun:
            return ()
        later = (self._spelling(op, first) for op in mask.witness[1:])
        return guess_ahead(chain([first[len(begun) :]], later), self._right_guesses)

    def _model_scores(self, written: tuple[int, ...], tokens: Sequence[int], draft: Draft) -> Floats:
        known = self._scores.get(written, {})
        if not all(token in known for token in tokens):
            scores = finite(self._answer.score(written, tokens, draft if self._drafting else tuple))
            known = self._scores[written] = dict(zip(tokens, scores.tolist(), strict=True))
        return np.array([known[token] for token in tokens])

    def _probabilities(self, written: Sequence[int], tokens: Sequence[int]) -> dict[int, float]:
        """Asked for at the choice itself, while the model's cache still holds this position."""
        shown = list(dict.fromkeys([*self._answer.favourites(written, _FAVOURITES), *tokens]))
        log_probabilities = finite(self._answer.score(written, shown)).clip(max=0)
        return dict(zip(shown, np.exp(log_probabilities).tolist(), strict=True))

    def _spelling(self, operator: Operator, earlier: Sequence[int]) -> tuple[int, ...]:
        """The tokens of its line, where that follows the earlier tokens."""
        return self._spelled(operator, SENTENCE_END if earlier else "")


def _tokens_of(voice: Voice, operator: Operator, context: str) -> tuple[int, ...]:
    return tuple(spelled(voice.model, context, f"{voice.sentences.of(operator.step)}\n"))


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
