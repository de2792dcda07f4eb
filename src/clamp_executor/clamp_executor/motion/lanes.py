"""The straight stretches by which the gripper leaves a tight place, or enters one."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.interrupt import checkpoint
from clamp_core.robot import ik
from clamp_core.robot.model import Robot
from clamp_executor.failures import Failure, FailureError, OutOfBounds, OutOfReach
from clamp_executor.motion.cargo import HandState
from clamp_executor.motion.clearance import first_touch, hand_sweeps
from clamp_executor.motion.guard import MARGINS, require_clear
from clamp_executor.motion.obstacle_boxes import first_box_entered
from clamp_executor.motion.paths import densified
from clamp_executor.motion.surroundings import Surroundings

SPACING = 0.01
"""Metres between the postures of a lane."""

_LONGEST = 0.36
# Fingers come this far in a straight line to a thing, and a load to its place.
_LEAST_RUN_UP = 0.04
_UP = np.array([0.0, 0.0, 1.0])
# Out from under a roof, the gripper rises by this much for each metre.
_LOW_SLOPE = 0.2
_SAME_DIRECTION = 0.99
_ESCAPES = [np.array([x, y, z], float) for z, x, y in product((1, 0), (-1, 0, 1), (-1, 0, 1)) if x or y]
# How much a posture's distance from a comfortable one counts, beside its distance from the present one.
_COMFORT = 0.4
_POSTURES_TRIED = 6
_ON_PATH = 0.05
_SAME_POSTURE = 0.05


@dataclass(frozen=True, eq=False)
class Lane:
    """Postures along a line, from the tight place outward."""

    postures: Floats
    first_free: int
    """From this posture on, the whole robot keeps its berth from everything."""
    touching: frozenset[str] = frozenset()
    """The entities that the gripper is at, in the first posture."""

    @staticmethod
    def at(posture: Floats) -> "Lane":
        """For a posture that is in the open."""
        return Lane(posture[None], 0)


def way_out(joints: Floats, hand: HandState, around: Surroundings, touching: Collection[str] = ()) -> Lane:
    """From where the arm stands. Raises `ExecutionError` if it is hemmed in."""
    failures = []
    directions = _directions(around.robot.tool_pose(joints), hand)
    for direction in [*directions, *(escape / np.linalg.norm(escape) for escape in _ESCAPES)]:
        try:
            return _lane(joints, direction, hand, around, touching)
        except FailureError as error:
            failures.append(error)
    raise failures[0]


def way_back(
    joints: Floats, path: Floats, hand: HandState, around: Surroundings, touching: Collection[str]
) -> Lane | None:
    """Backward along a path on which the arm has stopped, if that leads into the open."""
    offsets = np.linalg.norm(path - joints, axis=1)
    if not len(path) or offsets.min() > _ON_PATH:
        return None
    postures = densified(np.concatenate([joints[None], path[: offsets.argmin()][::-1]]))
    try:
        return _lane_through(postures, hand, around, touching)
    except FailureError:
        return None


def ways_in(
    pose: Floats, near: Floats, hand: HandState, around: Surroundings, touching: Collection[str] = ()
) -> Iterator[Lane]:
    """To a 4x4 pose of the tool, the handiest from the posture `near` first.

    It raises `ExecutionError`, in place of ending, if it has given none.
    """
    position = vector3(pose[:3, 3])
    box = around.limits.tool_box
    if not ((pose[:3, 3] >= box.low) & (pose[:3, 3] <= box.high)).all():
        raise FailureError(OutOfBounds(position, "tool's box"))
    directions = _open_directions(pose, hand, around, touching)
    failures: list[Failure] = []
    has_given = False
    tried = 0
    for posture in _postures_for(around.robot, pose, near):
        checker = around.checker(hand, gripper=False)
        if not checker.is_free(posture):
            failures.append(around.blame_group(checker.culprit(posture), pose[:3, 3]))
            continue
        for direction in directions:
            try:
                lane = _lane(posture, direction, hand, around, touching)
            except FailureError as error:
                failures.append(error.failure)
            else:
                has_given = True
                yield lane
                break
        tried += 1
        if tried == _POSTURES_TRIED:
            break
    if not has_given:
        raise FailureError(next((f for f in failures if not isinstance(f, OutOfReach)), OutOfReach(position)))


def poses_along(start: Floats, offsets: Floats) -> Floats:
    """The 4x4 pose, shifted by each of N x 3 offsets."""
    poses = np.tile(start, (len(offsets), 1, 1))
    poses[:, :3, 3] += offsets
    return poses


def _lane(
    joints: Floats, direction: Floats, hand: HandState, around: Surroundings, touching: Collection[str]
) -> Lane:
    checkpoint()
    robot = around.robot
    start = robot.tool_pose(joints)
    poses = poses_along(start, np.arange(SPACING, _LONGEST, SPACING)[:, None] * direction)
    box = around.limits.tool_box
    low = np.minimum(box.low, start[:3, 3])
    high = np.maximum(box.high, start[:3, 3])
    poses = poses[((poses[:, :3, 3] >= low) & (poses[:, :3, 3] <= high)).all(axis=1)]
    postures = np.concatenate([joints[None], ik.track(robot, joints, poses)])
    return _lane_through(postures, hand, around, touching)


def _lane_through(postures: Floats, hand: HandState, around: Surroundings, touching: Collection[str]) -> Lane:
    checker = around.checker(hand)
    is_in_the_open = not touching and checker.is_free(postures[0])
    least = 0 if is_in_the_open else min(round(_LEAST_RUN_UP / SPACING), len(postures) - 1)
    first_free = next((row for row in range(least, len(postures)) if checker.is_free(postures[row])), None)
    if first_free is None:
        tool = around.robot.tool_pose(postures[0])[:3, 3]
        raise FailureError(around.blame_group(checker.culprit(postures[-1]), tool))
    blocked = checker.first_hit(postures[first_free:])
    if blocked is not None:
        postures = postures[: first_free + blocked]
    if first_free:
        require_clear(postures[: first_free + 1], hand, around, touching)
    return Lane(postures, first_free, frozenset(touching))


def _open_directions(
    pose: Floats, hand: HandState, around: Surroundings, touching: Collection[str]
) -> list[Floats]:
    """Those in which the gripper and its load have room for the run-up, whatever the arm's posture.

    This is much quicker than finding postures. Raises `ExecutionError` if there are none.
    """
    directions = []
    failures: list[Failure] = []
    ignored = around.owned_by({*touching, *hand.carried})
    run_up = np.arange(0, _LEAST_RUN_UP + SPACING / 2, SPACING) if touching else np.zeros(1)
    for direction in _directions(pose, hand):
        for sweep in hand_sweeps(around.robot, poses_along(pose, run_up[:, None] * direction), hand):
            at_rest = [0] if sweep.part == "load" and touching else []
            if touch := first_touch(sweep, around.tree, MARGINS[sweep.part], ignored, at_rest):
                failures.append(around.blame_point(touch.point))
                break
            if kept_out := first_box_entered(sweep, around.limits):
                failures.append(kept_out)
                break
        else:
            directions.append(direction)
    if not directions:
        raise FailureError(failures[0])
    return directions


def _directions(tool: Floats, hand: HandState) -> list[Floats]:
    """Away from a pose. Open fingers slide off a thing backward, and a load is lifted."""
    back = -tool[:3, 2]
    options = [_UP, back] if hand.cargo else [back, _UP]
    level = np.linalg.norm(back[:2])
    if level > _LOW_SLOPE:
        low = np.array([*back[:2] / level, _LOW_SLOPE])
        options.append(low / np.linalg.norm(low))
    directions: list[Floats] = []
    for option in options:
        # Straight back from a level grasp, a load would scrape along its shelf.
        scrapes = hand.cargo is not None and option[2] < _LOW_SLOPE / 2
        if not scrapes and all(option @ other < _SAME_DIRECTION for other in directions):
            directions.append(option)
    return directions


def _postures_for(robot: Robot, pose: Floats, near: Floats) -> Iterator[Floats]:
    """Mostly the first will do, so the search from many seeds comes later."""
    given: list[Floats] = []
    for seeds in (2, 64):
        postures = ik.solutions(robot, pose, near, seeds)
        discomfort = np.linalg.norm(postures - ik.facing(robot, pose[:3, 3]), axis=1)
        costs = np.linalg.norm(postures - near, axis=1) + _COMFORT * discomfort
        for posture in postures[np.argsort(costs)]:
            if not any(np.abs(posture - other).max() < _SAME_POSTURE for other in given):
                yield posture
        given = list(postures)
