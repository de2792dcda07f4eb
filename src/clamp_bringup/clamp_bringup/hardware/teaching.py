"""From poses that a person guides the arm to, to the settings of a fixture, a rack or a zone."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np
from pydantic import ValidationError

from clamp_core.arrays import Floats, rotate_z
from clamp_core.cell.fixtures import Fixture
from clamp_core.cell.places import Rack
from clamp_core.robot.links import Gripper
from clamp_core.robot.poses import ToolPose

Ask = Callable[[str], ToolPose]
"""Tells the person where to guide the fingertips, and returns their pose once they are there."""

Taught = TypeVar("Taught")

_LEAST_BEND = 0.1
_SLACK = 0.015
_SHORTEST_SIDE = 0.025


def teach(kind: str, is_round: bool, table: float, ask: Ask, hand: Gripper) -> dict[str, Any]:
    """Returns a fixture's settings, as they go in the configuration. `table` is its height in metres.

    A place that does not fit the earlier ones is asked for again.
    """
    corner = "the edge" if is_round else "a corner"
    across = "the opposite edge" if is_round else "the opposite corner"
    shut = ask("With it shut, put the fingers around the handle, as they should hold it.")
    top = ask(f"Shut the fingers, and rest their tips on {corner} of its top.")

    def body_to(other: ToolPose) -> dict[str, Any]:
        heights = (table, max(_tip_height(top, hand), _tip_height(other, hand)))
        return _volume(top, other, shut.yaw, is_round, heights, spare=0)

    body = _ask_until_it_fits(ask, f"Rest them on {across} of its top.", body_to)
    halfway = ask("Open the door half way, and hold the handle as before.") if kind == "hinge" else None

    def motion_to(opened: ToolPose) -> dict[str, Any]:
        settings: dict[str, Any] = {
            "kind": kind,
            "shut": _rounded(shut.position),
            "open": _rounded(opened.position),
            "yaw": round(shut.yaw, 3),
        }
        if halfway:
            settings["hinge"] = _rounded(_hinge_of(shut, halfway, opened))
        # The body stands in for the inside until that has been taught.
        settings |= {"body": body, "inside": body}
        Fixture.model_validate(settings)
        return settings

    how = "Lay the lid on its parking spot" if kind == "lid" else "Open it fully"
    settings = _ask_until_it_fits(ask, f"{how}, and hold the handle as before.", motion_to)
    fixture = Fixture.model_validate(settings)
    request = f"Rest the shut fingertips on the floor inside, at {corner}."
    floor = _ask_until_it_fits(ask, request, partial(_require_inside, fixture, hand))

    def inside_to(ceiling: ToolPose) -> dict[str, Any]:
        _require_inside(fixture, hand, ceiling)
        heights = (_tip_height(floor, hand), _tip_height(ceiling, hand))
        # Inside, a finger's side meets the wall before its middle does.
        spare = hand.finger_width / 2
        return _volume(floor, ceiling, fixture.handle_at(1).yaw, is_round, heights, spare)

    request = f"Hold them at {across} inside, as high as things may stand when it shuts."
    return settings | {"inside": _ask_until_it_fits(ask, request, inside_to)}


def teach_zone(ask: Ask) -> dict[str, Any]:
    """Its sides lie along the robot's x and y."""
    first = ask("Hold the fingertips over a corner of the zone.")

    def zone_to(other: ToolPose) -> dict[str, Any]:
        ends = np.sort([first.position[:2], other.position[:2]], axis=0).T
        if np.ptp(ends, axis=1).min() < _SHORTEST_SIDE:
            raise ValueError("it leaves no length or width from the last place")
        return {"x": _rounded(ends[0]), "y": _rounded(ends[1])}

    return _ask_until_it_fits(ask, "Hold them over the opposite corner.", zone_to)


