"""What a command has to report."""

from dataclasses import dataclass, field
from typing import Any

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
