"""Whether this process may send the arm a command that moves or starts it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from clamp_core.cell.address import Address
from clamp_core.errors import ArmFaultError, CanceledError
from clamp_executor.arms.xarm import codes
from clamp_executor.arms.xarm.latch import Latch
from clamp_executor.arms.xarm.link import Link

_SECONDS_BEFORE_A_STOP = 0.3


class Interlock:
    """The driver's state, which only these methods change.

        idle ── begin_task ──▶ in a task ── end_task ──▶ idle
        any ── stop ──▶ stopped ── withdraw_stop, as a task or a reset begins ──▶ idle
        any ── latch ──▶ latched ── unlatch, as a reset ends ──▶ idle

    A stop or a latch may come from any thread, in the middle of any other change. So each is kept as a
    fact of its own: with one variable for all, the end of a task could overwrite a stop.
    """

    def __init__(self, address: Address) -> None:
        self.in_task = False
        self.stopped = False
        """Nothing more is sent, until the next task or reset."""
        self.may_resume = False
        """The controller was ready until this driver stopped it, so the next task may start it again."""
        self._latched = False
        self._note = Latch(address)
        self._sending = threading.Lock()

    def fault(self) -> str | None:
        """Why the arm is latched, by this process or an earlier one."""
        return self._note.cause()

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Wraps a command that moves or starts the arm. After a stop, it raises `CanceledError`."""
        with self._sending:
            if self.stopped:
                raise CanceledError("The arm was stopped.")
            yield

    def require_not_stopped(self) -> None:
        if self.stopped or self._latched:
            raise CanceledError("The arm was stopped.")

    def begin_task(self) -> None:
        self.in_task = True

    def end_task(self) -> None:
        self.in_task = False

    def stop(self, link: Link) -> None:
        self.stopped = True
        # Under the lock, so that no move can follow it on the wire.
        with self._sending:
            was_ready = self.in_task and not self._latched and _is_ready(link)
            with suppress(ArmFaultError):
                link.call("set_state", codes.STOPPED)
                if was_ready:
                    self.may_resume = True

    def withdraw_stop(self) -> None:
        """Call this before any other work, so that a stop which comes during that work stands."""
        self.stopped = False

    def forbid_resuming(self) -> None:
        self.may_resume = False

    def latch(self, link: Link, cause: str) -> None:
        self._latched = True
        self.stop(link)
        self.forbid_resuming()
        self._note.set(cause)

    def unlatch(self) -> None:
        """Raises `CanceledError` if the arm has been stopped since the reset began."""
        with self.sending():
            self._note.clear()
            self._latched = False


def _is_ready(link: Link) -> bool:
    """The controller is asked, since the last report can miss a stop from elsewhere."""
    if not link.is_reporting:
        return False
    try:
        return not codes.is_held(link.call("get_state", seconds=_SECONDS_BEFORE_A_STOP))
    except ArmFaultError:
        return False
