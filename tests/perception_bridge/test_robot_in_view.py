"""The perceiver with an arm in the picture. The arm is a few boxes, and the things are twins."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from clamp_core.cell.workspace import Workspace
from clamp_core.convex import inside_any
from clamp_core.protocols import Detection, KnownLabel
from clamp_core.scene import Relation
from perception_bridge.perceiver import CameraPerceiver
from tests.perception_bridge.blocks import looking_from
from tests.perception_bridge.clouds import CAMERA, Box, open_box, view
from tests.perception_bridge.depth_blobs import DepthBlobs

POST = Box(0.25, 0.0, (0.1, 0.1, 0.4))
ARM = [POST, Box(0.4, 0.0, (0.3, 0.08, 0.06), bottom=0.2)]


def cube(x, y, bottom=0.0):
    return Box(x, y, (0.05, 0.05, 0.05), bottom)


def screen_before(thing, width=0.09, aside=0.0):
    """A part of the arm, half-way from the camera to the thing."""
    x, y, z = (CAMERA[:3, 3] + (thing.x, thing.y, 0.025)) / 2
    return Box(x, y + aside, (0.02, width, 0.09), bottom=z - 0.045)


class Stage:
    """The camera and the detector of a perceiver. It counts how often a thing is described."""

    def __init__(self, detector=None):
        self.descriptions = 0
        self._perceiver = CameraPerceiver(self, detector or self, Workspace())

    def look(self, *things, arm=(), camera=CAMERA, spoil=None):
        self._frame, _, masks = view(*things, *arm, camera=camera)
        self._masks = masks[: len(things)]
        if spoil:
            self._frame = replace(
                self._frame, depth=spoil(self._frame.depth, np.any(masks[len(things) :], 0))
            )
        return self._perceiver.perceive((), [part.solid() for part in arm])

    def names(self, *things, **options):
        """The name of each thing, or None if it is no entity."""
        entities = self.look(*things, **options).entities
        return [
            next(
                (e.name for e in entities if np.allclose(e.position[:2], (thing.x, thing.y), atol=0.025)),
                None,
            )
            for thing in things
        ]

    def read(self):
        return self._frame

    def find(self, _frame):
        return [Detection(mask, self._describe) for mask in self._masks if mask.any()]

    def _describe(self):
        self.descriptions += 1
        return KnownLabel("cube")


def flying_pixels(depth, arm):
    edge = ndimage.binary_dilation(arm) & ~arm
    return np.where(edge, (depth + ndimage.minimum_filter(depth, 3)) / 2, depth)


def stereo_shadow(depth, arm):
    return np.where(ndimage.maximum_filter1d(arm, 14, axis=1, origin=6) & ~arm, np.nan, depth)


def no_depth(depth, arm):
    return np.where(arm, np.nan, depth)


@pytest.mark.parametrize("spoil", [None, flying_pixels, stereo_shadow, no_depth])
def test_the_arm_is_neither_an_entity_nor_an_obstacle(spoil):
    scene = Stage(DepthBlobs()).look(cube(0.5, 0.2), arm=ARM, spoil=spoil)
    assert [entity.position for entity in scene.entities] == [pytest.approx((0.5, 0.2, 0.025), abs=0.006)]
    assert len(scene.obstacles) == 0


def test_the_view_keeps_the_arm():
    scene = Stage().look(arm=ARM)
    assert inside_any([ARM[1].solid()], scene.view.points().reshape(-1, 3)).sum() > 100
    np.testing.assert_array_equal(scene.view.camera_pose, scene.camera_pose)


def test_the_table_is_found_beside_an_arm_that_covers_half_of_the_picture():
    level_link = Box(0.65, 0.0, (0.3, 0.13, 0.03), bottom=0.27)
    assert view(level_link)[2][0].mean() > 0.5
    scene = Stage().look(cube(0.4, 0.25), arm=[level_link])
    assert scene.table_height == pytest.approx(0, abs=0.001)
    assert len(scene.entities) == 1


@pytest.mark.parametrize("spoil", [None, flying_pixels, stereo_shadow, no_depth])
def test_a_half_hidden_thing_is_an_obstacle_and_is_not_named(spoil):
    stage, thing = Stage(), Box(0.45, 0.0, (0.06, 0.16, 0.06))
    scene = stage.look(thing, arm=[screen_before(thing, aside=0.045)], spoil=spoil)
    assert (scene.entities, stage.descriptions) == ((), 0)
    assert len(scene.obstacles) > 10
    assert thing.solid(0.002).contains(scene.obstacles).all()


@pytest.mark.parametrize("spoil", [None, flying_pixels, no_depth])
@pytest.mark.parametrize("thing", [Box(0.37, 0.0, (0.05, 0.05, 0.12)), cube(0.28, 0.11)])
def test_a_thing_in_front_of_the_arm_or_beside_it_is_kept(thing, spoil):
    assert Stage().names(thing, arm=[POST], spoil=spoil) == ["gray_cube"]


def test_what_sticks_out_of_the_load_is_no_entity():
    stick, gripper = Box(0.45, 0.0, (0.03, 0.2, 0.03), 0.1), Box(0.45, 0.0, (0.05, 0.06, 0.15), 0.09)
    assert Stage(DepthBlobs()).look(stick, arm=[gripper]).entities == ()


@pytest.mark.parametrize("aside", [0.0, 0.045])
def test_hidden_twins_come_back_under_their_names_and_undescribed(aside):
    stage, twins = Stage(), [cube(0.45, -0.15), cube(0.45, 0.15)]
    names = stage.names(*twins)
    for _ in range(7):
        assert stage.names(*twins, arm=[screen_before(twin, aside=aside) for twin in twins]) == [None, None]
    assert (stage.names(*twins), stage.descriptions) == (names, 2)


@pytest.mark.parametrize("was_behind_the_arm", [False, True])
def test_a_twin_does_not_take_the_name_of_a_hidden_thing(was_behind_the_arm):
    stage, first, second = Stage(), cube(0.45, -0.15), cube(0.45, 0.15)
    stage.look(first, arm=[screen_before(second)] if was_behind_the_arm else [])
    arm = [screen_before(first)] + ([cube(0.45, 0.15, 0.15)] if was_behind_the_arm else [])
    assert stage.names(first, second, arm=arm) == [None, "gray_cube_2"]
    assert stage.names(first, second) == ["gray_cube", "gray_cube_2"]


@pytest.mark.parametrize("old_place_hidden", [False, True])
@pytest.mark.parametrize("looks_while_held", [0, 1, 4])
def test_a_carried_twin_keeps_its_name(looks_while_held, old_place_hidden):
    stage, carried, other = Stage(), cube(0.45, -0.15), cube(0.35, 0.0)
    names = stage.names(carried, other)
    screens = [screen_before(carried)] if old_place_hidden else []
    for _ in range(looks_while_held):
        stage.look(other, arm=[cube(0.45, -0.15, 0.12), *screens])
    assert stage.names(cube(0.45, 0.15), other, arm=[cube(0.45, 0.15, 0.15), *screens]) == names


def test_what_lies_in_a_half_hidden_container_keeps_its_track_and_its_height():
    stage, tray, content = Stage(), open_box(0.45, 0.0, 0.2, 0.04), cube(0.43, -0.04, 0.008)
    before = stage.look(tray, content)
    [inside] = [relation for relation in before.relations if relation.kind == "in"]
    during = stage.look(tray, content, arm=[screen_before(cube(0.45, 0.13), width=0.05)])
    assert during.relations == (Relation("on", inside.subject, "table"),)
    assert during.entities[0].bottom == pytest.approx(0.008, abs=0.002)
    assert (stage.look(tray, content).relations, stage.descriptions) == (before.relations, 2)


def test_a_newcomer_in_a_half_hidden_container_does_not_take_its_name():
    stage, tray = Stage(), open_box(0.45, 0.0, 0.2, 0.04)
    [empty] = stage.look(tray).entities
    arm = [screen_before(cube(0.45, 0.13), width=0.05)]
    [content] = stage.look(tray, cube(0.44, -0.02, 0.008), arm=arm).entities
    assert content.name != empty.name
    assert [entity.name for entity in stage.look(tray).entities] == [empty.name]


def test_names_hold_as_a_wrist_camera_moves():
    stage, twins = Stage(), [cube(0.45, y) for y in (-0.25, 0.0, 0.25)]

    def names_from(y):
        camera = looking_from((0.35, y, 0.4), at=(0.45, y, 0))
        scene_names = stage.names(*twins, camera=camera)
        return [name and name[-1] for name in scene_names]

    left, middle, unseen = names_from(-0.12)
    assert unseen is None
    assert names_from(0.12) == [None, middle, "3"]
    assert names_from(-0.01)[:2] == [left, middle]
    assert names_from(-0.12) == [left, middle, None]
    assert stage.descriptions == 3


def test_a_thing_that_a_moved_camera_clips_keeps_the_shape_that_was_seen_in_full():
    stage, box = Stage(), Box(0.45, 0.19, (0.06, 0.06, 0.1))
    over_it, beside_it = (looking_from((0.35, y, 0.4), at=(0.45, y, 0)) for y in (0.1, -0.02))
    assert Stage().look(box, camera=beside_it).entities[0].cut_off
    [whole] = stage.look(box, camera=over_it).entities
    scene = stage.look(box, camera=beside_it)
    assert [(e.name, e.extent, e.cut_off) for e in scene.entities] == [
        (whole.name, pytest.approx(whole.extent), False)
    ]
    assert len(scene.obstacles) == 0
