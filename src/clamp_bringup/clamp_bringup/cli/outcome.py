"""What a command has to report."""

import shlex
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clamp_executor.result import TaskResult

DONE, SOUND_NO, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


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
    told = {key: getattr(result, key) for key in ("goal", "rules", "assumed", "disturbed", "replans")}
    record = str(result.record) if result.record else None
    return {**told, "steps": list(map(str, result.steps)), "detector": detector, "record": record}


def report_hint(result: "TaskResult") -> str:
    return f"For a page about this run: clamp report {shlex.quote(str(result.record))}"
