"""`--timeout`, which also covers what never calls a checkpoint: imports, downloads and loading models."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

from clamp_core.interrupt import interrupted_by, out_of_time

# Checkpoints get the first chance, since they leave a fuller answer.
_GRACE = 0.3
_REPEAT = 0.2


class _Alarm(BaseException):
    """Like Ctrl-C, it must pass through libraries that catch every `Exception`."""


@contextmanager
def deadline(seconds: float | None) -> Iterator[None]:
    """Ends the block with `DeadlineError` after `seconds` of real time. It needs the main thread."""
    if seconds is None:
        yield
        return
    end = time.monotonic() + seconds

    def check() -> None:
        if time.monotonic() > end:
            raise out_of_time(seconds)

    def ring(*_: object) -> None:
        raise _Alarm

    previous = signal.signal(signal.SIGALRM, ring)
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, seconds + _GRACE, _REPEAT)
            with interrupted_by(check):
                yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _Alarm:
        raise out_of_time(seconds) from None
    finally:
        signal.signal(signal.SIGALRM, previous)
