"""How `clamp approve` reaches a `clamp run` in another terminal: through this user's own files."""

import os
import select
import sys
from contextlib import suppress
from pathlib import Path

from clamp_core.errors import RefusalError
from clamp_core.files import state_folder, write_text
from clamp_core.plan import PlanResult
from clamp_executor.loop.approval import Pending


def ask(plan: PlanResult, seconds: float) -> None:
    """Shows the plan, and returns once it is approved. At a terminal, typing yes or no answers too.

    If it is rejected, or `seconds` pass, the error of `Pending.wait` ends the task.
    """
    pending = Pending(plan, seconds)
    at_terminal = sys.stdin.isatty()
    # The process's id tells the note of a run that was killed from one that waits.
    note = state_folder("pending") / f"{pending.id}.{os.getpid()}"
    answers = {note.with_suffix(".yes"): True, note.with_suffix(".no"): False}
    # What was typed before the plan was shown is no answer to it.
    while at_terminal and _has_input() and sys.stdin.readline():
        pass

    def poll() -> None:
        # An answer that comes second, or late, does not count.
        with suppress(RefusalError):
            if at_terminal and _has_input():
                pending.answer(pending.id, sys.stdin.readline().strip().lower() in ("y", "yes"))
            for path in filter(Path.exists, answers):
                pending.answer(pending.id, answers[path])

    try:
        write_text(note, str(pending))
        prompt = f"{pending}, or type yes" if at_terminal else str(pending)
        print(prompt, file=sys.stderr, flush=True)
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


def _has_input() -> bool:
    return bool(select.select([sys.stdin], [], [], 0)[0])
