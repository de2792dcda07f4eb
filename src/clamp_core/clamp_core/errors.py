"""Errors whose text is written for the user: the cause, then the fix."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clamp_core.plan import Question


class ClampError(Exception):
    """Base of every error that CLAMP raises on purpose."""


class InputError(ClampError):
    """A file, option or request is malformed."""


class SetupError(ClampError):
    """A model, library or device is missing or unusable."""


class RefusalError(ClampError):
    """The request is well formed, but acting on it would be a guess."""

    question: "Question | None" = None
    """What would settle it, if an answer could."""
    understood: str = ""
    """The request in plain words, as far as it was understood."""
    is_open: bool = False
    """Its words may leave a choice to the planner, as "tidy up" does."""


class UnseenError(RefusalError):
    """Nothing matches something that was asked for."""

    def __init__(self, message: str, places: Collection[str] = ()) -> None:
        super().__init__(message)
        self.places = places
        """Where it was said to be, if that was said."""


class CameraError(InputError):
    """A camera stream is missing, stale or does not fit the others."""


class CanceledError(ClampError):
    """Someone asked for the work to end."""


class DeadlineError(ClampError):
    """The time allowed ran out."""


class ExecutionError(ClampError):
    """The arm could not do what a step asked."""


class ArmFaultError(ClampError):
    """The arm is halted, and nothing may move until a person resets it."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to `name`."""
    names = sorted(known)
    if not names:
        return "None are declared."
    return f"Did you mean '{get_close_matches(name, names, n=1, cutoff=0)[0]}'?"
