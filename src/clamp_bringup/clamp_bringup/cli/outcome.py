"""What a command has to report."""

import shlex
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clamp_executor.result import TaskResult

# Exit codes.
DONE = 0
SOUND_NO = 1
"""The input was sound, and the answer is no: a refusal, no plan, or a task that failed."""
BAD_INPUT = 2
INTERRUPTED = 130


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


def task_details(result: "TaskResult", detector: str) -> dict[str, Any]:
    """The JSON keys of every command that carries out a task."""
    return {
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
