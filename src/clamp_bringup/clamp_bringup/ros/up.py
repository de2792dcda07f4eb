"""Starts nodes, and keeps them running until Ctrl-C. It stands in for `ros2 launch`, which the wheels lack.

Without --actions or --problem they are the simulator, perception, the planner and the executor.
"""

import signal
import sys
import time
from argparse import ArgumentParser, Namespace
from typing import Any

import yaml

from clamp_bringup.cli.outcome import BAD_INPUT, DONE
from clamp_bringup.cli.table_options import add_table_options
from clamp_bringup.ros.client import Client
from clamp_bringup.ros.stack import Stack
from clamp_core.config import NO_MODEL
from clamp_core.errors import ClampError, InputError
from clamp_core.interrupt import interrupted_by

# The first start downloads the models.
_START_TIMEOUT = 3600
_POLL = 0.2

Nodes = dict[str, dict[str, Any]]
"""The parameters of each node, by its name."""


def main() -> int:
    parser = ArgumentParser(prog="make ros-up ARGS=", description=__doc__)
    add_table_options(parser)
    parser.add_argument("--robot", metavar="NAME_OR_FILE", default="", help="of the simulator")
    parser.add_argument("--config", metavar="FILE", default="", help="a cell's file")
    parser.add_argument("--fast", action="store_true", help="masks and names from the simulator; no models")
    parser.add_argument("--domain", metavar="FILE", default="", help="a PDDL domain")
    parser.add_argument("--only", choices=["planner", "world"], help="start that node alone")
    parser.add_argument("--problem", metavar="FILE", default="", help="for the world node")
    parser.add_argument("--actions", metavar="FILE", default="", help="for the world node")
    parser.add_argument("--use-sim-time", action="store_true", help="run on the simulator's /clock")
    parser.add_argument("--namespace", default="", help="of every node and topic")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NODE.NAME=VALUE", help="any other parameter"
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _run(parser.parse_args())
    except ClampError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        pass
    return DONE


def _run(arguments: Namespace) -> None:
    nodes = _with_settings(_nodes_for(arguments), arguments.set)
    with Stack(arguments.namespace) as stack:
        for name, parameters in nodes.items():
            stack.start(name, {"use_sim_time": arguments.use_sim_time, **parameters})
        with Client(arguments.namespace) as clamp, interrupted_by(stack.require_running):
            clamp.wait_until_ready(list(nodes)[-1], _START_TIMEOUT)
        print(f"Ready: {', '.join(nodes)}. Press Ctrl-C to stop.", flush=True)
        while True:
            stack.require_running()
            time.sleep(_POLL)


def _nodes_for(arguments: Namespace) -> Nodes:
    """The last is ready only once all are."""
    if arguments.only == "world" or arguments.problem or arguments.actions:
        return {"world": {name: getattr(arguments, name) for name in ("domain", "problem", "actions")}}
    planner = {"domain": arguments.domain} | (
        {"model": NO_MODEL, "reader": NO_MODEL} if arguments.fast else {}
    )
    if arguments.only == "planner":
        return {"planner": planner}
    # The other nodes need no simulator.
    from clamp_bringup.ros.simulated_cell import simulated_cell
    from clamp_sim.tasks import DEFAULT_TASK

    scene = str(arguments.scene or "")
    task = "" if scene else arguments.task or DEFAULT_TASK
    cell = simulated_cell(task, scene, arguments.seed, arguments.robot, arguments.config).parameters
    perception = cell["perception"] | ({"detector": "fast"} if arguments.fast else {})
    return {"sim": cell["sim"], "perception": perception, "planner": planner, "executor": cell["executor"]}


def _with_settings(nodes: Nodes, settings: list[str]) -> Nodes:
    for setting in settings:
        key, equals, text = setting.partition("=")
        node, _, name = key.partition(".")
        if not (equals and name and node in nodes):
            raise InputError(
                f"--set takes NODE.NAME=VALUE, where NODE is {' or '.join(nodes)}: not '{setting}'."
            )
        try:
            nodes[node][name] = yaml.safe_load(text) if text else ""
        except yaml.YAMLError as error:
            raise InputError(f"The value in --set {setting} is not YAML. Put it in quotes.") from error
    return nodes


if __name__ == "__main__":
    sys.exit(main())
