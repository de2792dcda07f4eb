"""Parses the command line, runs a command, and reports its outcome in one way for all."""

import gc
import json
import logging
import os
import signal
import sys
from argparse import Action, ArgumentParser
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from importlib import import_module
from typing import NoReturn

from clamp_bringup.cli.outcome import BAD_INPUT, INTERRUPTED, Outcome, outcome_of_error
from clamp_core.config import GPU_PROFILE_NOTICE
from clamp_core.errors import ClampError, InputError
from clamp_core.files import fix_for
from clamp_core.program import collect_garbage_rarely, let_idle_threads_sleep
from clamp_core.progress import show_progress

log = logging.getLogger(__name__)

# Each is a module of this package, with `add_arguments(parser)` and `run(arguments)`.
_COMMANDS = [
    "demo",
    "chat",
    "perceive",
    "plan",
    "validate",
    "check",
    "guide",
    "record",
    "replay",
    "run",
    "report",
    "approve",
    "reset",
    "emulate",
    "calibrate",
    "teach",
    "doctor",
    "models",
]


class _UnwrittenError(Exception):
    """The result has nowhere to go, as when it is sent to a file on a full disk."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


class _ShowVersion(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        # Importing this would cost every other command a tenth of its start-up.
        from importlib.metadata import version

        print(version("clamp-planner"))
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command, prints its outcome, and returns the exit code."""
    words = list(sys.argv[1:] if argv is None else argv)
    outcome, exit_code = _run(words)
    try:
        if "--json" in words:
            result = {"status": outcome.status, "message": outcome.message, **outcome.details}
            print(json.dumps(result), flush=True)
        elif exit_code >= BAD_INPUT:
            print(f"clamp: {outcome.message}", file=sys.stderr)
        else:
            print("\n".join(outcome.lines or [outcome.message]), flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _UnwrittenError(
            f"{outcome.message}\nclamp: Cannot write the result: {error.strerror}. {fix_for(error)}"
        ) from error
    return exit_code


def _run(words: list[str]) -> tuple[Outcome, int]:
    try:
        arguments = _parser(words).parse_args(words)
        show_progress(logging.StreamHandler())
        if getattr(arguments, "profile", None) == "gpu":
            log.warning(GPU_PROFILE_NOTICE)
        # For a command that answers as it goes. With --json, the output holds one object and nothing else.
        arguments.live_output = sys.stderr if arguments.json else sys.stdout
        # Whatever a library prints must not end up in the result.
        with redirect_stdout(sys.stderr):
            outcome: Outcome = arguments.run(arguments)
    except ClampError as error:
        outcome = outcome_of_error(error)
        if outcome.status == "invalid":
            return outcome, BAD_INPUT
    except OSError as error:
        return Outcome("invalid", f"{error}. {fix_for(error)}"), BAD_INPUT
    except KeyboardInterrupt:
        return Outcome("failed", "Interrupted."), INTERRUPTED
    return outcome, outcome.exit_code


def _parser(words: list[str]) -> ArgumentParser:
    parser = _Parser(
        prog="clamp", description="Plans for a robot arm that are valid by construction.", allow_abbrev=False
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)
    # Importing every command would double the time of a quick one.
    names = words[:1] if words and words[0] in _COMMANDS else _COMMANDS
    for name in names:
        module = import_module(f"clamp_bringup.cli.{name}")
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        command.set_defaults(run=module.run)
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    return parser


def program() -> int:
    """`main` for a process of its own."""
    collect_garbage_rarely()
    let_idle_threads_sleep()
    try:
        exit_code = main()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has had enough, as `head` does. A normal exit would try to flush again.
        os._exit(128 + signal.SIGPIPE)
    except _UnwrittenError as error:
        with suppress(OSError):
            print(error, file=sys.stderr, flush=True)
        os._exit(BAD_INPUT)
    # Spares the collection at exit.
    gc.freeze()
    return exit_code
