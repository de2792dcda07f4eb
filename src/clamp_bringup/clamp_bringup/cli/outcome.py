"""What a command has to report."""

import shlex
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from clamp_core.errors import (
    ArmFaultError,
    CanceledError,
    ClampError,
    DeadlineError,
    ExecutionError,
    RefusalError,
)

# Launch files import this module under a Python that may have no NumPy.
if TYPE_CHECKING:
    from clamp_core.plan import PlanResult
    from clamp_executor.result import TaskResult

# Exit codes.
DONE = 0
SOUND_NO = 1
"""The input was sound, and the answer is no: a refusal, no plan, or a task that failed."""
BAD_INPUT = 2
INTERRUPTED = 130

FAST_LABEL = "Fast mode: masks and names came from the simulator's truth, and no model ran."
_REPLY_HINT = "To answer, give the same command again, and add --reply with one of:"


@dataclass(frozen=True)
class Outcome:
    status: str
    message: str
    details: dict[str, Any] = field(default_factory=dict)
    """Further keys of the JSON object."""
    lines: list[str] = field(default_factory=list)
    """The same for a reader, in place of the message alone."""

    @property
    def exit_code(self) -> int:
        return DONE if self.status == "ok" else SOUND_NO


def outcome_of_error(error: ClampError) -> Outcome:
    """Its status is `invalid` if the input or the set-up is to blame."""
    if isinstance(error, RefusalError):
        return Outcome("refused", str(error))
    if isinstance(error, ArmFaultError | ExecutionError | CanceledError):
        return Outcome("failed", str(error))
    return Outcome("timeout" if isinstance(error, DeadlineError) else "invalid", str(error))


def reading_details(result: "PlanResult | TaskResult") -> dict[str, Any]:
    """The JSON keys of every command that reads an instruction."""
    return {
        "understood": result.understood,
        "question": asdict(result.question) if result.question else None,
        "is_open": result.is_open,
    }


def understood_lines(result: "PlanResult | TaskResult") -> list[str]:
    """There are none if its question says the same."""
    asked = result.question.text if result.question else ""
    return [] if result.understood in asked else [f"Understood: {result.understood}"]


def question_lines(result: "PlanResult | TaskResult", hint: str = _REPLY_HINT) -> list[str]:
    """What follows the result's message, if it has a question."""
    question = result.question
    if question is None:
        return []
    lines = [] if question.text in result.message else [question.text]
    return [*lines, hint, *(f"  {option}" for option in question.options)]


def task_details(result: "TaskResult", detector: str) -> dict[str, Any]:
    """The JSON keys of every command that carries out a task."""
    return {
        **reading_details(result),
        "goal": result.goal,
        "rules": result.rules,
        "assumed": result.assumed,
        "disturbed": result.disturbed,
        "replans": result.replans,
        "steps": [str(step) for step in result.steps],
        "detector": detector,
        "record": str(result.record) if result.record else None,
    }


def report_hint(result: "TaskResult") -> str:
    return f"For a page about this run: clamp report {shlex.quote(str(result.record))}"
