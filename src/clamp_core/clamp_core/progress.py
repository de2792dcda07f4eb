"""Progress bars on standard error."""

import logging
from collections.abc import Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def with_progress(items: Sequence[Item], title: str) -> Iterable[Item]:
    """Shown, like other progress, only where the program logs at the info level, and only for slow work."""
    quiet = not logging.getLogger(__name__).isEnabledFor(logging.INFO)
    return tqdm(items, desc=title, disable=quiet, delay=1, mininterval=1, leave=False)
