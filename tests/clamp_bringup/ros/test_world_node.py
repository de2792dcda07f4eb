"""The world node, edited and served by a node of someone else's."""

import json
import os
import signal
import subprocess
import sys
import time
import uuid

import pytest
from clamp_msgs.action import DoStep
from clamp_msgs.msg import ErrorCode, World
from clamp_msgs.srv import EditWorld, GetPlan
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionServer, CancelResponse
from std_srvs.srv import SetBool, Trigger

from clamp_core.ros.qos import LATCHED
from tests.clamp_bringup.ros.outside import Outsider
from tests.clamp_bringup.ros.running import Running
from tests.support import ROOT, eventually

EXAMPLE = ROOT / "examples" / "rounds"
FILES = {"domain": "rounds.pddl", "problem": "ward.pddl", "actions": "actions.yaml"}
PARAMETERS = {name: str(EXAMPLE / file) for name, file in FILES.items()}


class Robot(Outsider):
    """`meanwhile` has what happens during a step, once. If that returns a text, the step fails."""

    def __init__(self, namespace):
        super().__init__(namespace)
        self.done, self.canceled, self.meanwhile = [], [], {}
        options = {"cancel_callback": lambda _: CancelResponse.ACCEPT, "callback_group": self.group}
        self.servers = [
            ActionServer(self.node, DoStep, n, self._do, **options) for n in ("drive", "recharge")
        ]
        self.node.create_service(Trigger, "inspect", self._inspect)

    def edit(self, **fields):
        return self.call(EditWorld, "world/edit", **fields)

    def facts(self):
        return [fact for fact in self.edit().world.facts if "distance" not in fact and "socket" not in fact]

    def _do(self, goal):
        step = " ".join([goal.request.action, *goal.request.arguments])
        goal.publish_feedback(DoStep.Feedback(progress=0.5, status="half way"))
        failure = self.meanwhile.pop(step, lambda _: None)(goal)
        if goal.is_cancel_requested:
            self.canceled.append(step)
            goal.canceled()
        elif isinstance(failure, str):
            goal.abort()
            return DoStep.Result(message=failure)
        else:
            self.done.append(step)
            goal.succeed()
        return DoStep.Result()

    def _inspect(self, _, response):
        self.done.append("inspect")
        response.success = True
        return response


@pytest.fixture(scope="module")
def nodes():
    running = Running({"world": PARAMETERS})
    robot = Robot(running.namespace)
    running.client.wait_until_ready("world", 60)
    yield running.client, robot
    robot.close()
    running.close()


@pytest.fixture
def ward(nodes):
    client, robot = nodes
    robot.done, robot.canceled, robot.meanwhile = [], [], {}
    assert not robot.edit(problem=(EXAMPLE / "ward.pddl").read_text()).error_code
    return client, robot


def until_canceled(goal):
    eventually(lambda: goal.is_cancel_requested)


def test_objects_and_facts_are_added_removed_and_read(ward):
    _, robot = ward
    states = robot.heard(World, "world/state", LATCHED)
    world = robot.edit(
        add_objects=["Office attic - room"],
        add_facts=["(socket office)", "(= (charge rover) 7.5)", "(= (distance office dock) 3)"],
        remove_facts=["(socket dock)", "(distance dock hall)"],
        remove_objects=["hall"],
    ).world
    assert dict(zip(world.objects, world.types, strict=True))["office"] == "room"
    assert {"(socket office)", "(= (charge rover) 7.5)", "(= (distance office dock) 3)"} <= set(world.facts)
    assert not [
        fact for fact in world.facts if "hall" in fact or fact in ("(socket dock)", "(= (charge rover) 20)")
    ]
    eventually(lambda: states and states[-1] == world)
    assert robot.edit(problem=world.problem).world.facts == world.facts


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"add_facts": ["(sockit hall)"]}, "Did you mean 'socket'"),
        ({"add_facts": ["(at hall rover)"]}, "has type room"),
        ({"add_objects": ["attic room"]}, "give a type after a dash"),
        ({"add_objects": ["hall - robot"]}, "declared as both"),
        ({"remove_objects": ["lab"]}, "the goal names 'lab'"),
        ({"remove_objects": ["lba"]}, "Did you mean 'lab'"),
        ({"goal": "(inspected"}, "never closed"),
    ],
)
def test_a_faulty_edit_names_its_cause_and_changes_nothing(ward, fields, cause):
    _, robot = ward
    before = robot.edit().world
    answer = robot.edit(remove_facts=["(socket dock)"], **fields)
    assert (answer.error_code, cause in answer.error_msg) == (ErrorCode.INVALID_INPUT, True), answer.error_msg
    assert robot.edit().world == before


def test_a_plan_has_times_and_moves_nothing(ward):
    _, robot = ward
    first, second = robot.call(GetPlan, "world/plan", goal="(at rover lab)").plan.steps[:2]
    assert (first.action, first.duration, second.start, robot.done) == ("recharge", 10, 10.001, [])


def test_a_task_runs_on_the_robots_servers_with_their_feedback(ward):
    client, robot = ward
    feedback, midway = [], []
    robot.meanwhile["drive rover dock hall"] = lambda _: (midway.extend(robot.facts()), time.sleep(0.3))
    result = client.start_in_world(on_feedback=feedback.append).result(60)
    assert (result.error_msg, result.replans, len(robot.done)) == ("", 0, 6)
    assert midway == ["(= (charge rover) 100)"]
    assert robot.facts() == [
        "(= (charge rover) 65)",
        "(at rover store)",
        "(inspected lab)",
        "(inspected store)",
    ]
    told = [json.loads(each.step_feedback) for each in feedback if each.step_feedback]
    assert {"progress": 0.5, "status": "half way"} in told


