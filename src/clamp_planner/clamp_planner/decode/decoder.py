"""Writes a plan one admitted action at a time, asking the model only where there is a choice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from clamp_core.arrays import Floats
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
_FIRST_DRAFT, _SHORTEST_DRAFT, _LONGEST_DRAFT = 64, 16, 256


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
        self._last_pass: int | None = None
        """How many tokens had been written by then."""

    def decode(self) -> Decoded:
        position = self._position
        # A tidy plan stops at the goal, so ending is never a choice.
        while position.witness:
            position.advance(self._write_line())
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
                ranked = self._ranked(live, ratios, partial(self._draft, promising(node), node.depth))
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

    def _ranked(self, children: dict[int, Trie], ratios: Floats, draft: Draft) -> list[int]:
        tokens = list(children)
        scores = self._answer.score(self._written, tokens, draft if self._drafting else tuple)
        if self._guide:
            lookahead = [
                np.logaddexp.reduce(ratios[c.lines]) - np.log(len(c.lines)) for c in children.values()
            ]
            scores = np.nan_to_num(scores, nan=-np.inf, posinf=-_WORST) + lookahead
        return [tokens[index] for index in self._sampling.ranked(scores, len(self._written))]

    def _draft(self, candidates: Sequence[Operator], depth: int) -> list[int]:
        """The rest of a likely line and of its witness: twice as far as the last pass carried."""
        position = self._position
        limit = _FIRST_DRAFT if self._last_pass is None else 2 * (len(self._written) - self._last_pass)
        limit, self._last_pass = min(max(limit, _SHORTEST_DRAFT), _LONGEST_DRAFT), len(self._written)
        likely = position.witness[0] if position.witness[0] in candidates else candidates[0]
        tokens = self._spelling(likely, first=not position.prefix)[depth:]
        for operator in (position.repaired(likely) or ())[:-1]:
            if len(tokens) < limit:
                tokens += self._spelling(operator, first=False)
        return tokens

    def _spelling(self, operator: Operator, first: bool) -> list[int]:
        return list(self._spelled("" if first else _LINE_END, f"{operator.step}\n"))


def _log_ratios(guide: Guide | None, position: Admission, operators: Sequence[Operator]) -> Floats:
    return guide.log_ratios(position, operators) if guide else np.zeros(len(operators))
