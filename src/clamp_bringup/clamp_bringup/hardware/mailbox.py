"""How `clamp approve` reaches `clamp run` or `clamp chat` in another terminal: by this user's own files."""

import os
import select
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from clamp_core.errors import RefusalError
from clamp_core.files import state_folder, write_text
from clamp_core.plan import PlanResult
from clamp_executor.loop.approval import Pending


def ask(plan: PlanResult, seconds: float) -> None:
    """Shows the plan, and returns once it is approved. At a terminal, typing yes or no answers too.

    If it is rejected, or `seconds` pass, the error of `Pending.wait` ends the task.
    """
    at_terminal = sys.stdin.isatty()
    # What was typed before the plan was shown is no answer to it.
    while at_terminal and _has_input() and sys.stdin.readline():
        pass
    show = partial(print, file=sys.stderr, flush=True)
    await_answer(Pending(plan, seconds), show, _typed_answer if at_terminal else None)


def await_answer(
    pending: Pending, show: Callable[[str], None], typed: Callable[[], bool | None] | None
) -> None:
    """As `ask`. `typed` is polled for a typed answer, and gives None while there is none."""
    # The process's id tells the note of a run that was killed from one that waits.
    note = state_folder("pending") / f"{pending.id}.{os.getpid()}"
    answers = {note.with_suffix(".yes"): True, note.with_suffix(".no"): False}

    def poll() -> None:
        # An answer that comes second, or late, does not count.
        with suppress(RefusalError):
            if typed and (approved := typed()) is not None:
                pending.answer(pending.id, approved)
            for path in filter(Path.exists, answers):
                pending.answer(pending.id, answers[path])

    try:
        write_text(note, str(pending))
        show(f"{pending}, or type yes" if typed else str(pending))
        pending.wait(poll)
    finally:
        for path in (note, *answers):
            path.unlink(missing_ok=True)


def waiting() -> dict[str, str]:
    """Each plan's description, by its id."""
    found = {}
    for note in state_folder("pending").glob("*.[0-9]*"):
        with suppress(OSError, ValueError):
            # Signal 0 does nothing, and fails if the process is gone.
            os.kill(int(note.suffix[1:]), 0)
            found[note.stem] = note.read_text(encoding="utf-8")
    return found


def answer(plan_id: str, approved: bool) -> None:
    """Leaves the answer for the run whose plan has this id, which must be among those `waiting`."""
    (state_folder("pending") / f"{plan_id}.{'yes' if approved else 'no'}").touch()


def _typed_answer() -> bool | None:
    return sys.stdin.readline().strip().lower() in ("y", "yes") if _has_input() else None


def _has_input() -> bool:
    return bool(select.select([sys.stdin], [], [], 0)[0])
