import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.frames.parts import random_part
from clamp_core.cell.workspace import Workspace
from clamp_core.config import Models
from clamp_core.errors import InputError, RefusalError
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from perception_bridge.build import build_perceiver
from perception_bridge.taught.file import read_things, write_things
from perception_bridge.taught.views import take_view

LEFT = random_part(np.random.default_rng(3))
RIGHT = LEFT.mirrored()
APPLE = Placement("apple", objects.apple(), 0.35, 0.0)


def placed(name, part, y, yaw):
    return Placement(name, replace(part.thing(), label="bracket"), 0.5, y, yaw)


def perceiver_of(cell, things=""):
    return build_perceiver(cell.camera, Models(things=str(things)), Workspace(), cell.fast_detector)


@pytest.fixture
def things(make_cell, tmp_path):
    view = take_view(perceiver_of(make_cell([placed("left", LEFT, 0, 0.3)])), "")
    write_things(tmp_path / "things.json", {"left_bracket": [view]})
    return tmp_path / "things.json"


@pytest.mark.parametrize("yaw", [1.5, 4.0])
def test_a_taught_part_is_told_from_its_mirror_image(make_cell, things, yaw):
    cell = make_cell([placed("left", LEFT, 0.15, yaw), placed("right", RIGHT, -0.15, 0.3), APPLE])
    scene = perceiver_of(cell, things).perceive(["bracket", "left bracket"])
    marked = {entity.name: entity.phrases for entity in scene.entities if entity.phrases}
    assert marked == {"left_bracket": ("bracket", "left bracket")}
    assert scene.entity("left_bracket").position[1] == pytest.approx(0.15, abs=0.03)
    assert [entity.label for entity in scene.entities].count("bracket") == 0


def test_names_follow_parts_that_change_places(make_cell, things):
    cell = make_cell([placed("left", LEFT, 0.15, 0), placed("right", RIGHT, -0.15, 0)])
    perceiver = perceiver_of(cell, things)
    perceiver.perceive()
    cell.world.set_down("left", 0.38, -0.15)
    cell.world.set_down("right", 0.38, 0.15)
    assert perceiver.perceive().entity("left_bracket").position[1] < 0


def test_a_view_needs_one_thing(make_cell):
    cell = make_cell([placed("left", LEFT, 0.15, 0), APPLE])
    with pytest.raises(RefusalError, match="--pixel"):
        take_view(perceiver_of(cell), "")
    with pytest.raises(RefusalError, match="No thing is at"):
        take_view(perceiver_of(cell), "", (5000, 2))


def test_the_file_opens_as_an_editor_saves_it(things):
    views = read_things(things)
    text = json.dumps(json.loads(things.read_text()), indent=1)
    things.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read_things(things) == views


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2, "parts": []}', "version 2"),
        ("things: []", "no file of taught things"),
        ('{"version": 1, "things": {"nut": []}}', "things.nut"),
    ],
)
def test_another_file_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "things.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_things(tmp_path / "things.json")
