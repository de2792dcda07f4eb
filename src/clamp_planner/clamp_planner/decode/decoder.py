"""Writes a plan one admitted action at a time, asking the model only where there is a choice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.decode.trie import Trie
from clamp_planner.guide.protocol import Guide
from clamp_planner.models.protocol import LanguageModel, Prompt
from clamp_planner.search.admission import Admission
from clamp_planner.task.task import Operator, Plan

# Stands in for a score that is not a number or minus infinity: last in rank, but still eligible.
_WORST = -1e30


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.0
    seed: int = 0

    def ranked(self, scores: Floats, position: int) -> list[int]:
        """Best first. Taking the first admissible entry samples from the masked distribution (Gumbel)."""
        scores = np.nan_to_num(scores.astype(float), nan=_WORST, neginf=_WORST, posinf=-_WORST)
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
    ) -> None:
        self._model = model
        self._answer = model.answer(prompt)
        self._position = position
        self._guide = guide
        self._sampling = sampling
        self._skip_forced = skip_forced
        self._written: list[int] = []
        self._passes = 0

    def decode(self) -> Decoded:
        position = self._position
        # A tidy plan stops at the goal, so ending is never a choice.
        while position.witness:
            position.advance(self._write_line())
        return Decoded(position.prefix, position.exact, self._passes, len(self._written))

    def _write_line(self) -> Operator:
        position = self._position
        operators = position.task.applicable(position.state)
        ruled_out = np.array([position.ruled_out(op) for op in operators])
        ratios = np.where(ruled_out, -np.inf, _log_ratios(self._guide, position, operators))
        context = _line(position.prefix[-1]) if position.prefix else ""
        node = Trie.of(self._model, context, [_line(op) for op in operators])

        def best_admitted(lines: Sequence[int]) -> Operator | None:
            # Lines with a repaired witness go first: they usually spare the search for the others.
            order = sorted(
                lines, key=lambda line: (position.repaired(operators[line]) is None, -ratios[line])
            )
            return next((operators[line] for line in order if position.admits(operators[line])), None)

        while children := node.children(self._model.end_token):
            live = {token: child for token, child in children.items() if not ruled_out[child.lines].all()}
            tokens = self._ranked(live, ratios) if len(live) > 1 or not self._skip_forced else list(live)
            token = next(token for token in tokens if best_admitted(live[token].lines))
            self._written.append(token)
            node = live[token]
        operator = best_admitted(node.lines)
        assert operator, "a token is written only if an admitted line goes through it"
        return operator

    def _ranked(self, children: dict[int, Trie], ratios: Floats) -> list[int]:
        tokens = list(children)
        self._passes += 1
        scores = self._answer.score(self._written, tokens)
        if self._guide:
            lookahead = [
                np.logaddexp.reduce(ratios[c.lines]) - np.log(len(c.lines)) for c in children.values()
            ]
            scores = np.nan_to_num(scores, nan=-np.inf, posinf=-_WORST) + lookahead
        return [tokens[index] for index in self._sampling.ranked(scores, len(self._written))]


def _line(operator: Operator) -> str:
    return f"{operator.step}\n"


def _log_ratios(guide: Guide | None, position: Admission, operators: Sequence[Operator]) -> Floats:
    return guide.log_ratios(position, operators) if guide else np.zeros(len(operators))
