"""Checks and plans a user's own moves: to go to a pose, grip, let go, push or turn. Nothing moves."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats, Mask, inverted, rotate_z, transformed
from clamp_core.errors import ExecutionError
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import TABLE, Entity, Relation, Scene
from clamp_executor.belief import Load
from clamp_executor.displacement import moved
from clamp_executor.failures import Blocked, FailureError, in_cm
from clamp_executor.manipulation.grasps.fit import FEWEST_POINTS
from clamp_executor.manipulation.transfer import Pick
from clamp_executor.motion.cargo import HandState
from clamp_executor.motion.gripper import CLEARANCE, lowest_height, overshoot
from clamp_executor.motion.guard import Move
from clamp_executor.motion.lanes import SPACING, poses_along
from clamp_executor.motion.mover import Mover
from clamp_executor.motion.occupancy import whole_surface
from clamp_executor.motion.surroundings import Surroundings

_ROUNDING = 0.001
_MOST_TILT = math.radians(10)
_FINGER_LENGTH = 0.03
_AROUND_FINGERS = 0.15
_BEHIND = 0.015
_OVER_TABLE = 0.006
_BESIDE_WAY = 0.01
# A thing that is this much taller than it is wide falls over when it is pushed.
_TOPPLES = 2.0
_SETTLING = 0.04
_TURN_STEP = math.radians(5)
_TURN_ERROR = math.radians(15)
_OBLONG = 1.3


class Push(NamedTuple):
    approach: Move
    stroke: Move
    afterwards: Entity

    def moves(self, points: Floats) -> Mask:
        """Which points may belong to the thing while it slides."""
        way = self.stroke.around.robot.tool_pose(self.stroke.trajectory.positions[::4])[:, :2, 3]
        distances = np.linalg.norm(points[:, None, :2] - way, axis=-1).min(axis=1, initial=np.inf)
        is_low = points[:, 2] < self.afterwards.top + _SETTLING
        return np.asarray(is_low & (distances < self.afterwards.extent[0] + _SETTLING))


def plan_to_pose(mover: Mover, pose: Floats, entity: Entity | None) -> Move:
    """It may end with the open fingers around the entity, or with the load against it."""
    rotation = pose[:3, :3] if pose.shape == (4, 4) else np.zeros((3, 3))
    is_rigid = np.allclose(rotation @ rotation.T, np.eye(3), atol=_ROUNDING) and np.linalg.det(rotation) > 0
    if not (is_rigid and np.isfinite(pose).all()):
        raise ValueError("a pose is a ToolPose, or a 4x4 matrix of a rotation and a position")
    mover.require_in_workspace(pose[:3, 3])
    hand = mover.hand
    if (
        hand.cargo
        and hand.cargo.upright is not None
        and rotation[2] @ hand.cargo.upright < math.cos(_MOST_TILT)
    ):
        raise ExecutionError("at that pose the load would tip, and it must stay upright")
    if entity is None:
        return mover.plan_to(pose)

    # The guard lets the gripper touch what it is at, so that is checked here.
    if overshoot(mover.robot, pose, (hand.gap, hand.gap), whole_surface(entity), clearance=_ROUNDING) > 0:
        raise FailureError(Blocked(entity.name, entity.position[:2]))
    touching = hand.carried if hand.cargo else {entity.name}
    return mover.plan_to(pose, touching=touching)


def width_between_fingers(entity: Entity, around: Surroundings, tool: Floats, gap: float) -> float:
    """Raises `ExecutionError` unless the fingers would close on the entity, and on nothing else."""

    def between(points: Floats) -> Floats:
        x, y, z = transformed(points, inverted(tool)).T
        is_level = np.abs(x) < around.robot.hand.finger_width / 2
        is_reached = (z > -_FINGER_LENGTH) & (z < around.robot.hand.tip_reach(gap))
        return np.asarray(y[is_level & is_reached & (np.abs(y) < gap / 2)])

    own = between(around.body_of(entity))
    if len(own) < FEWEST_POINTS // 2:
        raise ExecutionError(f"{entity.name} is not between the fingers")
    for other in around.scene.entities:
        if other is not entity and len(between(other.points)) >= FEWEST_POINTS:
            raise FailureError(Blocked(other.name, other.position[:2]))
    return float(np.ptp(own))


def require_room_to_open(
    around: Surroundings, tool: Floats, gaps: tuple[float, float], carried: Collection[str]
) -> None:
    """The fingers go from the first of the `gaps` to the second."""
    points = around.points_near(tool[:3, 3], _AROUND_FINGERS, without=carried)
    now = overshoot(around.robot, tool, (gaps[0], gaps[0]), points, clearance=_ROUNDING)
    if overshoot(around.robot, tool, gaps, points, clearance=_ROUNDING) > now + _ROUNDING:
        raise ExecutionError("there is no room here to open the fingers")


def landing_of(load: Load, around: Surroundings, tool: Floats) -> tuple[Entity, Relation, float]:
    """Where the load comes to rest if it is let go now, how, and how far it falls."""
    scene = around.scene
    thing = load.entity
    motion = tool @ inverted(load.pose)
    middle = transformed(np.array(thing.position), motion)
    underside = float(middle[2]) - thing.extent[2] / 2
    is_under = np.linalg.norm(around.points[:, :2] - middle[:2], axis=1) < thing.extent[1] / 2
    is_under &= (around.points[:, 2] < middle[2]) & ~around.owned_by(scene.with_contents([thing.name]))
    rest = float(np.max(around.points[is_under, 2], initial=scene.table_height))

    base = base_under(middle[:2], scene, without=thing.name)
    if base and base.opening and base.kind != "object":
        rest = max(rest, base.opening.floor)
    is_inside = base is not None and base.kind in ("container", "fixture")
    relation = Relation("in" if is_inside else "on", thing.name, base.name if base else TABLE)
    turn = math.atan2(motion[1, 0], motion[0, 0])
    return moved(thing, np.array([*middle[:2], rest]), turn), relation, underside - rest


def base_under(xy: Floats, scene: Scene, without: str) -> Entity | None:
    """The highest entity whose mouth or level top is at that x and y."""
    carried = scene.with_contents([without])
    bases = [e for e in scene.entities if e.name not in carried and e.opening and e.opening.depth_of(xy) > 0]
    return max(bases, key=lambda base: base.bottom, default=None)


def plan_push(mover: Mover, entity: Entity, target: Floats) -> Push:
    """Raises `ExecutionError` if the thing would topple, or if it or the arm would hit something."""
    around = mover.around
    if Relation("on", entity.name, TABLE) not in around.scene.relations or entity.kind == "fixture":
        raise ExecutionError(f"{entity.name} does not stand loose on the table, so it cannot be pushed")
    if entity.extent[2] > _TOPPLES * entity.extent[1]:
        raise ExecutionError(f"{entity.name} is {in_cm(entity.extent[2])} tall, and a push would topple it")
    mover.require_in_workspace(np.array([*target, entity.position[2]]))
    way = np.array([*target - entity.position[:2], 0])
    distance = float(np.linalg.norm(way))
    if distance < SPACING:
        raise ExecutionError(f"{entity.name} is within {in_cm(SPACING)} of that place already")
    ahead = way / distance
    _require_clear_way(entity, ahead, distance, around)

    # The fingers close across the way, so that both push.
    hand = HandState(0.0)
    back = (
        float(((entity.position - around.body_of(entity)) @ ahead).max()) + mover.robot.hand.finger_width / 2
    )
    touching = frozenset(around.scene.with_contents([entity.name]))
    failures = []
    for half_turn in (0, math.pi):
        pose = ToolPose((0, 0, 0), math.atan2(ahead[1], ahead[0]) + math.pi / 2 + half_turn).matrix
        pose[:3, 3] = entity.position - (back + _BEHIND) * ahead
        pose[2, 3] += around.table_height + _OVER_TABLE - lowest_height(mover.robot, pose, 0)
        try:
            if overshoot(mover.robot, pose, (0, 0), whole_surface(entity), clearance=CLEARANCE) > 0:
                raise FailureError(Blocked(entity.name, entity.position[:2]))
            approach = mover.plan_to(pose, touching=touching, hand=hand)
            offsets = np.linspace(0, distance + _BEHIND, 2 + int(distance / SPACING))[1:, None] * ahead
            start = approach.trajectory.positions[-1]
            stroke = mover.plan_through(start, poses_along(pose, offsets), hand, touching)
            return Push(approach, stroke, moved(entity, np.array([*target, entity.bottom])))
        except FailureError as error:
            failures.append(error)
    raise failures[0]


def plan_turn(mover: Mover, pick: Pick, angle: float) -> Move:
    """From the end of the pick, about the upright line through the middle of the thing."""
    thing = pick.load.entity
    if not abs(angle) <= math.pi:
        raise ValueError("turn by at most pi radians either way")
    if pick.load.is_held_askew:
        raise ExecutionError(f"{thing.name} cannot be grasped from above, so it cannot be turned")
    start = pick.move.trajectory.positions[-1]
    tool = mover.robot.tool_pose(start)
    poses = []
    for turn in np.linspace(0, angle, 2 + int(abs(angle) / _TURN_STEP))[1:]:
        pose = np.eye(4)
        pose[:3, :3] = rotate_z(tool[:3, :3].T, turn).T
        pose[:3, 3] = thing.position + rotate_z(tool[:3, 3] - thing.position, turn)
        poses.append(pose)
    return mover.plan_through(start, np.array(poses), HandState(pick.move.hand.gap), [thing.name])


def has_turned(before: Entity, after: Entity, angle: float) -> bool:
    """Only a thing that is longer than it is wide shows which way it points. Any other is taken on trust."""
    if before.extent[0] < _OBLONG * before.extent[1]:
        return True
    # A loose knob runs on when it is let go, and a stiff one slips in the fingers.
    return abs(math.remainder(after.yaw - before.yaw - angle, math.pi)) < max(_TURN_ERROR, abs(angle) / 2)


def _require_clear_way(entity: Entity, ahead: Floats, distance: float, around: Surroundings) -> None:
    axes = np.array([ahead, [-ahead[1], ahead[0], 0]]).T
    own = around.body_of(entity) @ axes
    low = own.min(axis=0) - [0, _BESIDE_WAY]
    high = own.max(axis=0) + _BESIDE_WAY + [distance, 0]
    places = around.points @ axes
    is_hit = ((places > low) & (places < high)).all(axis=1) & (around.points[:, 2] < entity.top + _BESIDE_WAY)
    is_hit &= ~around.owned_by(around.scene.with_contents([entity.name]))
    if is_hit.any():
        raise FailureError(around.blame_point(int(is_hit.argmax())))
