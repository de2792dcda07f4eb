"""Parses the command line, runs a command, and reports its outcome in one way for all."""

import gc
import json
import logging
import sys
from argparse import Action, ArgumentParser
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import NoReturn

from clamp_bringup.cli import (
    approve,
    calibrate,
    check,
    demo,
    doctor,
    emulate,
    guide,
    models,
    perceive,
    plan,
    record,
    replay,
    reset,
    run,
    validate,
)
from clamp_bringup.cli.outcome import BAD_INPUT, INTERRUPTED, Outcome
from clamp_core.errors import (
    ArmFaultError,
    ClampError,
    DeadlineError,
    ExecutionError,
    InputError,
    RefusalError,
)
from clamp_core.interrupt import collect_garbage_rarely
from clamp_core.progress import show_progress

_COMMANDS = {
    "demo": demo,
    "perceive": perceive,
    "plan": plan,
    "validate": validate,
    "check": check,
    "guide": guide,
    "record": record,
    "replay": replay,
    "run": run,
    "approve": approve,
    "reset": reset,
    "emulate": emulate,
    "calibrate": calibrate,
    "doctor": doctor,
    "models": models,
}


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
    words = list(sys.argv[1:] if argv is None else argv)
    outcome, exit_code = _run(words)
    if "--json" in words:
        print(json.dumps({"status": outcome.status, "message": outcome.message, **outcome.details}))
    elif exit_code >= BAD_INPUT:
        print(f"clamp: {outcome.message}", file=sys.stderr)
    else:
        print("\n".join(outcome.lines or [outcome.message]))
    return exit_code


def _run(words: list[str]) -> tuple[Outcome, int]:
    try:
        arguments = _parser().parse_args(words)
        show_progress(logging.StreamHandler())
        # Whatever a library prints must not end up in the result.
        with redirect_stdout(sys.stderr):
            outcome: Outcome = _COMMANDS[arguments.command].run(arguments)
    except RefusalError as refusal:
        outcome = Outcome("refused", str(refusal))
    except (ArmFaultError, ExecutionError) as error:
        outcome = Outcome("failed", str(error))
    except DeadlineError as error:
        outcome = Outcome("timeout", str(error))
    except ClampError as error:
        return Outcome("invalid", str(error)), BAD_INPUT
    except OSError as error:
        return Outcome("invalid", f"{error}. Check the path and its permissions."), BAD_INPUT
    except KeyboardInterrupt:
        return Outcome("failed", "Interrupted."), INTERRUPTED
    return outcome, outcome.exit_code


def _parser() -> ArgumentParser:
    parser = _Parser(
        prog="clamp", description="Plans for a robot arm that are valid by construction.", allow_abbrev=False
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    return parser


def program() -> int:
    """`main` for a process of its own."""
    collect_garbage_rarely()
    exit_code = main()
    # Spares the collection at exit.
    gc.freeze()
    return exit_code
