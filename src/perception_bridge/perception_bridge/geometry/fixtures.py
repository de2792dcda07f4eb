"""Which pixels show a taught fixture, and how far open it is."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from clamp_core.arrays import Floats, Mask, rotate_z, voxel_downsample
from clamp_core.cell.fixtures import Fixture, Volume
from clamp_core.frame import Frame
from clamp_core.scene import Handle
from perception_bridge.geometry.fixture_offset import seen_offset
from perception_bridge.geometry.handles import AJAR, OPEN, SHUT, possible_handles
from perception_bridge.geometry.projection import project

_SPACING = 0.004
_MARGIN = 0.008
_WALL = 0.004
_HANDLE_HALF_HEIGHT = 0.03
_THICKEST_DOOR = 0.03
_DRAWER_FRONT = 0.02
_SEEN_THROUGH = 0.015
_LOWEST_RIM = 0.03
_FEWEST_POINTS = 50
_FACE_PROBES = 9
_MOST_PROBES_SEEN_THROUGH = 1

FixtureState = Literal["open", "closed", "ajar"]


@dataclass(frozen=True, eq=False)
class SeenFixture:
    """A taught fixture as one frame shows it."""

    name: str
    fixture: Fixture
    state: FixtureState
    mask: Mask
    """Its pixels, without what lies in it or on it."""
    points: Floats
    """A sample of its surface, N x 3, corrected for the error of the calibration."""
    handle: Handle | None


def find_fixture(
    name: str, fixture: Fixture, frame: Frame, points: Floats, above_table: Mask
) -> SeenFixture | None:
    """Returns the fixture as the frame shows it, or None if nothing stands where it was taught.

    `points` are the frame's, height x width x 3, in metres in the base frame.
    """
    assert frame.camera_pose is not None, "fixtures are looked for only in frames with a pose"
    offset = seen_offset(fixture, points, above_table)
    camera_pose = frame.camera_pose.copy()
    camera_pose[:3, 3] -= offset
    raised = points[above_table] - offset

    own = _in_body(fixture, raised)
    if np.count_nonzero(raised[own, 2] > fixture.body.top - _LOWEST_RIM) < _FEWEST_POINTS:
        return None

    sample = voxel_downsample(raised[::2], _SPACING)
    handle = _find_handle(fixture, sample, frame, camera_pose)
    if handle:
        own |= _in_moving_part(fixture, handle, raised)
        fraction = handle.fraction
    elif fixture.carcass:
        # An open drawer hides the handles under it.
        fraction = AJAR if _juts_out(fixture, sample) else SHUT
    else:
        fraction = OPEN if _is_lidless(fixture, sample) else AJAR
    if fixture.carcass:
        own &= fixture.is_level_with(raised, _WALL) & ~_in_carcass(fixture, fixture.carcass, raised)
    if fraction == OPEN:
        # Of what shows inside, only the walls, the floor and any roof are its own.
        is_wall = fixture.inside.depth_of(raised) < _WALL / 2
        if fixture.carcass:
            # The tray goes on into the chest.
            is_wall &= fixture.inside.depth_of(raised + _THICKEST_DOOR * fixture.outward) < _WALL / 2
        is_floor = raised[:, 2] < fixture.inside.bottom + _WALL
        is_roof = fixture.has_roof & (raised[:, 2] > min(fixture.inside.top, fixture.body.top - _MARGIN))
        is_flap = fixture.lies_flat and handle is not None and _in_moving_part(fixture, handle, raised)
        own &= is_wall | is_floor | is_roof | is_flap

    if not own.any():
        return None

    mask = np.zeros_like(above_table)
    mask[above_table] = own
    own_points = voxel_downsample(raised[own][::2], _SPACING).astype(float)
    return SeenFixture(name, fixture, _state_at(fraction), mask, own_points, handle)


def _state_at(fraction: float) -> FixtureState:
    if fraction == OPEN:
        return "open"
    return "closed" if fraction == SHUT else "ajar"


def _find_handle(fixture: Fixture, points: Floats, frame: Frame, camera_pose: Floats) -> Handle | None:
    for handle in possible_handles(fixture, points):
        if fixture.kind == "lid" or _face_is_there(fixture, handle, frame, camera_pose):
            return handle
    return None


def _in_moving_part(fixture: Fixture, handle: Handle, points: Floats) -> Mask:
    """Returns, for each point, whether it belongs to the lid, the drawer or the door, or to its handle."""
    when_shut = fixture.unmoved(points, handle.pose)
    from_handle = when_shut - fixture.shut
    within_reach = np.linalg.norm(from_handle[:, :2], axis=1) < fixture.handle_reach
    at_height = np.abs(from_handle[:, 2]) < _HANDLE_HALF_HEIGHT
    in_part = _in_body(fixture, when_shut)
    if fixture.lies_flat and fixture.opens_on_top:
        in_part = fixture.body.depth_of(when_shut) > -_MARGIN
        in_part &= np.abs(when_shut[:, 2] - fixture.body.top) < _THICKEST_DOOR
    elif fixture.has_roof:
        # Its inside stays behind, so only a thin door moves. One step outward takes that out of the body.
        in_part &= fixture.body.depth_of(when_shut + _THICKEST_DOOR * fixture.outward) < 0
    return np.asarray(in_part | (within_reach & at_height))


def _in_body(fixture: Fixture, points: Floats) -> Mask:
    return np.asarray(
        (fixture.body.depth_of(points) > -_MARGIN) & (points[:, 2] < fixture.body.top + _MARGIN)
    )


def _in_carcass(fixture: Fixture, carcass: Volume, points: Floats) -> Mask:
    """Its top, and its sides behind the drawers' fronts."""
    is_top = (points[:, 2] > carcass.top - _WALL) & (carcass.depth_of(points) > -_WALL)
    return np.asarray(is_top | (carcass.depth_of(points + _DRAWER_FRONT * fixture.outward) > -_MARGIN))


