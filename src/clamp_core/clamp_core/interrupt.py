"""Lets a caller end long work. The work calls `checkpoint` often, and needs to know nothing else."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from clamp_core.errors import DeadlineError
from clamp_core.model_cache import seconds_loading

_checks: ContextVar[tuple[Callable[[], None], ...]] = ContextVar("checks", default=())


def checkpoint() -> None:
    """Raises whatever the enclosing `interrupted_by` blocks of this thread raise."""
    for check in _checks.get():
        check()


@contextmanager
def interrupted_by(check: Callable[[], None]) -> Iterator[None]:
    token = _checks.set((*_checks.get(), check))
    try:
        yield
    finally:
        _checks.reset(token)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Time spent loading models does not count."""
    end = time.monotonic() - seconds_loading() + seconds

    def check() -> None:
        if time.monotonic() - seconds_loading() > end:
            raise DeadlineError(f"The time limit of {seconds:g} s ran out. Allow more time.")

    with interrupted_by(check):
        yield
