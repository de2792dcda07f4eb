"""Progress messages and bars."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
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

_muted: ContextVar[bool] = ContextVar("muted", default=False)


def show_progress(handler: logging.Handler) -> None:
    """Sends CLAMP's progress messages to the handler. Only a program's entry point calls this."""
    handler.addFilter(_should_show)
    logging.basicConfig(format="%(message)s", handlers=[handler])
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)


def with_progress(items: Sequence[Item], title: str) -> Iterable[Item]:
    """Yields the items. If that takes over a second, and progress goes to a stream, a bar is drawn."""
    from tqdm import tqdm

    to_stream = any(isinstance(handler, logging.StreamHandler) for handler in logging.getLogger().handlers)
    wanted = logging.getLogger(__name__).isEnabledFor(logging.INFO) and not _muted.get()
    return tqdm(items, desc=title, disable=not (to_stream and wanted), delay=1, mininterval=1, leave=False)


@contextmanager
def without_chatter() -> Iterator[None]:
    """Hides this thread's progress messages and new bars, which would bury a bar. Warnings still show."""
    token = _muted.set(True)
    try:
        yield
    finally:
        _muted.reset(token)


def _should_show(record: logging.LogRecord) -> bool:
    return record.levelno > logging.INFO or not _muted.get()
