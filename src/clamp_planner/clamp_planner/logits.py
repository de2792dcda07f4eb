"""The guarantee as a transformers `LogitsProcessor`, for a `generate` call of one's own."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from transformers import LogitsProcessor

from clamp_core.config import NO_MODEL, Models
from clamp_core.errors import DeadlineError, InputError, RefusalError
from clamp_core.files import read_pddl
from clamp_core.plan import PlanRequest, PlanResult, Source, Step
from clamp_planner.build import PlannerFactory
from clamp_planner.decode.cursor import Cursor
from clamp_planner.decode.settings import Decoding
from clamp_planner.models.trie import LINE_END, spelled
from clamp_planner.task.operators import Operator

Pddl = Path | Source | str
"""A file, or PDDL text."""

# An allowed token keeps a finite score, even if the model or an earlier processor gave it none.
_SCORE_LIMIT = 1e4


class PlanLogitsProcessor(LogitsProcessor):  # type: ignore[misc]
    """Lets a model write only a valid plan, one `(action argument ...)` a line, and then its end token.

    Args:
        tokenizer: The model's.
        problem: With a goal. For a batch, give one for each prompt, or one for all.
        rules: PDDL3 constraints, added to those of the domain and the problem.
        horizon: The most steps. The default is one more than a short plan has.
        tidy: If false, the model may take needless steps within the horizon.
        eos_token_id: If `generate` stops at another than the tokenizer's.
        timeout: Seconds for finding that there is a plan.

    Raises `InputError` for malformed PDDL, and `RefusalError`, with the reason, if there is no plan.
    """

    def __init__(
        self,
        tokenizer: Any,
        domain: Pddl,
        problem: Pddl | Sequence[Pddl],
        rules: Pddl = "",
        *,
        horizon: int | None = None,
        tidy: bool = True,
        eos_token_id: int | None = None,
        timeout: float = Decoding.timeout,
    ) -> None:
        self._tokenizer = tokenizer
        self._end_token = tokenizer.eos_token_id if eos_token_id is None else eos_token_id
        if self._end_token is None:
            raise InputError("The tokenizer has no end token. Give eos_token_id.")
        decoding = Decoding(horizon=horizon, tidy=tidy, timeout=timeout)
        factory = PlannerFactory(Models(planner=NO_MODEL, reader=NO_MODEL), decoding)
        self._planner = factory.from_text(_source(domain, "domain"), None)
        problems = [problem] if isinstance(problem, Path | Source | str) else problem
        if not problems:
            raise InputError("There is no problem. Give one, or one for each prompt.")
        self._requests = [
            PlanRequest(problem=_source(each, "problem"), rules=_source(rules, "rules")) for each in problems
        ]
        self._starts = list(map(self._start_of, self._requests))
        self._prompts: torch.Tensor = torch.empty((0, 0))
        self._last_length = 0

    @property
    def max_new_tokens(self) -> int:
        """Enough for any plan that it allows. With fewer, a plan may be cut off."""
        return max(1 + start.mask.budget.steps * _longest_line(start) for start in self._starts)

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        if len(input_ids) % len(self._starts):
            raise InputError(f"There are {len(self._starts)} problems. Give as many prompts, in their order.")
        if not self._continues(input_ids):
            self._prompts = input_ids.clone()
        self._last_length = input_ids.shape[1]
        is_allowed = torch.zeros_like(scores, dtype=torch.bool)
        for row, cursor in enumerate(self._cursors(input_ids)):
            # Beam search keeps its beams filled with hopeless ones, which may as well end.
            is_allowed[row, cursor.allowed if cursor else [self._end_token]] = True
        finite = scores.nan_to_num(nan=-_SCORE_LIMIT).clamp(-_SCORE_LIMIT, _SCORE_LIMIT)
        return finite.masked_fill(~is_allowed, -torch.inf)

    def plans(self, sequences: torch.Tensor) -> list[tuple[Step, ...] | None]:
        """The plan in each row of what the last `generate` returned, checked by the separate validator.

        A row has none if it was cut off, or if it only fills up beams for which there were too few plans.
        """
        per_problem = len(sequences) // len(self._starts)
        plans: list[tuple[Step, ...] | None] = []
        for row, cursor in enumerate(self._cursors(sequences)):
            if cursor is None or not cursor.is_complete:
                plans.append(None)
                continue
            steps = [operator.step for operator in cursor.mask.prefix]
            result = self._planner.check(self._requests[row // per_problem], steps)
            plans.append(result.steps if result.status == "ok" else None)
        return plans

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _start_of(self, request: PlanRequest) -> Cursor:
        mask = self._planner.first_mask(request)
        if isinstance(mask, PlanResult):
            raise (DeadlineError if mask.status == "timeout" else RefusalError)(mask.message)
        return Cursor.at_line_start(mask, cache(self._spelling), self._end_token)

    def _spelling(self, operator: Operator, is_first: bool) -> list[int]:
        line = f"{operator.step}\n"
        tokens = spelled(self, "" if is_first else LINE_END, line)
        if self._end_token in tokens or "".join(self._tokenizer.decode(tokens).split()) != "".join(
            line.split()
        ):
            raise InputError(f"The tokenizer cannot spell {operator.step}. Rename its action or objects.")
        return tokens

    def _continues(self, input_ids: torch.Tensor) -> bool:
        """Whether this is a later call of the same `generate`, and not the first of another."""
        rows, length = self._prompts.shape
        if len(input_ids) != rows or not torch.equal(input_ids[:, :length], self._prompts):
            return False
        cursors = [cursor for cursor in self._cursors(input_ids) if cursor and not cursor.is_complete]
        return input_ids.shape[1] == self._last_length + 1 or bool(cursors)

    def _cursors(self, sequences: torch.Tensor) -> list[Cursor | None]:
        """`generate` keeps the beams and the samples of each prompt together."""
        per_problem = len(sequences) // len(self._starts)
        written = sequences[:, self._prompts.shape[1] :].tolist()
        return [self._starts[row // per_problem].after(tokens) for row, tokens in enumerate(written)]


def _source(pddl: Pddl, name: str) -> Source:
    if isinstance(pddl, Source):
        return pddl
    is_file = isinstance(pddl, Path) or (pddl.strip() and "(" not in pddl)
    return read_pddl(Path(pddl)) if is_file else Source(str(pddl), name)


def _longest_line(start: Cursor) -> int:
    """No line has more tokens than bytes, with one for its end and one for a space before it."""
    return 2 + max((len(str(op.step).encode()) for op in start.mask.task.operators), default=0)
