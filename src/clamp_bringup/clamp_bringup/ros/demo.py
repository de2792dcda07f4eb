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
from clamp_core.ros.clients import ServiceCaller
from clamp_sim.tasks import task_named
from clamp_sim.teaching import taught_text

# The first start downloads the models.
_START_TIMEOUT = 3600


def main() -> int:
    parser = ArgumentParser(prog="make ros-demo ARGS=", description=__doc__)
    parser.add_argument("instruction", nargs="?", help="default: the task's own")
    parser.add_argument("--task", default="apple-bowl", help="what is on the table (%(default)s)")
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
    task = task_named(arguments.task, arguments.seed)
    instruction = task.instruction if arguments.instruction is None else arguments.instruction
    fixtures = {"simulated_fixtures": taught_text(task.fittings)}
    with Stack(arguments.namespace) as stack:
        stack.start("sim", {"task": arguments.task, "seed": arguments.seed})
        stack.start("perception", fixtures | ({"detector": "fast"} if arguments.fast else {}))
        stack.start("planner", {"model": NO_MODEL, "reader": NO_MODEL} if arguments.fast else {})
        stack.start("executor", fixtures)
        with Client(arguments.namespace) as clamp, interrupted_by(stack.require_running):
            clamp.wait_until_ready(timeout=_START_TIMEOUT)
            result = clamp.run_task(instruction, on_feedback=_show)
            score = ServiceCaller(clamp.node, Trigger, "sim/score").call(Trigger.Request(), 10)
    print(result.error_msg or f"Done: {' '.join(result.goal)}. Replans: {result.replans}.")
    print(f"True in the simulator: {score.message}.")
    if arguments.fast:
        print("Fast mode: masks and names came from the simulator's truth, and no model ran.")
    return SOUND_NO if result.error_code or (instruction == task.instruction and not score.success) else DONE


def _show(feedback: Any) -> None:
    step = f" ({' '.join([feedback.step.action, *feedback.step.arguments])})" if feedback.step.action else ""
    print(f"Feedback: {feedback.stage}{step}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
