"""Which pixels show a taught fixture, and how far open it is."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from clamp_core.arrays import Floats, Mask, rotate_z, voxel_downsample
from clamp_core.cell.fixtures import Fixture
from clamp_core.frame import Frame
from clamp_core.scene import Handle
from perception_bridge.geometry.fixture_offset import seen_offset
from perception_bridge.geometry.handles import possible_handles

_SPACING = 0.004
_MARGIN = 0.008
_WALL = 0.004
_HANDLE_HALF_HEIGHT = 0.03
_SEEN_THROUGH = 0.015
_LOWEST_RIM = 0.03
_FEWEST_POINTS = 50


@dataclass(frozen=True, eq=False)
class SeenFixture:
    name: str
    fixture: Fixture
    state: Literal["open", "closed", "ajar"]
    mask: Mask
    """Without what lies in it or on it."""
    points: Floats
    handle: Handle | None


def find_fixture(
    name: str, fixture: Fixture, frame: Frame, points: Floats, above_table: Mask
) -> SeenFixture | None:
    """`points` are the frame's, in the base frame. None if nothing stands where it was taught."""
    assert frame.camera_pose is not None, "fixtures are looked for only in frames with a pose"
    offset = seen_offset(fixture, points, above_table)
    corrected = frame.camera_pose.copy()
    corrected[:3, 3] -= offset
    frame = replace(frame, camera_pose=corrected)
    raised = points[above_table] - offset
    sample = voxel_downsample(raised[::2], _SPACING)
    handles = possible_handles(fixture, sample)
    handle = next((h for h in handles if fixture.kind == "lid" or _face_is_there(fixture, h, frame)), None)
    own = _in_body(fixture, raised)
    if np.count_nonzero(raised[own, 2] > fixture.body.top - _LOWEST_RIM) < _FEWEST_POINTS:
        return None
    if handle:
        back = fixture.unmoved(raised, handle.pose)
        to_handle = back - fixture.shut
        own |= _in_body(fixture, back) | (
            (np.linalg.norm(to_handle[:, :2], axis=1) < fixture.handle_reach)
            & (np.abs(to_handle[:, 2]) < _HANDLE_HALF_HEIGHT)
        )
    fraction = handle.fraction if handle else 1 if _is_lidless(fixture, sample) else 0.5
    if fraction == 1:
        own &= (fixture.inside.depth_of(raised) < _WALL / 2) | (raised[:, 2] < fixture.inside.bottom + _WALL)
    mask = np.zeros_like(above_table)
    mask[above_table] = own
    state: Literal["open", "closed", "ajar"] = "open" if fraction == 1 else "ajar" if fraction else "closed"
    return SeenFixture(
        name, fixture, state, mask, voxel_downsample(raised[own][::2], _SPACING).astype(float), handle
    )


def _in_body(fixture: Fixture, points: Floats) -> Mask:
    return np.asarray(
        (fixture.body.depth_of(points) > -_MARGIN) & (points[:, 2] < fixture.body.top + _MARGIN)
    )


def _is_lidless(fixture: Fixture, points: Floats) -> bool:
    """Its lid is nowhere in sight, and the camera sees deep inside."""
    heights = points[fixture.inside.depth_of(points) > -_WALL, 2]
    deep = np.count_nonzero(heights < fixture.inside.top - _MARGIN)
    return fixture.kind == "lid" and bool(deep > max(_FEWEST_POINTS, 0.7 * len(heights)))


def _face_is_there(fixture: Fixture, handle: Handle, frame: Frame) -> bool:
    """A mug on the handle's path is no handle: the camera sees through where the drawer's front would be."""
    assert frame.camera_pose is not None, "fixtures are looked for only in frames with a pose"
    body, half = fixture.body, np.array(fixture.body.size) / 2
    offset = rotate_z(np.subtract(fixture.shut, body.center), -body.yaw)
    axis = int(np.argmax(np.abs(offset[:2]) - half[:2]))
    line = np.tile([0, 0, offset[2]], (9, 1))
    line[:, axis] = math.copysign(half[axis] - _WALL, offset[axis])
    line[:, 1 - axis] = np.linspace(-0.7, 0.7, 9) * half[1 - axis]
    face = fixture.moved(rotate_z(line, body.yaw) + body.center, handle.pose)
    lens, through = frame.intrinsics, 0
    for x, y, z in (face - frame.camera_pose[:3, 3]) @ frame.camera_pose[:3, :3]:
        middle, reach = (lens.cy + lens.fy * y / z, lens.cx + lens.fx * x / z), lens.fx * _MARGIN / z
        window = frame.depth[tuple(slice(max(0, int(m - reach)), max(0, int(m + reach))) for m in middle)]
        through += bool(window.size and (window > z + _SEEN_THROUGH).all())
    return through < 2
