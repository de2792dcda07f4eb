"""Writes a plan one admitted action at a time, asking the model only where there is a choice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.decode.draft import Drafter
from clamp_planner.decode.trie import Trie, spelled
from clamp_planner.guide.protocol import Guide
from clamp_planner.models.protocol import Draft, LanguageModel, Prompt
from clamp_planner.search.admission import Admission
from clamp_planner.task.operators import Operator, Plan

# Stands in for a score that is not a number or minus infinity: last in rank, but still eligible.
_WORST = -1e30
_LINE_END = ")\n"
# Settling this many doubtful actions by search costs less than a pass of the model.
_FEW_LINES = 8


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.0
    seed: int = 0

    def ranked(self, scores: Floats, position: int) -> list[int]:
        """Best first. Taking the first admissible entry samples from the masked distribution (Gumbel)."""
        scores = _finite(scores)
        if self.temperature:
            # Noise depends on the position alone, so skipping forced tokens cannot shift later draws.
            noise = np.random.default_rng([self.seed, position]).gumbel(size=len(scores))
            scores = scores + self.temperature * noise
        return [int(index) for index in np.argsort(-scores, kind="stable")]


@dataclass(frozen=True)
class Decoded:
    plan: Plan
    exact: bool
    model_passes: int = 0
    tokens: int = 0


def choose_by_guide(position: Admission, guide: Guide | None, sampling: Sampling) -> Decoded:
    """Decoding without a model. Ties go to the witness."""
    while position.witness:
        operators = sorted(
            position.task.applicable(position.state), key=lambda op: op is not position.witness[0]
        )
        ranking = sampling.ranked(_log_ratios(guide, position, operators), len(position.prefix))
        position.advance(next(operators[index] for index in ranking if position.admits(operators[index])))
    return Decoded(position.prefix, position.exact)


class Decoder:
    """Decoding with a model, for one plan."""

    def __init__(
        self,
        model: LanguageModel,
        prompt: Prompt,
        position: Admission,
        guide: Guide | None,
        sampling: Sampling,
        skip_forced: bool = True,
        draft: bool = True,
    ) -> None:
        """Neither skipping forced tokens nor drafting changes the plan, floating-point ties apart."""
        self._model = model
        self._answer = model.answer(prompt)
        self._position = position
        self._guide = guide
        self._sampling = sampling
        self._skip_forced = skip_forced
        self._written: list[int] = []
        self._spelled = cache(partial(spelled, model))
        self._drafting = draft
        self._drafter = Drafter(position, self._spelling)

    def decode(self) -> Decoded:
        position = self._position
        # A tidy plan stops at the goal, so ending is never a choice.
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
        ratios = np.where(ruled_out, -np.inf, _log_ratios(self._guide, position, operators))
        node = Trie.of([self._spelling(op, first=not position.prefix) for op in operators])

        def promising(node: Trie) -> list[Operator]:
            # Lines with a repaired witness go first: they usually spare the search for the others.
            lines = [line for line in node.lines if not ruled_out[line]]
            lines.sort(key=lambda line: (position.repaired(operators[line]) is None, -ratios[line]))
            return [operators[line] for line in lines]

        while children := node.children(self._model.end_token):
            live = {token: child for token, child in children.items() if not ruled_out[child.lines].all()}
            options = {token: promising(child) for token, child in live.items()}
            token = self._forced(options) if self._skip_forced else None
            if token is None:
                ranked = self._ranked(node, live, ratios, promising(node))
                token = next(token for token in ranked if any(map(position.admits, options[token])))
            self._written.append(token)
            node = live[token]
        return next(filter(position.admits, promising(node)))

    def _forced(self, options: dict[int, list[Operator]]) -> int | None:
        """The only token that leads to an admitted line, if that is quickly told."""
        if len(options) > 1 and sum(map(len, options.values())) > _FEW_LINES:
            return None
        open_tokens = (t for t in options if len(options) == 1 or any(map(self._position.admits, options[t])))
        first = next(open_tokens)
        return first if next(open_tokens, None) is None else None

    def _ranked(
        self, node: Trie, children: dict[int, Trie], ratios: Floats, lines: list[Operator]
    ) -> list[int]:
        """`lines` are those that the node may still become."""
        tokens, drafter = list(children), self._drafter
        drafter.expect(lines)
        draft: Draft = partial(drafter.draft, lines, node.depth) if self._drafting else tuple
        scores = _finite(self._answer.score(self._written, tokens, draft))
        if self._guide:
            scores += [np.logaddexp.reduce(ratios[c.lines]) - np.log(len(c.lines)) for c in children.values()]
        begun = self._spelling(lines[0], first=False)[: node.depth]
        drafter.note_scores(begun, tokens, _finite(scores))
        return [tokens[index] for index in self._sampling.ranked(scores, len(self._written))]

    def _spelling(self, operator: Operator, first: bool) -> list[int]:
        return list(self._spelled("" if first else _LINE_END, f"{operator.step}\n"))


def _finite(scores: Floats) -> Floats:
    return np.asarray(np.nan_to_num(scores.astype(float), nan=_WORST).clip(_WORST, -_WORST))


def _log_ratios(guide: Guide | None, position: Admission, operators: Sequence[Operator]) -> Floats:
    return guide.log_ratios(position, operators) if guide else np.zeros(len(operators))
