"""A person's lines. A thread of their own reads them, so that a stop is heard while a task runs."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from clamp_core.errors import CanceledError
from clamp_core.replies import YES
from clamp_executor.talk.dialogue import STOPPED
from clamp_executor.talk.utterances import is_stop, may_mean_stop, yes_or_no

_BYTES_A_READ = 1 << 20


class Line(NamedTuple):
    text: str
    arrival: int
    """The same for lines that came together, as a script's do. Each line from a terminal has its own."""
    is_obeyed: bool = False
    """It is a stop that did not wait for its turn."""
    dropped: tuple[str, ...] = ()
    """The lines that were waiting for theirs then."""


class Lines:
    """Gives lines in turn. A stop overtakes, and drops, all that arrived before it."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.is_terminal = os.isatty(descriptor)
        self.on_stop: Callable[[], object] = lambda: None
        """Is called on the reading thread, once `check` raises."""
        self._changed = threading.Condition()
        self._waiting: deque[Line] = deque()
        self._current: Line | None = None
        self._arrivals = 0
        self._has_ended = False
        self._is_stopped = False
        self._is_asking = False
        threading.Thread(target=self._read, daemon=True).start()

    @property
    def is_empty(self) -> bool:
        return not self._waiting

    def take(self) -> Line | None:
        """Waits for the next line, which is being worked on until `finish`. None at the end of the input."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._has_ended)
            self._current = self._waiting.popleft() if self._waiting else None
            self._is_stopped = False
            return self._current

    def finish(self) -> None:
        """Call this before the answer is shown, so that a prompt "no" to it is not taken for a stop."""
        self._current = None

    def check(self) -> None:
        """For checkpoints. Raises `CanceledError` if a stop has overtaken the current line."""
        if self._is_stopped:
            raise CanceledError(STOPPED)

    @contextmanager
    def approval(self) -> Iterator[Callable[[], bool | None]]:
        """Gives a function that says whether the plan is approved, or None while nothing is typed."""
        # What was typed before the plan was shown is no answer to it. A script has no other way to answer.
        after = self._arrivals if self.is_terminal else 0
        self._is_asking = True
        try:
            yield partial(self._answer, after)
        finally:
            self._is_asking = False

    def _answer(self, after: int) -> bool | None:
        """Any line but a yes rejects the plan, and one that is not a no either still has its turn."""
        with self._changed:
            self.check()
            line = next((line for line in self._waiting if line.arrival > after), None)
            if line is None:
                return False if self._has_ended else None
            answer = None if is_stop(line.text) else yes_or_no(line.text)
            if answer:
                self._waiting.remove(line)
                # A "no" that comes right after a yes is a stop.
                self._is_asking = False
            return answer == YES

    def _read(self) -> None:
        unfinished = b""
        # A terminal that has been closed gives an error, and not an end.
        with suppress(OSError):
            while data := os.read(self._descriptor, _BYTES_A_READ):
                *whole, unfinished = (unfinished + data).split(b"\n")
                self._receive(whole)
        self._receive([unfinished])
        with self._changed:
            self._has_ended = True
            self._changed.notify()

    def _receive(self, raw_lines: list[bytes]) -> None:
        texts = [raw.decode("utf-8-sig", errors="replace").strip() for raw in raw_lines]
        with self._changed:
            self._arrivals += 1
            for text in filter(None, texts):
                line = Line(text, self._arrivals)
                if self._overtakes(line):
                    line = self._obey(line)
                self._waiting.append(line)
            self._changed.notify()

    def _overtakes(self, line: Line) -> bool:
        unfinished = filter(None, (self._current, *self._waiting))
        if not any(earlier.arrival < line.arrival and not earlier.is_obeyed for earlier in unfinished):
            return False
        return is_stop(line.text) if self._is_asking else may_mean_stop(line.text)

    def _obey(self, stop: Line) -> Line:
        self._is_stopped = True
        self.on_stop()
        dropped = tuple(line.text for line in self._waiting if not line.is_obeyed)
        self._waiting = deque(line for line in self._waiting if line.is_obeyed)
        return stop._replace(is_obeyed=True, dropped=dropped)
