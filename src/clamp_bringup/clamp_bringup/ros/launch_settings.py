"""Works out the launch settings that need CLAMP's dependencies, and prints them as JSON.

`ros2 launch` runs under the system's Python, which lacks those dependencies. Colcon installs this module as a
program under the nodes' interpreter, and the launch files run it.
"""

import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from clamp_bringup.cli.outcome import BAD_INPUT, DONE
from clamp_core.cell.address import Address
from clamp_core.cell.settings import CellConfig, read_cell_config
from clamp_core.errors import ClampError


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    cell = commands.add_parser("cell", help="the robot's address and the camera's settings")
    cell.add_argument("--config", default="")
    cell.add_argument("--robot-ip", default="")
    task = commands.add_parser(
        "task", help="the fixtures of one of the simulator's tasks, or of a scene file"
    )
    task.add_argument("--name")
    task.add_argument("--scene", type=Path)
    task.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    try:
        if arguments.command == "cell":
            settings = _cell_settings(arguments.config, arguments.robot_ip)
        else:
            settings = _task_settings(arguments.name, arguments.scene, arguments.seed)
    except ClampError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    print(json.dumps(settings))
    return DONE


def _cell_settings(config_file: str, robot_ip: str) -> dict[str, Any]:
    config = read_cell_config(Path(config_file).expanduser()) if config_file else CellConfig()
    address = Address.parse(robot_ip or config.robot_ip)
    return {
        "address": str(address),
        "is_loopback": address.is_loopback,
        "camera": config.camera.model_dump(include={"serial", "width", "height", "rate"}),
    }


def _task_settings(name: str | None, scene_file: Path | None, seed: int) -> dict[str, Any]:
    # A real robot's launch does not need the simulator.
    from clamp_sim.build import load_task
    from clamp_sim.teaching import taught_text

    return {"fixtures": taught_text(load_task(name, scene_file, seed).fittings)}