def teach_rack(sizes: dict[str, Any], ask: Ask, hand: Gripper) -> dict[str, Any]:
    """`sizes` has the rack's `holes`, `hole_width` and `depth`."""
    in_row, in_column = sizes["holes"]

    def mouth(pose: ToolPose) -> list[float]:
        return _rounded([*pose.position[:2], _tip_height(pose, hand)])

    corner = mouth(
        ask("Shut the fingers, and hold their tips in the middle of a corner hole, level with its rim.")
    )
    settings = {"corner": corner, "row_end": corner, "column_end": corner, **sizes}

    def with_end(key: str, holes: tuple[int, int], pose: ToolPose) -> dict[str, Any]:
        Rack.model_validate(settings | {key: mouth(pose), "holes": holes})
        return settings | {key: mouth(pose)}

    for key, count, holes in (("row_end", in_row, (in_row, 1)), ("column_end", in_column, (1, in_column))):
        if count > 1:
            request = (
                f"Do the same at the other end of that corner's {key.removesuffix('_end')} of {count} holes."
            )
            settings = _ask_until_it_fits(ask, request, partial(with_end, key, holes))
    return settings


def _ask_until_it_fits(ask: Ask, request: str, use: Callable[[ToolPose], Taught]) -> Taught:
    """`use` raises `ValueError` for a pose that does not fit."""
    objection = ""
    while True:
        pose = ask(objection + request)
        try:
            return use(pose)
        except ValueError as error:
            cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
            cause = cause.removeprefix("Value error, ")
            objection = f"That does not fit: {cause}. If an earlier place was wrong, type q.\n"


def _require_inside(fixture: Fixture, hand: Gripper, pose: ToolPose) -> ToolPose:
    """The inside of a drawer or a rack comes out with the handle; that of a cupboard stays."""
    place = np.array(pose.position)
    places: list[Floats] = [place]
    if fixture.kind != "lid":
        places.append(fixture.unmoved(place, fixture.handle_at(1)))
    is_beside = fixture.body.depth_of(np.array(places)).max() < -_SLACK
    is_above = _tip_height(pose, hand) > fixture.body.top + _SLACK
    if is_beside or is_above:
        raise ValueError("with it shut, that place would be outside it")
    return pose


def _volume(
    first: ToolPose, second: ToolPose, yaw: float, is_round: bool, heights: tuple[float, float], spare: float
) -> dict[str, Any]:
    """The box or cylinder from one corner to the opposite one, made wider by `spare` metres."""
    yaw = math.remainder(yaw, math.pi)
    bottom, top = heights
    diagonal = np.subtract(second.position, first.position)
    sides = np.full(2, math.hypot(*diagonal[:2])) if is_round else np.abs(rotate_z(diagonal, -yaw)[:2])
    if min(sides) < _SHORTEST_SIDE or top - bottom < _SHORTEST_SIDE / 2:
        raise ValueError("it leaves no length, width or height from the last place")
    middle = np.add(first.position, second.position)[:2] / 2
    center = _rounded([*middle, (bottom + top) / 2])
    size = _rounded([*(sides + spare), top - bottom])
    if is_round:
        return {"center": center, "size": size, "round": True}
    return {"center": center, "size": size, "yaw": round(yaw, 3)}


def _hinge_of(*poses: ToolPose) -> Floats:
    """The centre of the circle through three places: its x and y if that is level, and else its z too."""
    first, *others = (np.array(pose.position) for pose in poses)
    chords = np.array(others) - first
    normal = np.cross(chords[0], chords[1])
    if np.linalg.norm(normal) <= _LEAST_BEND * np.prod(np.linalg.norm(chords, axis=1)):
        raise ValueError("the handle's three places lie on a line, so open it wider, or use --kind slide")
    if abs(normal[2]) > np.linalg.norm(normal[:2]):
        level = chords[:, :2]
        return np.asarray(first[:2] + np.linalg.solve(2 * level, (level**2).sum(axis=1)))
    return np.asarray(first + np.linalg.solve([*(2 * chords), normal], [*(chords**2).sum(axis=1), 0]))


def _tip_height(pose: ToolPose, hand: Gripper) -> float:
    """With the fingers shut."""
    return pose.position[2] - hand.tip_reach(0)


def _rounded(values: Any) -> list[float]:
    return [round(float(value), 4) for value in values]
