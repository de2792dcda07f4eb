"""TF, vision_msgs, MoveIt, RViz, /clock and py_trees, as a node of someone else's sees them.

MoveIt itself is not here. Its two services are served as its documentation describes them.
"""

import subprocess
import sys

import numpy as np
import pytest
from clamp_msgs.msg import ErrorCode
from geometry_msgs.msg import Point, Pose
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from shape_msgs.msg import SolidPrimitive
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker

from clamp_core.ros.geometry import header, transform_message, values_of
from clamp_core.ros.qos import LATCHED, STATIC_TF
from clamp_core.transforms import NANOSECONDS, matrix, stamp_of
from tests.clamp_bringup.ros.outside import Outsider
from tests.clamp_bringup.ros.running import FAST, Running
from tests.support import ROOT, eventually

moveit = pytest.importorskip("moveit_msgs.msg")
services = pytest.importorskip("moveit_msgs.srv")
vision = pytest.importorskip("vision_msgs.msg")

TASK = "put the apple in the bowl"


class MoveGroup(Outsider):
    def __init__(self, namespace):
        super().__init__(namespace, parameter_overrides=[Parameter("use_sim_time", value=True)])
        self.objects = {}
        self.node.create_service(services.ApplyPlanningScene, "apply_planning_scene", self._apply)
        self.node.create_service(services.GetPlanningScene, "get_planning_scene", self._get)
        self._tf = self.node.create_publisher(TFMessage, "tf_static", STATIC_TF)
        base = transform_message("world", "link_base", matrix((1, 0, 0.7), (0, 0, 0, 1)), 0)
        self._tf.publish(TFMessage(transforms=[base]))

    def add_box(self, name, middle, size, frame="world"):
        x, y, z = np.add(middle, (1, 0, 0.7)).tolist()
        box = moveit.CollisionObject(
            header=header(frame, 0), id=name, pose=Pose(position=Point(x=x, y=y, z=z))
        )
        box.primitives = [SolidPrimitive(type=SolidPrimitive.BOX, dimensions=list(size))]
        box.primitive_poses = [Pose()]
        self.objects[name] = box

    def _apply(self, request, response):
        if not (request.scene.is_diff and request.scene.robot_state.is_diff):
            self.objects.clear()
        for thing in request.scene.world.collision_objects:
            if thing.operation == thing.ADD:
                self.objects[thing.id] = thing
            elif self.objects.pop(thing.id, None) is None:
                return response
        response.success = True
        return response

    def _get(self, request, response):
        if request.components.components & request.components.WORLD_OBJECT_GEOMETRY:
            response.scene.world.collision_objects = list(self.objects.values())
        return response


@pytest.fixture(scope="module")
def cell():
    """It runs on the simulator's clock, and each plan waits for approval."""
    nodes = {name: {**own, "use_sim_time": True} for name, own in FAST.items()}
    nodes["perception"] |= {"moveit": True}
    nodes["executor"] |= {"moveit": True, "simulated": False}
    running = Running(nodes)
    outsider = MoveGroup(running.namespace)
    outsider.add_box("bench", (0.3, 0, -0.35), (2.0, 2.0, 0.7))
    running.client.wait_until_ready(timeout=90)
    yield running.client, outsider
    outsider.close()
    running.close()


def apple_in(scene):
    return next(entity for entity in scene.entities if entity.label == "apple")


def test_the_simulators_clock_stamps_everything(cell):
    client, outsider = cell
    joints = outsider.heard(JointState, "joint_states")
    scene = client.perceive().scene
    now = outsider.node.get_clock().now().nanoseconds
    assert 0 < now < 3600 * NANOSECONDS
    for message in (scene, eventually(lambda: joints)[-1]):
        assert abs(stamp_of(message.header) - now) < 10 * NANOSECONDS
    assert client.plan(goal=f"(holding {apple_in(scene).name})").error_code == ErrorCode.NONE


def test_each_entity_is_a_frame_and_a_detection(cell):
    client, outsider = cell
    scene = client.perceive().scene
    apple = apple_in(scene)
    heard = outsider.heard(TFMessage, "tf")
    frames = eventually(
        lambda: [t for m in list(heard) for t in m.transforms if t.child_frame_id == apple.name]
    )
    assert frames[-1].header.frame_id == "link_base"
    assert values_of(frames[-1].transform.translation) == values_of(apple.pose.position)
    arrays = outsider.heard(vision.Detection3DArray, "perception/detections", LATCHED)
    detections = {each.id: each for each in eventually(lambda: arrays)[-1].detections}
    assert detections.keys() == {entity.name for entity in scene.entities}
    seen = detections[apple.name]
    assert (seen.bbox.center, seen.bbox.size) == (apple.pose, apple.extent)
    assert seen.results[0].hypothesis.class_id == "apple"


def test_moveit_gets_the_entities_with_hollow_containers_and_keeps_its_own(cell):
    client, outsider = cell
    outsider.add_box("clamp/from_an_earlier_run", (0.4, 0, 0.1), (0.1, 0.1, 0.1))
    scene = client.perceive().scene
    assert outsider.objects.keys() == {"bench", *(f"clamp/{entity.name}" for entity in scene.entities)}
    bowl = next(entity for entity in scene.entities if entity.label == "bowl")
    written = outsider.objects[f"clamp/{bowl.name}"]
    floor, *walls = (values_of(pose.position) for pose in written.primitive_poses)
    assert floor[2] < 0
    assert min(np.hypot(x, y) for x, y, _ in walls) > 0.8 * bowl.opening_radius


def approved(client, task, meanwhile=lambda pending: None):
    """Approves each plan until the task ends."""
    answered = {""}
    while not task.done:
        pending = eventually(
            lambda: task.done or (client.pending().id not in answered and client.pending()), 120
        )
        if not task.done:
            answered.add(pending.id)
            meanwhile(pending)
            client.approve(pending.id)
    return task.result(1)


def test_the_arm_keeps_out_of_moveits_obstacles_and_shows_its_path(cell):
    client, outsider = cell
    apple = values_of(apple_in(client.perceive().scene).pose.position)
    outsider.add_box("cage", apple, (0.15, 0.15, 0.3), frame="nowhere")
    assert "Cannot tell where MoveIt's 'cage' is" in approved(client, client.start_task(TASK)).error_msg
    outsider.add_box("cage", apple, (0.15, 0.15, 0.3))
    refused = approved(client, client.start_task(TASK))
    assert ("MoveIt's 'cage'" in refused.error_msg, refused.steps) == (True, []), refused.error_msg

    del outsider.objects["cage"]
    lines, shown = outsider.heard(Marker, "executor/pending_path", LATCHED), []

    def look_in_rviz(pending):
        if len(pending.plan.steps) == 2:
            shown.append(eventually(lambda: lines and lines[-1].points))

    assert approved(client, client.start_task(TASK), look_in_rviz).error_msg == ""
    path = np.array(list(map(values_of, shown[0])))
    assert np.linalg.norm(path - apple, axis=1).min() < 0.03
    eventually(lambda: lines[-1].action == Marker.DELETE)


def test_the_behaviour_tree_falls_back_on_its_second_task(start):
    pytest.importorskip("py_trees")
    running = start(FAST)
    command = [sys.executable, ROOT / "examples" / "behavior_tree.py", running.namespace]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert (done.returncode, "pear" in done.stdout) == (0, True), done.stdout + done.stderr
