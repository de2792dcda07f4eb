"""Writes a plan one admitted action at a time, asking the model only where there is a choice."""

from collections.abc import Callable, Sequence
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
from clamp_planner.search.admission import Admission
from clamp_planner.task.operators import Operator, Plan

# Settling this many doubtful actions by search costs less than a pass of the model.
_FEW_LINES = 8


@dataclass(frozen=True)
class Decoded:
    plan: Plan
    exact: bool
    model_passes: int = 0
    tokens: int = 0


class Branch(NamedTuple):
    """One way to go on from a fork."""

    token: int | None
    """None with no model, where a branch is a whole step."""
    operators: Sequence[Operator]
    lookahead: float


class Fork(NamedTuple):
    """A choice that has just been made, for whoever explains it."""

    written: Sequence[int]
    depth: int
    """How many of those tokens belong to the present line."""
    branches: Sequence[Branch]
    """Every one that an applicable action goes through."""
    taken: Branch


Observer = Callable[[Fork], None]


def choose_by_guide(
    position: Admission, guide: Lookahead | None, decoding: Decoding, observer: Observer | None = None
) -> Decoded:
    """Decoding without a model, whose part the guide's own prior then takes. Ties go to the witness."""
    while position.witness:
        operators = sorted(
            position.task.applicable(position.state), key=lambda op: op is not position.witness[0]
        )
        joint, prior = _weights(guide, position, operators)
        scores = prior + decoding.weight * finite(joint - prior)
        ranking = decoding.sampling.ranked(scores.round(9), len(position.prefix))
        best = next(index for index in ranking if position.admits(operators[index]))
        if observer:
            branches = [Branch(None, [op], float(score)) for op, score in zip(operators, scores, strict=True)]
            observer(Fork((), 0, branches, branches[best]))
        position.advance(operators[best])
    return Decoded(position.prefix, position.exact)


class Decoder:
    """Decoding with a model, for one plan."""

    def __init__(
        self,
        model: LanguageModel,
        answer: Answer,
        position: Admission,
        guide: Lookahead | None,
        decoding: Decoding,
        observer: Observer | None = None,
        skip_forced: bool = True,
        draft: bool = True,
    ) -> None:
        """Neither skipping forced tokens nor drafting changes the plan, floating-point ties apart."""
        self._model = model
        self._answer = answer
        self._position = position
        self._guide = guide
        self._decoding = decoding
        self._observer = observer
        self._skip_forced = skip_forced and not observer
        self._written: list[int] = []
        self._spelled = cache(partial(spelled, model))
        self._drafting = draft
        self._drafter = Drafter(position, self._spelling)

    def decode(self) -> Decoded:
        position = self._position
        # A plan stops at the goal, so ending is never a choice.
        while position.witness:
            position.advance(operator := self._write_line())
            self._drafter.note_line(operator)
        return Decoded(position.prefix, position.exact, self._answer.passes, len(self._written))

    def _write_line(self) -> Operator:
        position = self._position
        operators = position.task.applicable(position.state)
        ruled_out = np.array([position.ruled_out(op) for op in operators])
        if self._skip_forced and ruled_out.sum() == len(operators) - 1:
            self._written += self._spelling(position.witness[0], first=not position.prefix)
            return position.witness[0]
        weights = _weights(self._guide, position, operators)
        node = Trie.of([self._spelling(op, first=not position.prefix) for op in operators])

        def promising(node: Trie) -> list[Operator]:
            # Lines with a repaired witness go first: they usually spare the search for the others.
            lines = [line for line in node.lines if not ruled_out[line]]
            lines.sort(key=lambda line: (position.repaired(operators[line]) is None, -weights.joint[line]))
            return [operators[line] for line in lines]

        while children := node.children(self._model.end_token):
            options = {
                t: promising(child) for t, child in children.items() if not ruled_out[child.lines].all()
            }
            token = self._forced(options) if self._skip_forced else None
            if token is None:
                lookahead = {token: self._lookahead(weights, child) for token, child in children.items()}
                ranked = self._ranked({t: lookahead[t] for t in options}, promising(node), node.depth)
                token = next(token for token in ranked if any(map(position.admits, options[token])))
                if self._observer:
                    branches = {
                        t: Branch(t, [operators[n] for n in c.lines], lookahead[t])
                        for t, c in children.items()
                    }
                    self._observer(
                        Fork(tuple(self._written), node.depth, [*branches.values()], branches[token])
                    )
            self._written.append(token)
            node = children[token]
        return next(filter(position.admits, promising(node)))

    def _forced(self, options: dict[int, list[Operator]]) -> int | None:
        """The only token that leads to an admitted line, if that is quickly told."""
        if len(options) > 1 and sum(map(len, options.values())) > _FEW_LINES:
            return None
        open_tokens = (t for t in options if len(options) == 1 or any(map(self._position.admits, options[t])))
        first = next(open_tokens)
        return first if next(open_tokens, None) is None else None

    def _lookahead(self, weights: Weights, node: Trie) -> float:
        joint, prior = (np.logaddexp.reduce(column[node.lines]) for column in weights)
        return self._decoding.weight * float(finite(np.array(joint - prior)))

    def _ranked(self, lookahead: dict[int, float], lines: list[Operator], depth: int) -> list[int]:
        """`lines` are those that the present one, of `depth` tokens so far, may still become."""
        tokens, drafter = list(lookahead), self._drafter
        drafter.expect(lines)
        draft: Draft = partial(drafter.draft, lines, depth) if self._drafting else tuple
        scores: Floats = finite(self._answer.score(self._written, tokens, draft)) + list(lookahead.values())
        drafter.note_scores(self._spelling(lines[0], first=False)[:depth], tokens, scores)
        return [tokens[index] for index in self._decoding.sampling.ranked(scores, len(self._written))]

    def _spelling(self, operator: Operator, first: bool) -> list[int]:
        return list(self._spelled("" if first else LINE_END, f"{operator.step}\n"))


def _weights(guide: Lookahead | None, position: Admission, operators: Sequence[Operator]) -> Weights:
    return guide.weights(position, operators) if guide else Weights(*np.zeros((2, len(operators))))
