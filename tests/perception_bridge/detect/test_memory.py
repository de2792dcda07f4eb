from dataclasses import replace

import pytest

from clamp_core.cell.workspace import Workspace
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from perception_bridge.detect.canvas import Canvas
from perception_bridge.detect.memory import MaskMemory
from perception_bridge.geometry.table import find_tabletop
from perception_bridge.masks import area
from tests.perception_bridge.blocks import looking_from
from tests.perception_bridge.clouds import Box, view


def test_only_what_changed_is_left_to_outline(make_cell):
    colors = {"red": -0.1, "green": 0.0, "blue": 0.1}
    cell, memory = (
        make_cell([Placement(c, objects.block(c), 0.5, y) for c, y in colors.items()]),
        MaskMemory(),
    )

    def look():
        """The blocks whose masks are kept, and those that are left."""
        frame = cell.camera.read()
        canvas = Canvas(frame, find_tabletop(frame, Workspace()))
        kept, rest = memory.recall(canvas)
        masks = (
            detection.mask[:: canvas.stride, :: canvas.stride] for detection in cell.fast_detector.find(frame)
        )
        true = dict(zip(colors, masks, strict=True))
        left = [name for name, mask in true.items() if rest[mask].mean() > 0.5]
        memory.add([true[name] for name in left], canvas)
        return [name for name, mask in true.items() if any(own[mask].mean() > 0.9 for own in kept)], left

    assert look() == ([], ["red", "green", "blue"])
    assert look() == (["red", "green", "blue"], [])
    cell.world.set_down("blue", 0.5, -0.1, 0.046)
    assert look() == (["red", "green"], ["blue"])
    # Red's top shows again, and blue takes the very place of green.
    cell.world.set_down("green", 0.6, 0.2)
    cell.world.set_down("blue", 0.5, 0.0)
    assert look() == ([], ["red", "green", "blue"])


@pytest.mark.parametrize("seen_whole", [True, False])
def test_a_mask_outlasts_the_arm_only_if_it_was_whole(seen_whole):
    thing, arm = Box(0.45, 0.0, (0.08, 0.16, 0.06)), Box(0.62, 0.04, (0.02, 0.08, 0.12), bottom=0.18)
    memory = MaskMemory()

    def look(*robot):
        """How many pixels are kept, and how many are left to outline."""
        frame, _, [mask, *_] = view(thing, *robot)
        canvas = Canvas(frame, find_tabletop(frame, Workspace(), [part.solid() for part in robot]))
        kept, rest = memory.recall(canvas)
        if not kept:
            memory.add([mask], canvas)
        return sum(map(area, kept)), area(rest)

    whole = area(view(thing)[2][0])
    if seen_whole:
        look()
        assert [look(arm), look(arm), look()] == [(whole, 0)] * 3
    else:
        assert look(arm)[1] < 0.7 * whole
        assert look() == (0, pytest.approx(whole, rel=0.1))


@pytest.mark.parametrize("has_pose", [True, False])
def test_neither_a_thing_nor_a_stray_is_outlined_twice_until_the_camera_moves(has_pose):
    boxes = Box(0.45, 0.1, (0.06,) * 3), Box(0.45, -0.1, (0.06,) * 3)
    memory = MaskMemory()

    def look(**camera):
        """The second box is taken for no thing."""
        frame, _, [mask, _] = view(*boxes, **camera)
        frame = frame if has_pose else replace(frame, camera_pose=None)
        canvas = Canvas(frame, find_tabletop(frame))
        kept, rest = memory.recall(canvas)
        if rest.any():
            memory.add([mask], canvas)
        return len(kept), rest.any()

    assert [look(), look(), look(camera=looking_from((0.8, 0.1, 0.5)))] == [(0, True), (1, False), (0, True)]


def test_a_thing_is_outlined_anew_once_the_arm_has_taken_its_load_away():
    base, load = Box(0.45, 0, (0.1, 0.1, 0.06)), Box(0.45, 0, (0.1, 0.1, 0.06), bottom=0.06)
    memory = MaskMemory()

    def look(things, robot=()):
        frame, _, masks = view(*things)
        canvas = Canvas(frame, find_tabletop(frame, Workspace(), robot))
        kept, _ = memory.recall(canvas)
        if not kept:
            memory.add(masks, canvas)
        return len(kept)

    assert [look([base, load]), look([base, load], [load.solid(0.002)]), look([base])] == [0, 2, 0]
