"""From poses that a person guides the arm to, to a fixture in the cell's configuration."""

import io
import json
import math
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import ValidationError
from ruamel.yaml import YAML

from clamp_core.arrays import Floats, rotate_z
from clamp_core.cell.fixtures import Fixture
from clamp_core.cell.settings import CellConfig
from clamp_core.errors import InputError
from clamp_core.files import write_text
from clamp_core.plan import Source
from clamp_core.robot.poses import ToolPose
from clamp_core.schemas import read_yaml
from clamp_executor.motion.gripper import FINGER_HALF_WIDTH, TIP_BELOW_TOOL

Ask = Callable[[str], ToolPose]
"""Tells the person where to guide the fingertips, and returns their pose once they are there."""

Taught = TypeVar("Taught")

_LEAST_BEND = 0.1
_SLACK, _SMALLEST = 0.015, 0.025
_SET_BY_HAND = ("gap", "handle_radius")
# The key's line, up to the last indented line before the next key.
_SECTION = re.compile(r"(?:^|(?<=\A\ufeff))fixtures *:.*\n?(?:(?:\r?\n|#.*\n)*[ \t].*\n?)*", re.MULTILINE)


def teach(kind: str, is_round: bool, table: float, ask: Ask) -> dict[str, Any]:
    """A fixture's settings. A place that does not fit the earlier ones is asked for again."""
    shut = ask("With it shut, put the fingers around the handle, as they should hold it.")
    corner, across = ("the edge", "the opposite edge") if is_round else ("a corner", "the opposite corner")
    top = ask(f"Shut the fingers, and rest their tips on {corner} of its top.")

    def body_to(other: ToolPose) -> dict[str, Any]:
        return _volume(top, other, shut.yaw, is_round, (table, max(_height(top), _height(other))), 0)

    body = _accepted(ask, f"Rest them on {across} of its top.", body_to)
    halfway = ask("Open the door half way, and hold the handle as before.") if kind == "hinge" else None

    def motion_to(opened: ToolPose) -> dict[str, Any]:
        hinge = {"hinge": _rounded(_center_of(shut, halfway, opened))} if halfway else {}
        places = {"shut": _rounded(shut.position), "open": _rounded(opened.position)}
        settings = {"kind": kind, **places, "yaw": round(shut.yaw, 3), **hinge, "body": body, "inside": body}
        Fixture.model_validate(settings)
        return settings

    how = "Lay the lid on its parking spot" if kind == "lid" else "Open it fully"
    settings = _accepted(ask, f"{how}, and hold the handle as before.", motion_to)
    within = partial(_within, fixture := Fixture.model_validate(settings))
    floor = _accepted(ask, f"Rest the shut fingertips on the floor inside, at {corner}.", within)

    def inside_to(ceiling: ToolPose) -> dict[str, Any]:
        heights = _height(floor), _height(within(ceiling))
        # Inside, a finger's side meets the wall before its middle does.
        return _volume(floor, ceiling, shut.yaw + fixture.swing, is_round, heights, FINGER_HALF_WIDTH)

    request = f"Hold them at {across} inside, as high as things may stand when it shuts."
    return settings | {"inside": _accepted(ask, request, inside_to)}


def _accepted(ask: Ask, request: str, use: Callable[[ToolPose], Taught]) -> Taught:
    objection = ""
    while True:
        pose = ask(objection + request)
        try:
            return use(pose)
        except ValueError as error:
            cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
            cause = cause.removeprefix("Value error, ")
            objection = f"That does not fit: {cause}. If an earlier place was wrong, type q.\n"


def _within(fixture: Fixture, pose: ToolPose) -> ToolPose:
    """The inside of a drawer or a rack comes out with the handle; that of a cupboard stays."""
    place = np.array(pose.position)
    places = [place] if fixture.kind == "lid" else [place, fixture.unmoved(place, fixture.handle_at(1))]
    if fixture.body.depth_of(np.array(places)).max() < -_SLACK or _height(pose) > fixture.body.top + _SLACK:
        raise ValueError("with it shut, that place would be outside it")
    return pose


def save_fixture(path: Path, name: str, settings: dict[str, Any]) -> None:
    """Rewrites only the section `fixtures`, and leaves the file as it was unless the rest reads the same."""
    original = path.read_bytes().decode()
    before = read_yaml(Source(original, str(path)), CellConfig)
    section = _SECTION.search(original)
    editor = YAML()
    editor.default_flow_style, editor.preserve_quotes, editor.width = None, True, 200
    document = editor.load(section[0].replace("\r\n", "\n") if section else "fixtures:")
    if not document["fixtures"]:
        document["fixtures"] = {}
    for old in [key for key in document["fixtures"] if str(key).lower() == name]:
        previous = document["fixtures"].pop(old)
        settings = settings | {key: previous[key] for key in _SET_BY_HAND if key in previous}
    document["fixtures"][name] = settings
    editor.dump(document, written := io.StringIO())
    newline = "\r\n" if "\r\n" in original else "\n"
    head, tail = (
        (original[: section.start()], original[section.end() :]) if section else (original + newline, "")
    )
    text = head + written.getvalue().replace("\n", newline) + tail
    after = read_yaml(Source(text, "What was taught makes no fixture, so nothing is saved"), CellConfig)
    by_hand = f"Put this under 'fixtures' by hand: {name}: {json.dumps(settings)}"
    if after != before.model_copy(update={"fixtures": before.fixtures | {name: after.fixtures.get(name)}}):
        raise InputError(f"Cannot edit {path} safely. {by_hand}")
    try:
        write_text(path, text)
    except InputError as error:
        raise InputError(f"{error} {by_hand}") from error


def _volume(
    first: ToolPose, second: ToolPose, yaw: float, is_round: bool, heights: tuple[float, float], spare: float
) -> dict[str, Any]:
    yaw, diagonal = math.remainder(yaw, math.pi), np.subtract(second.position, first.position)
    sides = np.full(2, math.hypot(*diagonal[:2])) if is_round else np.abs(rotate_z(diagonal, -yaw)[:2])
    if min(sides) < _SMALLEST or heights[1] - heights[0] < _SMALLEST / 2:
        raise ValueError("it leaves no length, width or height from the last place")
    middle = np.add(first.position, second.position)[:2] / 2
    return {
        "center": _rounded([*middle, sum(heights) / 2]),
        "size": _rounded([*(sides + spare), heights[1] - heights[0]]),
        **({"round": True} if is_round else {"yaw": round(yaw, 3)}),
    }


def _center_of(*poses: ToolPose) -> Floats:
    """Of the circle through three places."""
    first, *others = (np.array(pose.position[:2]) for pose in poses)
    chords = np.array(others) - first
    if abs(np.linalg.det(chords)) <= _LEAST_BEND * np.prod(np.linalg.norm(chords, axis=1)):
        raise ValueError("the handle's three places lie on a line, so open it wider, or use --kind slide")
    return np.asarray(first + np.linalg.solve(2 * chords, (chords**2).sum(axis=1)))


def _height(pose: ToolPose) -> float:
    return pose.position[2] - TIP_BELOW_TOOL


def _rounded(values: Any) -> list[float]:
    return [round(float(value), 4) for value in values]
