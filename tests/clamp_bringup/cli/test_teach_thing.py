import io
from pathlib import Path

import numpy as np
import pytest

from benchmarks.frames.parts import random_part
from clamp_core.scene import Scene
from clamp_executor.records.writing import save_look
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from tests.emulated import Emulated

LEFT = random_part(np.random.default_rng(3))
NO_LANGUAGE = ("--model", "none", "--reader", "none")


@pytest.fixture
def frame_of(make_cell, tmp_path):
    def saved(name, *placements):
        frame = make_cell(placements).camera.read()
        save_look(Scene((), (), image=frame.color, frame=frame), tmp_path / name)
        return tmp_path / name

    return saved


@pytest.mark.models
def test_the_left_bracket_is_the_taught_one_wherever_it_lies(clamp, frame_of):
    alone = frame_of("alone", Placement("left", LEFT.thing(), 0.45, 0))
    teach = ("teach", "Left Bracket", "--kind", "thing", "--frame", alone)
    assert clamp(*teach)[1]["name"] == "left_bracket"
    assert "--replace" in clamp(*teach)[1]["message"]

    bowl = Placement("bowl", objects.bowl("blue"), 0.38, 0)
    mirror = Placement("right", LEFT.mirrored().thing(), 0.55, -0.18, 1.0)
    table = frame_of("table", Placement("left", LEFT.thing(), 0.55, 0.18, 2.5), mirror, bowl)
    plan = ("plan", "put the left bracket in the bowl", *NO_LANGUAGE, "--frame")
    assert clamp(*plan, table)[1]["goal"] == ["(in left_bracket blue_bowl)"]
    assert clamp(*plan, frame_of("without", mirror, bowl))[1]["status"] == "refused"

    code, merged = clamp("perceive", table, alone, "--things", "none")
    assert (code, len(merged["entities"])) == (0, 4)


@pytest.mark.models
def test_a_thing_is_taught_by_the_camera_of_a_cell(clamp, tmp_path, monkeypatch):
    scene = tmp_path / "scene.yaml"
    scene.write_text("things: {part: {shape: box, size: [0.07, 0.03, 0.02], color: gray, at: [0.45, 0]}}")
    monkeypatch.setattr("sys.stdin", io.StringIO("\n\nq\n"))
    with Emulated(tmp_path, task=scene) as cell:
        code, taught = clamp("teach", "spacer", "--kind", "thing", "--config", cell.config)
        assert "move" not in cell.wire()
    assert (code, taught["views"]) == (0, 2)


@pytest.mark.models
def test_a_question_about_a_frame_comes_with_a_picture(clamp, frame_of):
    blocks = [Placement(color, objects.block(color), 0.55, y) for color, y in (("red", 0.1), ("green", -0.1))]
    table = frame_of("table", *blocks, Placement("bowl", objects.bowl("blue"), 0.38, 0))
    _, asked = clamp("plan", "put the block in the bowl", *NO_LANGUAGE, "--frame", table)
    assert Path(asked["picture"]).is_file()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["table"], "no name"),
        (["../nut"], "no name"),
        (["nut", *["--frame", "a"] * 6], "at most 5"),
        (["nut", "--frame", "a", "--frame", "b", "--pixel", 1, 2], "one --pixel for each"),
        (["nut", "--frame", "missing"], "not a folder"),
    ],
)
def test_bad_input_is_named_and_nothing_is_saved(clamp, tmp_path, words, cause):
    code, result = clamp("teach", *words, "--kind", "thing", "--things", tmp_path / "things.json")
    assert code == 2
    assert cause in result["message"]
    assert not (tmp_path / "things.json").exists()
