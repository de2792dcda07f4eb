"""Picking and placing, opening and closing."""

import math
from collections.abc import Callable
from dataclasses import replace

from clamp_core.knobs import ridge_of
from clamp_core.scene import TABLE
from clamp_core.spatial import IN_ZONE, SPATIAL_RELATIONS
from clamp_executor.manipulation.feasibility import (
    require_fits_in,
    require_graspable,
    require_level_top,
    require_low_enough,
)
from clamp_executor.primitives import Primitives
from clamp_executor.queries import Queries
from clamp_executor.skills import Skill


def pick(robot: Primitives, name: str) -> None:
    robot.pick(name)


def place_in(robot: Primitives, name: str, container: str) -> None:
    robot.put_first_on_second(name, container, inside=True)


def place_on(robot: Primitives, name: str, base: str) -> None:
    robot.put_first_on_second(name, base, inside=False)


def place_on_table(robot: Primitives, name: str) -> None:
    robot.put_first_on_second(name, TABLE)


def place_in_zone(robot: Primitives, name: str, zone: str) -> None:
    robot.put_in_zone(name, zone)


def open_fixture(robot: Primitives, name: str) -> None:
    robot.set_open(name, True)


def close_fixture(robot: Primitives, name: str) -> None:
    robot.set_open(name, False)


def turn_clockwise(robot: Primitives, name: str) -> None:
    robot.turn(name, -math.pi / 2)


def turn_anticlockwise(robot: Primitives, name: str) -> None:
    robot.turn(name, math.pi / 2)


def check_fixture(robot: Queries, name: str) -> None:
    robot.fixture(name)


def check_zone(robot: Queries, name: str, zone: str) -> None:
    robot.get_zone(zone)


def check_pick(robot: Queries, name: str) -> None:
    require_graspable(robot.entity(name), robot.model)


def check_turn(robot: Queries, name: str) -> None:
    require_graspable(ridge_of(robot.entity(name)) or robot.entity(name), robot.model)


def check_place_in(robot: Queries, name: str, container: str) -> None:
    require_fits_in(robot.entity(name), robot.entity(container))
    if robot.entity(container).kind == "fixture":
        require_low_enough(robot.entity(name), container, robot.fixture(container).inside.size[2])


def check_place_on(robot: Queries, name: str, base: str) -> None:
    if base == TABLE:
        return
    entity = robot.entity(base)
    # What lies on the base now hides its top; it is checked again once that has been moved.
    if entity.visible and not any(relation.target == base for relation in robot.scene.relations):
        require_level_top(entity)


def _bundled(run: Callable[..., None], check: Callable[..., None] | None = None, relation: str = "") -> Skill:
    return Skill(run, check, rehearse=run, needs_only_its_arguments=True, relation=relation)


def _turning(run: Callable[..., None], direction: str) -> Skill:
    guess = f"I will give {{0}} a quarter turn {direction}, and cannot see what that does."
    return replace(_bundled(run, check_turn), guess=guess)


def _beside(relation: str) -> Skill:
    def place_by_one(robot: Primitives, name: str, other: str) -> None:
        robot.put_beside(name, relation, other)

    def place_by_two(robot: Primitives, name: str, first: str, second: str) -> None:
        robot.put_beside(name, relation, first, second)

    return _bundled(
        place_by_one if SPATIAL_RELATIONS[relation].anchors == 1 else place_by_two, None, relation
    )


TABLETOP_SKILLS = {
    "pick": _bundled(pick, check_pick),
    "place_in": _bundled(place_in, check_place_in),
    "place_on": _bundled(place_on, check_place_on),
    "place_on_table": _bundled(place_on_table),
    "place_in_zone": _bundled(place_in_zone, check_zone, IN_ZONE),
    "open": _bundled(open_fixture, check_fixture),
    "close": _bundled(close_fixture, check_fixture),
    "turn_clockwise": _turning(turn_clockwise, "clockwise"),
    "turn_anticlockwise": _turning(turn_anticlockwise, "anticlockwise"),
    **{f"place_{relation.replace('-', '_')}": _beside(relation) for relation in SPATIAL_RELATIONS},
}
