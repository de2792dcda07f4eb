"""Starts the simulator and the three nodes, and runs a task through `executor/run_task`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from std_srvs.srv import Trigger

from clamp_bringup.cli.options import whole_number
from clamp_bringup.cli.outcome import BAD_INPUT, DONE, INTERRUPTED, SOUND_NO
from clamp_bringup.ros.client import Client
from clamp_bringup.ros.stack import Stack
from clamp_core.config import NO_MODEL
from clamp_core.errors import ClampError
from clamp_core.interrupt import interrupted_by
from clamp_core.ros.clients import Service

_TASK = "put the apple in the bowl"
# The first start downloads the models.
_START_TIMEOUT = 3600


def main() -> int:
    parser = ArgumentParser(prog="make ros-demo ARGS=", description=__doc__)
    parser.add_argument("instruction", nargs="?", default=_TASK)
    parser.add_argument("--seed", type=whole_number, default=0, help="picks the layout")
    parser.add_argument(
        "--fast", action="store_true", help="masks and names from the simulator's truth; no models"
    )
    parser.add_argument(
        "--namespace",
        default=f"clamp_demo_{os.getpid()}",
        help="by default one of its own, apart from any real arm",
    )
    try:
        return _run(parser.parse_args())
    except ClampError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _run(arguments: Namespace) -> int:
    with Stack(arguments.namespace) as stack:
        stack.start("sim", {"seed": arguments.seed})
        stack.start("perception", {"detector": "fast"} if arguments.fast else {})
        stack.start("planner", {"model": NO_MODEL, "reader": NO_MODEL} if arguments.fast else {})
        stack.start("executor")
        with Client(arguments.namespace) as clamp, interrupted_by(stack.require_running):
            clamp.wait_until_ready(timeout=_START_TIMEOUT)
            result = clamp.run_task(arguments.instruction, on_feedback=_show)
            score = Service(clamp.node, Trigger, "sim/score").call(Trigger.Request(), 10)
    print(result.error_msg or f"Done: {' '.join(result.goal)}. Replans: {result.replans}.")
    print(f"True in the simulator: {score.message}.")
    if arguments.fast:
        print("Fast mode: masks and names came from the simulator's truth, and no model ran.")
    return SOUND_NO if result.error_code or (arguments.instruction == _TASK and not score.success) else DONE


def _show(feedback: Any) -> None:
    step = f" ({' '.join([feedback.step.action, *feedback.step.arguments])})" if feedback.step.action else ""
    print(f"Feedback: {feedback.stage}{step}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
