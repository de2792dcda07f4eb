"""Racks, and furniture that nobody taught, as the simulated camera shows them."""

from dataclasses import replace

import numpy as np
import pytest
import yaml

from clamp_core.cell.settings import CellConfig
from clamp_core.scene import Relation
from clamp_sim import furniture, objects
from clamp_sim.mjcf import Fitting, Placement
from clamp_sim.scenes.reading import read_scene
from clamp_sim.tasks import TASKS
from perception_bridge.build import build_perceiver
from tests.support import NO_MODELS

RACK = {"shape": "rack", "size": [0.1, 0.2, 0.035], "holes": [2, 4], "hole_width": 0.03, "at": [0.5, 0.1]}
CENTERS = [(x, y) for x in (0.475, 0.525) for y in (0.025, 0.075, 0.125, 0.175)]


def look(cell, config=None, phrases=()):
    workspace = (config or CellConfig()).work_box
    return build_perceiver(cell.camera, NO_MODELS, workspace, cell.fast_detector).perceive(phrases)


@pytest.fixture
def rack_with_vial(cell_of, tmp_path):
    def make(x, y, z):
        vial = {"shape": "cylinder", "size": [0.022, 0.022, 0.08], "color": "white", "at": [0.4, -0.2]}
        (tmp_path / "scene.yaml").write_text(yaml.safe_dump({"things": {"rack": RACK, "vial": vial}}))
        cell = cell_of(read_scene(tmp_path / "scene.yaml"))
        cell.world.set_down("vial", x, y, z=z)
        return cell

    return make


def test_holes_are_seen_empty_or_filled(rack_with_vial):
    scene = look(rack_with_vial(0.475, 0.075, 0.005))
    holes = scene.entity("gray_rack").holes
    assert all(min(np.linalg.norm(np.subtract(h.center, CENTERS), axis=1)) < 0.003 for h in holes)
    assert [hole.center for hole in holes if hole.filled] == [pytest.approx((0.475, 0.075), abs=0.003)]
    assert (len(holes), Relation("in", "white_vial", "gray_rack") in scene.relations) == (8, True)


def test_a_vial_on_a_divider_is_not_in_the_rack(rack_with_vial):
    assert Relation("on", "white_vial", "gray_rack") in look(rack_with_vial(0.5, 0.1, 0.035)).relations


def test_a_taught_rack_has_its_name_and_its_holes(rack_with_vial):
    ends = {
        "corner": [0.475, 0.025, 0.035],
        "row_end": [0.475, 0.175, 0.035],
        "column_end": [0.525, 0.025, 0.035],
    }
    config = CellConfig(racks={"cold_block": {**ends, "holes": (4, 2), "hole_width": 0.03, "depth": 0.031}})
    rack = look(rack_with_vial(0.525, 0.175, 0.005), config, ["cold block"]).entity("cold_block")
    assert (len(rack.holes), rack.phrases) == (8, ("cold block",))
    assert [hole.center for hole in rack.holes if hole.filled] == [pytest.approx((0.525, 0.175))]


@pytest.mark.parametrize("task", ["apple-bowl", "set-table", "kitting", "pack"])
def test_other_things_have_no_holes_and_are_no_furniture(cell_of, task):
    scene = look(cell_of(TASKS[task](1)))
    assert not any(entity.holes or entity.fixture for entity in scene.entities)


@pytest.mark.parametrize(("task", "kind"), [("drawer", "slide"), ("cabinet", "hinge")])
def test_the_handle_and_the_axis_of_untaught_furniture_are_found(cell_of, task, kind):
    task = TASKS[task](1)
    true = task.fittings[0].fixture
    [found] = [entity.fixture for entity in look(cell_of(task)).entities if entity.fixture]
    assert (found.kind, found.shut) == (kind, pytest.approx(true.shut, abs=0.006))
    along_way = true.handle_at(found.travel / true.travel).position
    assert (found.travel < true.travel, found.open) == (True, pytest.approx(along_way, abs=0.012))


def test_a_thing_before_a_box_is_no_handle(make_cell):
    drawer = furniture.drawer()
    bare = replace(drawer.part, skins=drawer.part.skins[:-3], solids=drawer.part.solids[:-3])
    cell = make_cell(
        [Placement("block", objects.block("red"), 0.48, 0)],
        [Fitting("box", replace(drawer, part=bare), 0.45, 0)],
    )
    assert not any(entity.fixture for entity in look(cell).entities)
