"""Settings for a whole process. Only a program's entry point makes them, and no library code does."""

import gc
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def collect_garbage_rarely() -> None:
    """For a program's entry point. A large task makes millions of objects and no cycles.

    By default, collections take a third of its time, in pauses that no checkpoint can end.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def let_idle_threads_sleep() -> None:
    """Call this before torch is imported. A policy that the user has set stays.

    Idle OpenMP threads otherwise spin, which makes torch many times slower on a busy machine.
    """
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@contextmanager
def noted_signals(*numbers: int) -> Iterator[list[int]]:
    """Within the block, each of these signals is only added to the list that it gives."""
    # A list, since a second signal would deadlock on an Event's lock.
    noted: list[int] = []
    handlers = {
        number: signal.signal(number, lambda received, _: noted.append(received)) for number in numbers
    }
    try:
        yield noted
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
