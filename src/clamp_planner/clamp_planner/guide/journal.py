"""Sampled plans on disk, as JSON lines, so that an interrupted training can resume."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from clamp_core.plan import Step
from clamp_planner.lookahead.samples import Samples


class _JournalLine(BaseModel):
    digest: str
    objects: list[str]
    plans: list[list[list[str]]]
    """Each step is its action followed by its arguments."""
    hidden_state: list[float] | None


def read_journal(journal: Path) -> dict[str, Samples]:
    """Returns the samples by their digest. A missing file has none, and a damaged line is skipped."""
    if not journal.exists():
        return {}
    found = {}
    for text in journal.read_bytes().split(b"\n"):
        try:
            line = _JournalLine.model_validate_json(text)
        except ValidationError:
            continue
        plans = [_steps(plan) for plan in line.plans]
        state = None if line.hidden_state is None else np.array(line.hidden_state)
        found[line.digest] = Samples(line.objects, plans, state)
    return found


def append_to_journal(journal: Path, digest: str, samples: Samples) -> None:
    plans = [[[step.action, *step.arguments] for step in plan] for plan in samples.plans]
    state = None if samples.hidden_state is None else samples.hidden_state.tolist()
    line = _JournalLine(digest=digest, objects=list(samples.objects), plans=plans, hidden_state=state)
    with journal.open("a") as file:
        # The line before may have been cut short.
        file.write(f"\n{line.model_dump_json()}")


def _steps(plan: list[list[str]]) -> list[Step]:
    return [Step(action, tuple(arguments)) for action, *arguments in plan]