def test_an_instruction_and_a_rule_are_kept(ward):
    client, robot = ward
    result = client.start_in_world("inspect the store", rules="(always (not (at rover hall)))").result(60)
    assert (result.error_msg, robot.done[1:]) == ("", ["drive rover dock store", "inspect"])


def test_an_edit_that_spoils_the_plan_brings_another(ward):
    client, robot = ward
    robot.meanwhile["recharge rover dock"] = lambda _: robot.edit(remove_facts=["(distance hall lab)"])
    result = client.start_in_world().result(60)
    assert (result.error_msg, result.replans, robot.done[1]) == ("", 1, "drive rover dock store")


def test_an_edit_that_breaks_what_a_step_needs_throughout_cancels_it(ward):
    client, robot = ward

    def carried_off(goal):
        robot.edit(remove_facts=["(at rover dock)"], add_facts=["(at rover lab)"])
        until_canceled(goal)

    robot.meanwhile["recharge rover dock"] = carried_off
    result = client.start_in_world().result(60)
    assert (result.error_msg, robot.canceled) == ("", ["recharge rover dock"])
    assert "(= (charge rover) 10)" in robot.facts()


def test_a_failed_step_is_tried_as_often_as_the_file_says(ward):
    client, robot = ward
    robot.meanwhile["recharge rover dock"] = lambda _: "The plug is bent."
    result = client.start_in_world().result(60)
    assert (result.error_code, robot.done, result.steps[0].failed) == (ErrorCode.EXECUTION_FAILED, [], True)
    assert "The plug is bent." in result.error_msg
    robot.meanwhile["drive rover dock hall"] = lambda _: "Someone is in the way."
    result = client.start_in_world().result(60)
    assert (result.error_msg, result.replans) == ("", 1)


@pytest.mark.parametrize("place", [None, "hall"])
def test_a_cancel_reaches_the_server_and_the_robot_is_in_one_place(ward, place):
    client, robot = ward
    begun = []

    def drive(goal):
        begun.append(robot.edit(add_facts=[f"(at rover {place})"] if place else []))
        until_canceled(goal)

    robot.meanwhile["drive rover dock hall"] = drive
    task = client.start_in_world()
    eventually(lambda: begun)
    task.cancel()
    assert (task.result(60).error_code, robot.canceled) == (ErrorCode.CANCELED, ["drive rover dock hall"])
    assert robot.facts() == ["(= (charge rover) 100)", f"(at rover {place or 'dock'})"]
    assert not client.start_in_world().result(60).error_code


OWN_TYPES = """
actions:
  drive:
    action: follow
    type: control_msgs/action/FollowJointTrajectory
    request:
      trajectory:
        joint_names: ["?r", "?to"]
        points: [{positions: "?to.place", time_from_start: {sec: 3}}]
  inspect: {service: lamp, type: std_srvs/srv/SetBool, request: {data: true}}
data:
  hall: {place: [1, 2.5]}
"""


def test_an_action_is_bound_to_types_of_the_users_own(start, tmp_path):
    (tmp_path / "actions.yaml").write_text(OWN_TYPES)
    running = start({"world": PARAMETERS | {"actions": str(tmp_path / "actions.yaml")}})
    outsider, got = Outsider(running.namespace), []

    def follow(goal):
        trajectory = goal.request.trajectory
        got.append((trajectory.joint_names, list(trajectory.points[0].positions)))
        goal.succeed()
        return FollowJointTrajectory.Result()

    server = ActionServer(outsider.node, FollowJointTrajectory, "follow", follow)
    outsider.node.create_service(SetBool, "lamp", lambda asked, _: SetBool.Response(success=asked.data))
    running.client.wait_until_ready("world", 60)

    def run(goal):
        return running.client.start_in_world(goal=goal).result(60)

    assert "no server is named for them: recharge" in run("(at rover store)").error_msg
    assert ("needs the place of 'dock'" in run("(and (inspected hall) (at rover dock))").error_msg, got) == (
        True,
        [],
    )
    assert (run("(inspected hall)").error_msg, got) == ("", [(["rover", "hall"], [1.0, 2.5])])
    server.destroy()
    outsider.close()


def test_the_example_runs_under_the_command_that_keeps_nodes_up():
    namespace = f"test_{uuid.uuid4().hex[:8]}"
    files = [f"--{name}={path}" for name, path in PARAMETERS.items()]
    command = [sys.executable, "-m", "clamp_bringup.ros.up", "--namespace", namespace, *files]
    robot_command = [sys.executable, EXAMPLE / "robot.py", "--ros-args", "-r", f"__ns:=/{namespace}"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as up,
        subprocess.Popen(robot_command) as robot,
    ):
        try:
            assert up.stdout.readline().startswith("Ready: world")
            controller = [sys.executable, EXAMPLE / "controller.py", namespace]
            printed = subprocess.run(controller, capture_output=True, text=True, timeout=120).stdout
        finally:
            os.kill(up.pid, signal.SIGINT)
            robot.kill()
    assert ("Done in 10 steps." in printed, "(inspected office)" in printed, up.returncode) == (True, True, 0)
