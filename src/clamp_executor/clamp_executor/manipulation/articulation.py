"""Where the gripper takes hold of a fixture's handle, and the way that it then goes."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from clamp_core.arrays import Floats
from clamp_core.cell.fixtures import Fixture, Volume
from clamp_core.errors import ExecutionError
from clamp_core.robot.model import Robot
from clamp_core.robot.poses import ToolPose, mid_range_yaw, tilted
from clamp_core.scene import Entity, Handle, Scene
from clamp_executor.failures import FailureError, Jammed
from clamp_executor.motion.gripper import overshoot
from clamp_executor.visibility import is_gone, same_view

_SPACING = 0.008
_LEANS = np.radians([0, 8, 15, 30, 45])
_LEANS_AT_CHEST = np.radians([0, 15, 30, 45, 55, 65, 75, 90])
_LEAN_FADES = 0.1
_FLAP_SHARES = (0, 0.25, 0.5)
_FLAP_LEANS = np.radians([0, 20, -20, 40, -40])
_FLAP_STRIDE = 3
_BODY_CLEARANCE = 0.003
_LID_DROP = 0.002
_PRESSED_HOME = 0.005
"""Where a drawer of a chest shuts is only seen, and may be this much further in."""
_WALL_SCALE = 1.03
_TOLERANCE = 0.004
_FEWEST_POINTS = 8
_RETRY_DEPTHS = (0, 0.002, -0.002)


def require_handle_seen(entity: Entity) -> Handle:
    if entity.handle is None:
        raise ExecutionError(f"the handle of {entity.name} is not seen. Clear the view, or teach it again.")
    return entity.handle


def handle_ways(entity: Entity, fixture: Fixture, opening: bool, attempt: int, robot: Robot) -> list[Floats]:
    """Ways for the tool, the best first, from where the handle is seen to where it is let go.

    Each is N x 4 x 4 poses: the two ends for a lid, and otherwise close together. A retry changes the height.
    """
    ends = [1.0] if opening else [0.0]
    if fixture.carcass and not opening:
        ends.insert(0, -_PRESSED_HOME / fixture.travel)
    return [
        way for end in ends for way in _ways_to(end, require_handle_seen(entity), fixture, attempt, robot)
    ]


def _ways_to(end: float, handle: Handle, fixture: Fixture, attempt: int, robot: Robot) -> list[Floats]:
    if fixture.kind == "lid":
        x, y, z = fixture.handle_at(end).position
        places = [handle.pose, ToolPose((x, y, z + _LID_DROP), fixture.yaw)]
    else:
        start = fixture.fraction_at(handle.pose) if fixture.lies_flat else handle.fraction
        count = 2 + math.ceil(abs(end - start) * fixture.travel / _SPACING)
        places = [fixture.handle_at(fraction) for fraction in np.linspace(start, end, count)]
    poses = np.array([place.matrix for place in places])
    poses[:, 2, 3] -= _RETRY_DEPTHS[attempt % len(_RETRY_DEPTHS)]

    if fixture.lies_flat:
        return _ways_with_flap(fixture, places, poses, robot)

    # Of the two ways round, first the one that keeps the whole swing in the middle of the wrist's range.
    middle = fixture.handle_at(0.5).yaw
    turn = mid_range_yaw(middle) - middle
    leans = _leans(fixture, robot)
    ways = [poses @ _turns(lean[None]) for lean in leans]
    if fixture.kind == "slide":
        # A lean costs reach, and is needed only near the body.
        out = np.linalg.norm(poses[:, :2, 3] - fixture.shut[:2], axis=1)
        shares = np.clip(1 - out / _LEAN_FADES, 0, 1)
        ways += [poses @ _turns(shares[:, None] * lean) for lean in leans if lean.any()]
    return [tilted(way, "z", turn + half) for way in ways for half in (0, math.pi)]


def moving_part(fixture: Fixture, handle: ToolPose) -> Floats:
    """Points on the lid, or on the front of the drawer or the door, with the handle at that pose."""
    body = fixture.body
    if fixture.opens_on_top:
        shut = np.concatenate([body.outline(body.top, scale) for scale in np.linspace(0.1, 1, 10)])
    else:
        walls = _walls_of(body)
        ahead = walls @ fixture.outward
        shut = walls[ahead > ahead.max() - _SPACING]
    return fixture.moved(np.concatenate([shut, [fixture.shut]]), handle)


def as_left(entity: Entity, fixture: Fixture, opening: bool) -> Entity:
    """The fixture once it is open or shut, from its measurements alone."""
    body = fixture.body
    fraction = 1.0 if opening else 0.0
    handle = fixture.handle_at(fraction)
    walls = _walls_of(body)
    parts = [moving_part(fixture, handle)]
    if fixture.opens_on_top:
        parts.append(walls)
    elif not fixture.carcass:
        ahead = walls @ fixture.outward
        parts.append(walls[ahead <= ahead.max() - _SPACING])
        parts += [body.outline(body.top, scale) for scale in np.linspace(0.1, 1, 10)]
    if opening and not fixture.has_roof:
        parts.append(fixture.inside.outline(fixture.inside.top, _WALL_SCALE))
    return replace(entity, points=np.concatenate(parts), handle=Handle(handle, fraction))


def _ways_with_flap(fixture: Fixture, places: list[ToolPose], poses: Floats, robot: Robot) -> list[Floats]:
    """The gripper leans with the flap by a share of its swing, and must stay clear of it all the way."""
    handles = np.array([place.position for place in places])
    start = fixture.handle_at(0).position
    swung = fixture.swing * np.linalg.norm(handles - start, axis=1) / math.dist(start, fixture.open)
    walls = _walls_of(fixture.body)
    solids = [np.concatenate([walls, moving_part(fixture, place)[:-1]]) for place in places[::_FLAP_STRIDE]]
    gaps = (fixture.gap / 4, fixture.gap)
    ways = []
    for share, lean in product(_FLAP_SHARES, _FLAP_LEANS):
        way = poses.copy()
        turns = Rotation.from_rotvec((share * swung + lean)[:, None] * fixture.axis)
        way[:, :3, :3] = turns.as_matrix() @ poses[:, :3, :3]
        checked = zip(way[::_FLAP_STRIDE], solids, strict=True)
        if not any(overshoot(robot, pose, gaps, solid, clearance=_BODY_CLEARANCE) for pose, solid in checked):
            ways += [way, tilted(way, "z", math.pi)]
    if not ways:
        raise ExecutionError(
            "the gripper would hit the flap. Give it a handle that stands out from its free edge."
        )
    return ways


def _leans(fixture: Fixture, robot: Robot) -> list[Floats]:
    """Rotation vectors, in the tool's frame, by which it clears the body at the handle. The least first."""
    if fixture.kind == "lid":
        return [np.zeros(3)]
    shut = fixture.handle_at(0).matrix
    angles = _LEANS_AT_CHEST if fixture.carcass else _LEANS
    leans = angles[:, None] * (np.cross([0, 0, 1], fixture.outward) @ shut[:3, :3])
    walls = _walls_of(fixture.carcass or fixture.body)
    gaps = (fixture.gap / 4, fixture.gap)
    overshoots = [
        overshoot(robot, pose, gaps, walls, clearance=_BODY_CLEARANCE) for pose in shut @ _turns(leans)
    ]
    if all(overshoots):
        raise ExecutionError("the handle stands too close to its door for the gripper")
    return [lean for lean, amount in zip(leans, overshoots, strict=True) if not amount]


