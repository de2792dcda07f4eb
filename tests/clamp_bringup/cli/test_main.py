import os
import subprocess
import sys
import zipfile

import pytest
from PIL import Image

from clamp_bringup.cli.main import main
from tests.support import ROOT, outside_data

PROBLEM = str(ROOT / "benchmarks" / "instructions" / "workshop.pddl")
PLAN = ["plan", "--problem", PROBLEM, "--model", "none", "--reader", "none"]


@pytest.mark.parametrize(
    ("words", "code", "status"),
    [
        ([*PLAN, "put the hammer in the crate"], 0, "ok"),
        ([*PLAN, "put the saw in the crate"], 1, "refused"),
        ([*PLAN, "--goal", "(open crate)"], 1, "no_plan"),
        ([*PLAN, "--goal", "(opn crate)"], 2, "invalid"),
        ([*PLAN, "--goal", "(open crate)", "--horizon", "-1"], 2, "invalid"),
        ([*PLAN, "--goal", "(open crate)", "--temperature", "nan"], 2, "invalid"),
        (PLAN, 2, "invalid"),
        (["plan", "--problem", "missing.pddl"], 2, "invalid"),
        (["plan", "put it down"], 2, "invalid"),
        (["perceive", "missing"], 2, "invalid"),
        (["demo", "--task", "juggle"], 2, "invalid"),
        (["dance"], 2, "invalid"),
    ],
)
def test_every_outcome_is_one_json_object_with_its_exit_code(clamp, words, code, status):
    exit_code, output = clamp(*words)
    assert (exit_code, output["status"]) == (code, status)
    assert output["message"]


def test_a_printed_plan_validates_and_a_cut_one_does_not(clamp, capsys, tmp_path):
    goal = ["--goal", "(in hammer toolbox)"]
    main([*PLAN, *goal])
    text = capsys.readouterr().out
    for plan, code in ((text, 0), (text.replace("(open-container toolbox)", ""), 1)):
        (tmp_path / "plan").write_bytes(plan.replace("\n", "\r\n").encode("utf-8-sig"))
        assert clamp("validate", "--problem", PROBLEM, *goal, tmp_path / "plan")[0] == code


def test_a_formal_goal_with_no_model_loads_no_heavy_library():
    script = f"""import sys; from clamp_bringup.cli.main import main
assert main(["plan", "--problem", {PROBLEM!r}, "--goal", "(holding tape)", "--model", "none"]) == 0
assert not {{"torch", "transformers", "mujoco", "numpy"}} & set(sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_missing_renderer_gets_the_install_line(tmp_path):
    environment = os.environ | {"MUJOCO_GL": "egl", "__EGL_VENDOR_LIBRARY_DIRS": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-m", "clamp_sim.check"],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 2
    assert "apt-get install" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_fast_demo_says_that_it_is_fast(clamp, tmp_path):
    code, output = clamp("demo", "--fast", "--seed", 11, "--out", tmp_path)
    assert (code, output["goal_met_in_simulator"]) == (0, True)
    assert "truth" in output["detector"]
    with Image.open(output["video"]) as video:
        assert video.n_frames > 20


def test_the_wheel_holds_every_data_file(tmp_path):
    command = [sys.executable, "-m", "build", "--outdir", tmp_path, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = set(wheel.namelist())
    assert {
        "clamp_sim/cell.xml",
        "clamp_planner/domains/tabletop.pddl",
        "clamp_planner/domains/tabletop.yaml",
    } <= names


@pytest.mark.models
def test_the_demo_through_every_real_model(clamp, tmp_path):
    """Two things to move, so the model has a choice; and a category, so the reader is asked."""
    code, output = clamp("demo", "put all the fruit in the bowl", "--out", tmp_path)
    assert (code, output["goal_met_in_simulator"], len(output["goal"])) == (0, True, 2), output


@pytest.mark.models
def test_planning_from_a_real_frame(clamp):
    code, output = clamp(
        "plan", "put the apple in the mug", "--frame", outside_data("frames") / "apple-and-mug"
    )
    assert code == 0, output
    assert [step.split()[0] for step in output["plan"]] == ["(pick", "(put-in"]
