"""The four nodes together. The fast detector keeps these quick; test_bags.py runs the real models."""

import os
import random
import re
import signal
import subprocess
import sys
import time
from itertools import takewhile
from pathlib import Path

import numpy as np
import pytest
import yaml
from clamp_msgs.msg import ErrorCode, Plan, Step
from control_msgs.action import FollowJointTrajectory
from sensor_msgs.msg import Image, JointState
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from clamp_bringup.ros.simulated_cell import simulated_cell
from clamp_core.cell.settings import Limits
from clamp_core.ros.clients import ServiceCaller
from clamp_core.ros.qos import LATCHED
from tests.clamp_bringup.ros.running import FAST, Running
from tests.support import ROOT, eventually

TASK = "put the apple in the bowl"


@pytest.fixture(scope="module")
def cell():
    running = Running(FAST)
    running.client.wait_until_ready(timeout=90)
    yield running
    running.close()


def truth(running):
    return ServiceCaller(running.client.node, Trigger, "sim/score").call(Trigger.Request(), 30).message


def position(state):
    return list(state.position[:-1])


def await_motion(states, task):
    first = eventually(lambda: states)[-1]
    eventually(lambda: task.done or position(states[-1]) != pytest.approx(position(first), abs=0.02))
    assert not task.done, task.answer.error_msg


def assert_at_rest(states):
    """Over twenty reports, after ten in which the servos settle."""
    count = len(states)
    eventually(lambda: len(states) >= count + 30)
    assert position(states[count + 10]) == pytest.approx(position(states[-1]), abs=0.003)


def test_a_look_is_published_for_rviz_and_the_example_node_plans(cell):
    joints = cell.latest(JointState, "joint_states")
    command = [
        sys.executable,
        ROOT / "examples" / "ask_planner.py",
        "--ros-args",
        "-r",
        f"__ns:=/{cell.namespace}",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=90, check=True)
    assert "Plan: pick red_apple, put-in red_apple yellow_bowl" in done.stderr
    markers, overlays = (
        cell.latest(MarkerArray, "perception/markers", LATCHED),
        cell.latest(Image, "perception/overlay", LATCHED),
    )
    assert "red_apple" in {marker.text for marker in eventually(lambda: markers)[0].markers}
    assert eventually(lambda: overlays)[0].width == 1280
    assert eventually(lambda: joints)[0].name[6:] == ["joint7", "drive_joint"]


def test_two_stacks_run_their_own_tasks_end_to_end(cell, start):
    other = start(FAST | {"sim": {**FAST["sim"], "seed": 1}})
    other.client.wait_until_ready(timeout=90)
    feedback = []
    tasks = (
        cell.client.start_task(TASK, on_feedback=feedback.append),
        other.client.start_task("put the banana on the plate"),
    )
    eventually(lambda: feedback)
    assert cell.client.run_task(TASK).error_code == ErrorCode.BUSY
    assert [(result := task.result(180)).error_msg or result.goal for task in tasks] == [
        ["(in red_apple yellow_bowl)"],
        ["(on yellow_banana white_plate)"],
    ]
    assert [(f.step_number, f.step.action) for f in feedback if f.stage == "acting"] == [
        (1, "pick"),
        (2, "put-in"),
    ]
    assert "apple in bowl" in truth(cell)
    assert {"apple on table", "banana on plate"} <= set(truth(other).split(", "))

    # Fast DDS locks a file beside each process's own segment.
    held = [
        link.resolve()
        for node in other.stack.processes.values()
        for link in Path(f"/proc/{node.pid}/fd").iterdir()
    ]
    locks = [path for path in held if re.fullmatch(r"/dev/shm/fast\w+_[0-9a-f]{16}_el", str(path))]
    other.stack.close()
    assert len(locks) >= len(FAST)
    assert [path for path in locks if path.exists()] == []


def test_a_given_plan_is_validated_and_then_run(cell):
    pick, put = (
        Step(action="pick", arguments=["blue_block"]),
        Step(action="put-on", arguments=["blue_block", "white_plate"]),
    )
    # What a caller says that a step's skill is counts for nothing.
    put.skill, put.skill_arguments = "place_in", ["blue_block", "yellow_bowl"]
    refused = cell.client.execute_plan(Plan(steps=[put, pick]))
    assert (refused.error_code, refused.steps) == (ErrorCode.INVALID_PLAN, [])
    assert cell.client.run_task("put the kiwi in the bowl").error_code == ErrorCode.REFUSED
    assert cell.client.execute_plan(Plan(steps=[pick, put])).error_msg == ""
    assert "blue_block on plate" in truth(cell)


def test_cancel_at_fifty_random_moments_leaves_every_node_ready(cell):
    rng, cut_short = random.Random(0), set()
    places = ["put the purple block on the plate", "put the purple block on the table"]
    for _ in range(50):
        feedback = []
        task = cell.client.start_task(places[0], on_feedback=feedback.append)
        if rng.random() < 0.3:
            eventually(
                lambda task=task, feedback=feedback: task.done or any(f.stage == "acting" for f in feedback)
            )
        time.sleep(rng.random() ** 2)
        task.cancel()
        result = task.result(30)
        assert result.error_code in (ErrorCode.CANCELED, ErrorCode.NONE), result.error_msg
        if result.error_code:
            cut_short.add(feedback[-1].stage if feedback else "starting")
        else:
            places.reverse()
    assert {"looking", "acting"} <= cut_short
    assert cell.client.run_task("put the purple block in the bowl").error_msg == ""
    assert "purple_block in bowl" in truth(cell)


