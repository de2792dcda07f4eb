"""The perception node with an arm in view, and the messages that carry solids and depth."""

from dataclasses import replace

import numpy as np
import pytest
from clamp_msgs.action import Perceive
from clamp_msgs.msg import DepthView, ErrorCode, Masks, Solid
from rclpy.qos import qos_profile_sensor_data
from tf2_msgs.msg import TFMessage

from clamp_core import depth_view
from clamp_core.errors import InputError
from clamp_core.ros.camera import FramePublisher
from clamp_core.ros.clients import ActionCaller
from clamp_core.ros.conversions import scene_from, solid_from, solid_message, view_from, view_message
from clamp_core.ros.geometry import header, image_message, transform_message
from clamp_core.ros.qos import LATCHED
from tests.perception_bridge.clouds import CAMERA, Box, view
from tests.support import eventually

ARM = Box(0.4, 0.0, (0.3, 0.08, 0.06), bottom=0.2)
FRAME, _, (CUBE_MASK, _) = view(Box(0.5, 0.2, (0.05, 0.05, 0.05)), ARM)
VIEW = depth_view.DepthView.coarse(np.where(CUBE_MASK, np.nan, FRAME.depth), FRAME.intrinsics, CAMERA, 120)


class Driver:
    """Publishes one frame again and again, and its masks unless they are withheld."""

    def __init__(self, node):
        self.withholds_masks = False
        self._node = node
        self._frames = FramePublisher(node)
        self._masks = node.create_publisher(Masks, "sim/masks", 5)
        mount = transform_message("link_base", FRAME.optical_frame, CAMERA, 0)
        node.create_publisher(TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=[mount]))
        node.create_timer(0.1, self._publish)

    def _publish(self):
        stamp = self._node.get_clock().now().nanoseconds
        self._frames.publish(replace(FRAME, camera_pose=None, stamp=stamp))
        if not self.withholds_masks:
            stamped = header(FRAME.optical_frame, stamp)
            indices = image_message(CUBE_MASK.astype(np.uint8), "mono8", stamped)
            self._masks.publish(Masks(header=stamped, indices=indices, labels=["cube"]))


def test_the_node_leaves_the_robot_out_and_publishes_depth_while_it_looks(start):
    running = start({"perception": {"detector": "fast", "camera_timeout": 30.0}})
    driver = Driver(running.client.node)
    perceive = ActionCaller(running.client.node, Perceive, "perception/perceive")
    running.client.wait_until_ready("perception", 60)
    eventually(lambda: perceive.is_ready)

    assert perceive.call(Perceive.Goal(), 60).scene.obstacles.width > 100
    result = perceive.call(Perceive.Goal(robot=[solid_message(ARM.solid())]), 60)
    scene = scene_from(result.scene, result.image, result.view)
    assert ([entity.name for entity in scene.entities], len(scene.obstacles)) == (["gray_cube"], 0)
    np.testing.assert_allclose(scene.view.depth, FRAME.depth, atol=0.001)

    for robot in ([Solid()], [solid_message(ARM.solid())] * 257):
        assert perceive.call(Perceive.Goal(robot=robot), 60).error_code == ErrorCode.INVALID_INPUT

    views = running.latest(DepthView, "perception/depth", qos_profile_sensor_data)
    eventually(lambda: views)
    assert (views[0].header.frame_id, views[0].depth.width) == ("link_base", 120)
    np.testing.assert_allclose(view_from(views[0]).camera_pose, CAMERA, atol=1e-9)

    driver.withholds_masks = True
    look = perceive.send_now(Perceive.Goal())
    views.clear()
    eventually(lambda: len(views) > 5)
    assert not look.done


def test_the_cameras_pose_reaches_a_subscriber_that_missed_its_first_sending(start):
    running = start({})
    frames = FramePublisher(running.client.node)
    frame = replace(FRAME, camera_pose=CAMERA)
    frames.publish(frame)

    # A volatile subscription gets nothing that was sent before it.
    mounts = running.latest(TFMessage, "/tf_static")
    eventually(lambda: running.client.node.count_subscribers("/tf_static"))
    for _ in range(5):
        frames.publish(frame)
    eventually(lambda: mounts)
    assert mounts[0].transforms[0].child_frame_id == FRAME.optical_frame


def test_a_solid_and_a_view_survive_their_messages():
    solid = solid_from(solid_message(ARM.solid()))
    points = FRAME.points().reshape(-1, 3)
    np.testing.assert_allclose(solid.distances(points), ARM.solid().distances(points), atol=1e-9)
    received = view_from(view_message(VIEW, header("link_base", 5)))
    np.testing.assert_allclose(received.points(), VIEW.points(), atol=1e-6)
    assert view_from(DepthView()) is None


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [("offsets", [1.0], "an offset for each"), ("radius", 0.0, "radius"), ("radius", np.nan, "finite")],
)
def test_a_malformed_solid_is_refused(field, value, cause):
    message = solid_message(ARM.solid())
    setattr(message, field, value)
    with pytest.raises(InputError, match=cause):
        solid_from(message)


def test_a_malformed_view_is_refused():
    message = view_message(VIEW, header("link_base", 5))
    message.fx = 0.0
    with pytest.raises(InputError, match="fx"):
        view_from(message)
    message.depth.encoding = "16UC1"
    with pytest.raises(InputError, match="32FC1"):
        view_from(message)
