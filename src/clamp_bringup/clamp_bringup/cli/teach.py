"""Teach a fixture, a rack or a zone by guiding the arm, or a thing by showing it. This moves nothing."""

from __future__ import annotations

import json
import math
import os
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from clamp_bringup.cli import options, robot, teach_thing
from clamp_bringup.cli.outcome import Outcome
from clamp_core.errors import InputError, RefusalError

if TYPE_CHECKING:
    from clamp_core.robot.poses import ToolPose
    from clamp_executor.arms.xarm.driver import XArm7

_MAX_TILT = math.radians(10)
_SECTIONS = {"rack": "racks", "zone": "zones"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="what instructions will call it: drawer, bread_box")
    parser.add_argument(
        "--kind",
        required=True,
        choices=["lid", "slide", "hinge", "rack", "zone", "thing"],
        help="how it opens, or what else it is",
    )
    parser.add_argument("--round", action="store_true", help="it is round, not oblong")
    parser.add_argument("--replace", action="store_true", help="teach a name again")
    rack = parser.add_argument_group("a rack")
    rack.add_argument(
        "--holes", type=options.whole_number, nargs=2, metavar=("ROW", "COLUMN"), help="how many are in each"
    )
    rack.add_argument("--hole-width", type=options.amount, metavar="METRES")
    rack.add_argument("--depth", type=options.amount, metavar="METRES", help="of a hole")
    robot.add_robot_options(parser)
    teach_thing.add_arguments(parser)


def run(arguments: Namespace) -> Outcome:
    if arguments.kind == "thing":
        return teach_thing.run(arguments)
    if arguments.views or arguments.pixel:
        raise InputError("--frame and --pixel are for --kind thing. A fixture is taught by guiding the arm.")
    return _teach_fixture(arguments)


def _teach_fixture(arguments: Namespace) -> Outcome:
    from pydantic import TypeAdapter, ValidationError

    from clamp_bringup.hardware.fixture_file import save_fixture
    from clamp_bringup.hardware.teaching import teach, teach_rack, teach_zone
    from clamp_core.cell.settings import MAX_FIXTURES, SettingName
    from clamp_core.scene import TABLE

    if arguments.config is None:
        raise InputError("Give --config FILE, in which to save it. Start from config/cell.yaml.")
    config = robot.config_from(arguments)
    try:
        name = TypeAdapter(SettingName).validate_python(arguments.name)
    except ValidationError as error:
        raise InputError(
            f"'{arguments.name}' is no name. Start with a letter, and join words with _."
        ) from error
    section = _SECTIONS.get(arguments.kind, "fixtures")
    known = getattr(config, section)
    if name not in known and name in {*config.fixtures, *config.racks, *config.zones}:
        raise InputError(f"{arguments.config} has something else called '{name}'. Choose another name.")
    if name in known and not arguments.replace:
        raise InputError(f"{arguments.config} has '{name}' already. Choose another name, or give --replace.")
    if name == TABLE or len(known.keys() | {name}) > MAX_FIXTURES:
        raise InputError(f"A cell has at most {MAX_FIXTURES} {section}, and none is named '{TABLE}'.")
    if not os.access(arguments.config, os.W_OK):
        raise InputError(f"{arguments.config} is read-only. Make it writable, or name a copy.")
    sizes = _rack_sizes(arguments)
    with robot.connect(config) as arm:
        print("Put the arm in manual mode. Press Enter at each place, or type q to give up.", file=sys.stderr)
        ask = partial(_ask, arm)
        if arguments.kind == "zone":
            settings = teach_zone(ask)
        elif arguments.kind == "rack":
            settings = teach_rack(sizes, ask, arm.robot.hand)
        else:
            settings = teach(arguments.kind, arguments.round, config.limits.table_height, ask, arm.robot.hand)
    save_fixture(arguments.config, name, settings, section)
    message = f"Saved '{name}' in {arguments.config}. Run 'clamp reset', then 'clamp doctor'."
    return Outcome("ok", message, {"name": name, section.removesuffix("s"): settings})


def _rack_sizes(arguments: Namespace) -> dict[str, Any]:
    """They are checked before a person is asked to guide the arm."""
    from clamp_core.cell.places import RackSizes
    from clamp_core.plan import Source
    from clamp_core.schemas import read_yaml

    sizes = {"holes": arguments.holes, "hole_width": arguments.hole_width, "depth": arguments.depth}
    is_given = [value is not None for value in sizes.values()]
    if is_given != [arguments.kind == "rack"] * len(sizes):
        raise InputError("Give all of --holes, --hole-width and --depth for a rack, and for nothing else.")
    if arguments.kind == "rack":
        read_yaml(Source(json.dumps(sizes), "the rack"), RackSizes)
    return sizes


def _ask(arm: XArm7, request: str) -> ToolPose:
    from clamp_core.arrays import vector3
    from clamp_core.cell.xarm import flange_to_tool
    from clamp_core.robot.poses import ToolPose

    print(request, file=sys.stderr, flush=True)
    while robot.wait_for_enter():
        tool = arm.flange_pose() @ flange_to_tool(arm.robot)
        if -tool[2, 2] >= math.cos(_MAX_TILT):
            return ToolPose(vector3(tool[:3, 3]), math.atan2(tool[1, 1], tool[0, 1]))
        print("The gripper must point straight down. Turn it, and press Enter again.", file=sys.stderr)
    raise RefusalError("Teaching was given up, and nothing is saved.")
