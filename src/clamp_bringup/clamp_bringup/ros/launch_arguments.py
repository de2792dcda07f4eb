"""Launch arguments that override the nodes' parameters."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from clamp_core.errors import InputError


class Argument(NamedTuple):
    parameter: str
    parse: Callable[[str], Any]
    """Raises ValueError with the words for what it expects."""
    description: str


LaunchArguments = Mapping[str, Argument]
"""By the name that is typed on the command line."""


def boolean(text: str) -> bool:
    """Accepts what launch's own conditions do."""
    if text.lower() not in ("true", "1", "false", "0"):
        raise ValueError("true or false")
    return text.lower() in ("true", "1")


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("a whole number, 0 or more")
    return int(text)


def seconds(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError("a number of seconds")
    return value


def names(text: str) -> list[str]:
    listed = text.replace(",", " ").split()
    if not listed:
        raise ValueError("one name, or several with commas between")
    return listed


def parse_argument(given: Mapping[str, str], name: str, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(given[name])
    except ValueError as error:
        raise InputError(f"The launch argument {name} must be {error}, not '{given[name]}'.") from error


def parameters_from(given: Mapping[str, str], arguments: LaunchArguments) -> dict[str, Any]:
    """An argument that is left empty overrides nothing."""
    return {
        argument.parameter: parse_argument(given, name, argument.parse)
        for name, argument in arguments.items()
        if given[name]
    }


PROFILE_ARGUMENT = {"profile": Argument("profile", str, "The default models: cpu or gpu.")}
PLANNER_ARGUMENTS = PROFILE_ARGUMENT | {
    "domain": Argument("domain", str, "A PDDL domain file, with its binding beside it."),
    "model": Argument("model", str, "The model that writes plans, or none."),
    "reader": Argument("reader", str, "The model that reads free wording, or none."),
}
CONFIG_ARGUMENT = {"config": Argument("config", str, "A cell's file, with its robot, workspace and limits.")}
ROBOT_ARGUMENT = {"robot": Argument("robot", str, "A bundled robot's name, or a robot file.")}
APPROVAL_ARGUMENT = {"approval": Argument("approval", boolean, "Wait until a person approves each plan.")}
CELL_PERCEPTION_ARGUMENTS = {
    **CONFIG_ARGUMENT,
    **PROFILE_ARGUMENT,
    "calibration": Argument("calibration_file", str, "The camera's pose, as from 'clamp calibrate'."),
    "detector": Argument("detector", str, "models; or fast, with the emulator or the simulator."),
}
