"""The rules of the LIBERO runs, and their tables. LIBERO itself is not installed for the tests."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.libero import adapter, episode, tables
from benchmarks.libero.__main__ import episodes_of
from clamp_core.cell.settings import read_cell_config
from clamp_core.errors import ArmFaultError, InputError
from tests.support import ROOT

FOLDER = Path(adapter.__file__).parent
CONFIG = read_cell_config(episode.CELL)


def robot_service():
    tree = ast.parse((FOLDER / "simulator.py").read_text())
    [service] = [node for node in tree.body if getattr(node, "name", "") == "Robot"]
    return service


def test_the_robots_connection_offers_only_an_arm_and_a_camera():
    service = robot_service()
    methods = {node.name for node in service.body if isinstance(node, ast.FunctionDef)}
    assert methods == {"__init__", "state", "step", "picture"}
    sent = {key.value for node in ast.walk(service) if isinstance(node, ast.Dict) for key in node.keys}
    assert sent == {"joints", "velocities", "gap", "color", "depth", "lens", "pose"}
    assert not re.search(
        r"segmentation|objects_dict|obj_body|parsed_problem|check_success", ast.unparse(service)
    )


def test_the_stack_gets_the_instruction_and_the_robots_connection_alone(monkeypatch, tmp_path):
    asked, given = [], []

    def referee(method, *arguments):
        asked.append((method, len(given)))
        return "put it down" if method == "begin" else {}

    def attempt(*arguments):
        given.extend(arguments)
        return episode.TaskResult(), []

    monkeypatch.setattr(episode, "attempt", attempt)
    simulator = SimpleNamespace(referee=referee, robot="the robot")
    episode.play(episode.Episode("libero_goal", 3, 0), simulator, "the planner", tmp_path)
    assert given == ["put it down", "the robot", "the planner", tmp_path]
    assert asked == [("begin", 0), ("verdict", 4)]
    assert "referee" not in inspect.getsource(adapter)


def test_nothing_is_taught():
    assert not (CONFIG.work_box.fixtures or CONFIG.work_box.racks or CONFIG.work_box.zones)
    assert episode.MODELS.things == "none"


def test_the_product_does_not_know_the_benchmark():
    words = re.compile(r"\blibero|robosuite|akita|alphabet soup", re.IGNORECASE)
    files = [path for path in (ROOT / "src").rglob("*") if path.suffix in (".py", ".yaml", ".pddl")]
    assert len(files) > 100
    assert [path for path in files if words.search(path.read_text())] == []


def test_the_arm_stops_after_the_last_step():
    robot = CONFIG.robot_model()
    actions = []

    def call(method, *arguments):
        actions.extend(arguments)
        return {"joints": robot.home, "velocities": [0] * 7, "gap": 0.08}

    arm = adapter.LiberoArm(call, robot)
    with pytest.raises(ArmFaultError, match="4000 steps"):
        for _ in range(adapter.MAX_STEPS):
            arm.grip(0)
            arm.grip(0.08)
    assert len(actions) == 4000
    assert np.abs(actions).max() <= 1


def record(**changes):
    plain = {
        "suite": "libero_spatial_swap",
        "status": "ok",
        "planner_status": "ok",
        "message": "",
        "questions": [],
        "success_step": 100,
        "wrongly_moved": [],
        "wrongly_lifted": [],
        "has_lifted": True,
        "seconds": 20,
    }
    return plain | changes


def test_the_rows_count_questions_steps_and_false_claims():
    records = [
        record(),
        record(questions=["Which?"], wrongly_moved=["plate"]),
        record(success_step=221),
        record(success_step=None),
    ]
    [_, row] = tables.success_rows({"suite": records})
    assert row == ["suite", "4", "75% (30 to 95)", "50%", "50%", "20"]
    assert list(tables.error_rows({"suite": records}))[1] == ["suite", "1", "1", "1", "0"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"wrongly_lifted": ["plate"]}, "naming"),
        ({"planner_status": "refused", "message": "Nothing matches 'the rack'."}, "naming"),
        ({"planner_status": "refused", "message": "I cannot tell what 'it' refers to."}, "language"),
        ({"has_lifted": False, "message": "there is no room for the fingers around it"}, "grasp"),
        ({"has_lifted": False, "message": "it is out of the arm's reach"}, "motion"),
        ({"has_lifted": False, "message": "there is no room for it in the drawer"}, "geometry"),
        ({}, "placing"),
    ],
)
def test_a_failure_has_one_cause(changes, cause):
    assert tables.cause_of(record(success_step=None, **changes)) == cause


@pytest.mark.parametrize(
    ("suite", "states", "tasks", "words"),
    [
        ("libero_gaol", range(1), None, "It has: libero_goal"),
        ("libero_goal", range(49, 51), None, "Lower END"),
        ("libero_goal", range(1), [2], "0 to 1"),
    ],
)
def test_what_the_benchmark_lacks_is_named(suite, states, tasks, words):
    simulator = SimpleNamespace(
        referee=lambda method, *_: ["libero_goal"] if method == "suites" else [50, 50]
    )
    with pytest.raises(InputError, match=words):
        list(episodes_of(simulator, [suite], states, tasks))


def test_a_python_without_libero_is_named(tmp_path):
    options = ["--suites", "libero_goal", "--states", "0", "1", "--out", tmp_path, "--python", sys.executable]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.libero", *options], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "No module named 'libero'" in done.stderr
    assert "Traceback" not in done.stderr