def test_stop_and_lost_peers_halt_the_arm_and_say_why(start):
    running = start(FAST | {"sim": {"speed": 0.15, "camera_period": 2.0}, "executor": {"peer_timeout": 3.0}})
    states = running.latest(JointState, "joint_states")
    for victim in ("", "planner", "perception"):
        running.client.wait_until_ready(timeout=90)
        task = running.client.start_task(TASK)
        await_motion(states, task)
        if victim:
            running.stack.processes[victim].kill()
        else:
            assert running.client.stop().success
        result = task.result(20)
        assert result.error_code == (ErrorCode.PEER_LOST if victim else ErrorCode.CANCELED)
        assert (victim or "executor/stop") in result.error_msg
        assert_at_rest(states)
        if victim == "planner":
            running.stack.start(victim, FAST[victim])


def test_an_arm_that_is_not_declared_simulated_waits_for_approval_moves_slowly_and_latches(start):
    cell = simulated_cell("apple-bowl", "", 0, "panda", "")
    running = start({name: FAST[name] | cell.parameters.get(name, {}) for name in FAST if name != "executor"})
    running.stack.start("executor", {"robot": "panda", "simulated": False})
    client, robot, speeds = running.client, cell.task.robot, []
    client.wait_until_ready(timeout=90)

    def note_speed(message):
        desired = message.feedback.desired
        now, soon = np.array(desired.positions) + np.outer((0, 0.01), desired.velocities)
        speeds.append(np.linalg.norm((robot.tool_pose(soon) - robot.tool_pose(now))[:3, 3]) / 0.01)

    topic = f"{robot.controllers.arm_action.lstrip('/')}/_action/feedback"
    client.node.create_subscription(FollowJointTrajectory.Impl.FeedbackMessage, topic, note_speed, 10)
    task = client.start_task(TASK)
    plan_id = eventually(lambda: client.pending().id)
    assert speeds == []
    client.approve(plan_id)
    eventually(lambda: len(speeds) > 30)
    assert client.stop().success
    assert task.result(30).error_code == ErrorCode.CANCELED
    assert 0.02 < max(speeds) < 1.05 * Limits().speed

    refused = client.run_task(TASK)
    assert refused.error_code == ErrorCode.ARM_FAULT and "executor/reset" in refused.error_msg
    assert "ready" in client.reset().message
    task = client.start_task(TASK)
    client.approve(eventually(lambda: client.pending().id))
    assert task.result(180).error_msg == ""
    assert "apple in bowl" in truth(running)


def test_a_camera_on_the_wrist_reaches_perception_through_tf(start, tmp_path):
    scene = tmp_path / "wrist.yaml"
    scene.write_text(
        "camera: {on: wrist}\n"
        "things: {apple: {kind: apple, at: [0.5, -0.08]}, bowl: {kind: bowl, at: [0.45, 0.1]}}\n"
    )
    parameters = simulated_cell("", str(scene), 0, "", "").parameters
    running = start({name: FAST[name] | parameters.get(name, {}) for name in FAST})
    running.client.wait_until_ready(timeout=90)
    assert running.client.run_task(TASK).error_msg == ""
    assert "apple in bowl" in truth(running)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_ending_the_demo_leaves_no_process_behind(number):
    command = [sys.executable, "-m", "clamp_bringup.ros.demo", "--fast"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as demo:
        before = "".join(takewhile(lambda line: not line.startswith("Feedback"), demo.stderr))
        assert demo.poll() is None and "Traceback" not in before, before
        nodes = Path(f"/proc/{demo.pid}/task/{demo.pid}/children").read_text().split()
        os.killpg(demo.pid, number)
        # The nodes share the pipe, so it ends only when every one has.
        _, rest = demo.communicate(timeout=60)
    assert len(nodes) == 4, before
    assert not re.search("Traceback|Error", rest)
    assert demo.returncode == (130 if number == signal.SIGINT else -number)


def test_the_plan_service_has_a_plan_rehearsed(start):
    running = start(FAST)
    client = running.client
    client.wait_until_ready(timeout=90)
    scene = client.perceive().scene
    rehearsed = client.plan(TASK, rehearse=True)
    assert (rehearsed.error_msg, [step.action for step in rehearsed.plan.steps]) == ("", ["pick", "put-in"])

    block = next(entity.name for entity in scene.entities if entity.label == "block")
    hopeless = f"(on {block} red_apple)"
    assert client.plan(goal=hopeless).error_code == ErrorCode.NONE
    refused = client.plan(goal=hopeless, rehearse=True)
    assert (refused.error_code, list(refused.plan.steps)) == (ErrorCode.REFUSED, [])
    assert "not flat" in refused.error_msg


def test_holes_and_zones_reach_the_planner_and_the_executor(start, tmp_path):
    scene = yaml.safe_load((ROOT / "examples" / "weighing" / "scene.yaml").read_text())
    (tmp_path / "scene.yaml").write_text(yaml.safe_dump(scene))
    (tmp_path / "cell.yaml").write_text(yaml.safe_dump({"zones": scene["zones"], "limits": {"speed": 0.5}}))
    config = {"config": str(tmp_path / "cell.yaml")}
    own = {"sim": {"scene": str(tmp_path / "scene.yaml")}, "perception": config, "executor": config}
    running = start(FAST | {node: FAST.get(node, {}) | more for node, more in own.items()})
    running.client.wait_until_ready(timeout=90)
    result = running.client.run_task("put the left vial in the rack and the right vial in the pan")
    assert (result.error_msg, "vial_2 in rack" in truth(running)) == ("", True)