def _juts_out(drawer: Fixture, points: Floats) -> bool:
    """Whether something is in its storey, right before its shut handle."""
    ahead = (points - drawer.shut) @ drawer.outward
    is_before = (ahead > _MARGIN) & (ahead < _THICKEST_DOOR) & drawer.sweeps(points)
    return bool(np.count_nonzero(is_before) >= _FEWEST_POINTS)


def _is_lidless(fixture: Fixture, points: Floats) -> bool:
    """Its lid is nowhere in sight, and the camera sees deep inside."""
    heights = points[fixture.inside.depth_of(points) > -_WALL, 2]
    deep = np.count_nonzero(heights < fixture.inside.top - _MARGIN)
    return fixture.kind == "lid" and bool(deep > max(_FEWEST_POINTS, 0.7 * len(heights)))


def _face_is_there(fixture: Fixture, handle: Handle, frame: Frame, camera_pose: Floats) -> bool:
    """A mug on the handle's path is no handle: the camera sees through where the drawer's front would be."""
    probes = fixture.moved(_line_across_face(fixture), handle.pose)
    seen_through = 0
    for column, row, depth in zip(*project(probes, camera_pose, frame.intrinsics), strict=True):
        reach = frame.intrinsics.fx * _MARGIN / depth
        window = frame.depth[_around(row, reach), _around(column, reach)]
        if window.size and (window > depth + _SEEN_THROUGH).all():
            seen_through += 1
    return seen_through <= _MOST_PROBES_SEEN_THROUGH


def _line_across_face(fixture: Fixture) -> Floats:
    """Returns points across the shut front of a drawer or a door, at the height of its handle."""
    body = fixture.body
    half_size = np.array(body.size) / 2
    # In the body's own axes, the handle juts out along one, and the face runs along the other.
    handle = rotate_z(np.subtract(fixture.shut, body.center), -body.yaw)
    outward = int(np.argmax(np.abs(handle[:2]) - half_size[:2]))
    sideways = 1 - outward
    line = np.tile([0, 0, handle[2]], (_FACE_PROBES, 1))
    line[:, outward] = math.copysign(half_size[outward] - _WALL, handle[outward])
    # The handle of a flap may be on its edge.
    line[:, 2] = min(handle[2], half_size[2] - _WALL)
    line[:, sideways] = np.linspace(-0.7, 0.7, _FACE_PROBES) * half_size[sideways]
    return np.asarray(rotate_z(line, body.yaw) + body.center)


def _around(pixel: float, reach: float) -> slice:
    return slice(max(0, int(pixel - reach)), max(0, int(pixel + reach)))
