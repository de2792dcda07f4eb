"""Answers each line of a conversation in turn."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from clamp_bringup.chat.lines import Line, Lines
from clamp_bringup.cli.outcome import (
    Outcome,
    outcome_of_error,
    question_lines,
    task_details,
    understood_lines,
)
from clamp_bringup.cli.question_picture import with_task_picture
from clamp_core.errors import ClampError
from clamp_core.interrupt import interrupted_by
from clamp_core.plan import Source
from clamp_executor.result import Progress, TaskResult
from clamp_executor.talk.dialogue import Dialogue
from clamp_executor.talk.questions import CAN_ANSWER
from clamp_executor.talk.utterances import is_stop, plain

GREETING = "Ready. Say what to do, ask about the table, or type stop, help or quit."

_HELP = (
    "Say what should go where, and follow up with 'now the lemon', 'put it back' or 'undo that'. "
    f"{CAN_ANSWER} 'stop' halts the arm. 'reset' clears a fault and all that I remember, "
    "and 'reset --open-gripper' also lets go. 'quit' ends the conversation."
)
_HELP_WORDS = ("help", "what can you do")
_QUIT_WORDS = ("quit", "exit", "bye", "goodbye")
# Each says whether the gripper opens too.
_RESET_WORDS = {"reset": False, "reset open gripper": True}
_PROMPT = "> "


@dataclass
class Chat:
    dialogue: Dialogue
    lines: Lines
    show: Callable[[str], None]
    reset_arm: Callable[[bool], str]
    """Is told whether to open the gripper, and returns what the person should know."""
    rules: Source | None
    """They hold for every task."""
    detector: str
    supervise: Callable[[Callable[[], Outcome]], Outcome] = lambda work: work()
    """Runs the work for one line."""
    _announced: TaskResult | None = field(default=None, init=False)
    """The task whose `understood` has been shown."""

    def run(self) -> list[dict[str, Any]]:
        """Talk until the input ends, or the person quits. Returns a JSON object for each line."""
        self.lines.on_stop = self.dialogue.stop
        self.dialogue.executor.on_progress = self._announce
        exchanges = []
        while (line := self._next_line()) and plain(line.text) not in _QUIT_WORDS:
            outcome = self.supervise(partial(self._respond, line))
            self.lines.finish()
            self.show("\n".join(outcome.lines or [outcome.message]))
            exchanges.append(
                {"said": line.text, "status": outcome.status, "message": outcome.message, **outcome.details}
            )
        return exchanges

    def _next_line(self) -> Line | None:
        if self.lines.is_terminal and self.lines.is_empty:
            print(_PROMPT, end="", file=sys.stderr, flush=True)
        line = self.lines.take()
        if line and not self.lines.is_terminal:
            # The output then reads as it would at a terminal.
            self.show(f"{_PROMPT}{line.text}")
        return line

    def _respond(self, line: Line) -> Outcome:
        """No error ends the conversation: the person can ask why, reset, or try something else."""
        conversation = self.dialogue.executor.conversation
        earlier_task = conversation.last
        try:
            with interrupted_by(self.lines.check):
                response = self._own_answer(line) or self.dialogue.hear(line.text, self.rules)
        except ClampError as error:
            task = conversation.last
            details = task_details(task, self.detector) if task and task is not earlier_task else {}
            return Outcome(outcome_of_error(error).status, str(error), details)
        if isinstance(response, str):
            return Outcome("ok", response)
        self._show_understood(response)
        lines = [response.message, *question_lines(response, hint="Answer with one of:")]
        outcome = Outcome(response.status, response.message, task_details(response, self.detector), lines)
        return with_task_picture(outcome, response)

    def _own_answer(self, line: Line) -> str | None:
        """For the lines that steer the conversation itself."""
        if line.is_obeyed or is_stop(line.text):
            answer = self.dialogue.stop()
            if line.dropped:
                return f"Stopped. These were not begun: {'; '.join(line.dropped)}."
            return "Stopped." if line.is_obeyed else answer
        # Errors advise running 'clamp reset', which no other process can do while this one has the arm.
        words = plain(line.text).removeprefix("clamp ")
        if words in _RESET_WORDS:
            answer = self.reset_arm(_RESET_WORDS[words])
            self.dialogue.executor.forget()
            return f"{answer} I have forgotten what was said and done."
        return _HELP if words in _HELP_WORDS else None

    def _announce(self, progress: Progress) -> None:
        """Say what was understood while there is still time to stop it."""
        if progress.stage == "acting":
            self._show_understood(progress.task)

    def _show_understood(self, task: TaskResult) -> None:
        if task is not self._announced and task.understood != task.instruction:
            self._announced = task
            for line in understood_lines(task):
                self.show(line)