def _turns(rotation_vectors: Floats) -> Floats:
    """N x 4 x 4."""
    turns = np.tile(np.eye(4), (len(rotation_vectors), 1, 1))
    turns[:, :3, :3] = Rotation.from_rotvec(rotation_vectors).as_matrix()
    return turns


def _walls_of(body: Volume) -> Floats:
    heights = np.linspace(body.bottom, body.top, 2 + int(body.size[2] / _SPACING))
    return np.concatenate([body.outline(height) for height in heights])


def contents_of(name: str, scene: Scene) -> set[str]:
    """The names of all that lies in the fixture, stacked or not."""
    return scene.with_contents(r.subject for r in scene.relations if (r.kind, r.target) == ("in", name))


def require_contents_stay(name: str, before: Scene, now: Scene) -> None:
    """Once it is closed, what was last seen inside is taken to be there."""
    if not same_view(before, now):
        return
    contents = contents_of(name, before)
    for entity in before.entities:
        if entity.name in contents and entity.visible and is_gone(entity, now):
            raise ExecutionError(f"{entity.name} is no longer where it was in {name}")


def require_free_to_move(name: str, fixture: Fixture, scene: Scene, opening: bool) -> None:
    """The guard keeps the gripper clear of things. This does the same for what it moves."""
    contents = contents_of(name, scene)
    others = [entity for entity in scene.entities if entity.name != name and entity.name != scene.held]
    for entity in others:
        if not opening and entity.name in contents and entity.top > fixture.inside.top + _TOLERANCE:
            raise FailureError(Jammed(name, entity.name, from_inside=True))
    clouds = {e.name: e.points for e in others if e.visible and e.name not in contents}
    for what, points in (*clouds.items(), (None, scene.obstacles)):
        if fixture.kind == "lid" and not opening:
            in_the_way = (fixture.body.depth_of(points) > 0) & (points[:, 2] > fixture.body.top)
        else:
            in_the_way = fixture.sweeps(points, -_TOLERANCE) & (fixture.body.depth_of(points) < 0)
        if np.count_nonzero(in_the_way) >= _FEWEST_POINTS:
            raise FailureError(Jammed(name, what))
