"""Progress messages and bars."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

_PACKAGES = (
    "clamp_core",
    "clamp_planner",
    "perception_bridge",
    "clamp_executor",
    "clamp_sim",
    "clamp_bringup",
)

Item = TypeVar("Item")


def show_progress(handler: logging.Handler) -> None:
    """For a program's entry point: sends CLAMP's progress messages to the handler."""
    # Idle OpenMP threads otherwise spin, which makes torch many times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    logging.basicConfig(format="%(message)s", handlers=[handler])
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)


def with_progress(items: Sequence[Item], title: str) -> Iterable[Item]:
    """Shown only for slow work, and only where the program logs its progress straight to a stream."""
    from tqdm import tqdm

    to_stream = any(isinstance(handler, logging.StreamHandler) for handler in logging.getLogger().handlers)
    quiet = not (to_stream and logging.getLogger(__name__).isEnabledFor(logging.INFO))
    return tqdm(items, desc=title, disable=quiet, delay=1, mininterval=1, leave=False)


@contextmanager
def without_chatter() -> Iterator[None]:
    """Hides progress messages, which would bury a bar."""
    logging.disable(logging.INFO)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
