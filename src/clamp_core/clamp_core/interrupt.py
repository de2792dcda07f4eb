"""Lets a caller end long work. The work calls `checkpoint` often, and needs to know nothing else.

Each thread has its own checks and its own clock, so one request never affects another.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from clamp_core.errors import DeadlineError

_POLL_SECONDS = 0.05

Value = TypeVar("Value")

_checks: ContextVar[tuple[Callable[[], None], ...]] = ContextVar("checks", default=())
_paused_seconds: ContextVar[float] = ContextVar("paused_seconds", default=0.0)


def checkpoint() -> None:
    """Raises whatever the enclosing `interrupted_by` blocks of this thread raise."""
    for check in _checks.get():
        check()


@contextmanager
def interrupted_by(check: Callable[[], None]) -> Iterator[None]:
    """Within the block, each `checkpoint` of this thread calls `check`, which raises to end the work."""
    token = _checks.set((*_checks.get(), check))
    try:
        yield
    finally:
        _checks.reset(token)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Within the block, no `checkpoint` of this thread raises. It is for putting things in order."""
    token = _checks.set(())
    try:
        yield
    finally:
        _checks.reset(token)


def in_background(call: Callable[[], Value]) -> Future[Value]:
    """Starts `call` on a daemon thread, so that one which hangs can be abandoned and holds up no exit."""
    outcome: Future[Value] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return outcome


def awaited(outcome: Future[Value]) -> Value:
    """Waits for the result, or raises its error. A checkpoint can end the wait."""
    checkpoint()
    while not wait([outcome], _POLL_SECONDS).done:
        checkpoint()
    return outcome.result()


def working_time() -> float:
    """Reads this thread's clock, in seconds. It leaves out what the thread did `off_the_clock`."""
    return time.monotonic() - _paused_seconds.get()


@contextmanager
def off_the_clock() -> Iterator[None]:
    """The time that the block takes, as in loading a model, counts against no `time_limit` of this thread."""
    paused_before = _paused_seconds.get()
    start = time.monotonic()
    try:
        yield
    finally:
        # Counting from the total before the block keeps a nested block from counting twice.
        _paused_seconds.set(paused_before + time.monotonic() - start)


def out_of_time(seconds: float) -> DeadlineError:
    return DeadlineError(f"The time limit of {seconds:g} s ran out. Allow more time.")


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Within the block, `checkpoint` raises `DeadlineError` once `seconds` of `working_time` have passed."""
    end = working_time() + seconds

    def check() -> None:
        # The first test is the quicker, and checks are very frequent.
        if time.monotonic() > end and working_time() > end:
            raise out_of_time(seconds)

    with interrupted_by(check):
        yield
