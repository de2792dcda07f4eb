"""Camera input, against a stand-in driver that can misbehave."""

import numpy as np
import pytest
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage

from clamp_bringup.client import Client
from clamp_core.errors import CameraError
from clamp_core.ros.geometry import header, image_message, transform_message
from clamp_core.ros.qos import LATCHED
from clamp_core.transforms import matrix
from perception_bridge.camera_pose.calibration import Calibration
from perception_bridge.ros.camera import TopicSettings, TopicSource
from perception_bridge.sources.mounting import Mounting
from tests.perception_bridge.messages import encoded

POSE = matrix((1, 2, 3), (0, 0, 1, 0))
RED = np.full((6, 8, 3), (200, 0, 0), np.uint8)


@pytest.fixture
def read(request):
    client = Client(f"camera_{abs(hash(request.node.name))}")
    node = client.node
    node.wall_clock = node.get_clock()

    def read_frame(
        qos=5, compressed=False, lag=0.0, age=0.0, width=8, silent=(), tf=True, timeout=10.0, **settings
    ):
        optical = f"optical{abs(hash(request.node.name))}"
        color_topic = "color/image_raw" + "/compressed" * compressed
        topics = {
            "color": (CompressedImage if compressed else Image, color_topic),
            "depth": (Image, "depth/image_raw"),
        }
        topics["info"] = CameraInfo, "color/camera_info"
        publishers = {name: node.create_publisher(*topic, qos) for name, topic in topics.items()}
        if tf:
            mount = TFMessage(transforms=[transform_message("link_base", optical, POSE, 0)])
            if settings.get("second_parent"):
                link, nominal = f"{optical}_link", matrix((1, 2, 3.025), (0, 0, 1, 0))
                mount.transforms.append(transform_message("link_base", link, nominal, 0))
                mount.transforms.append(transform_message(link, optical, np.eye(4), 0))
            node.create_publisher(TFMessage, "/tf_static", LATCHED).publish(mount)

        def publish():
            now = node.get_clock().now().nanoseconds - int(age * 1e9)
            stamped = header(optical, now)
            packed = CompressedImage(header=stamped, format="rgb8; png compressed bgr8", data=encoded(RED))
            messages = {
                "color": packed if compressed else image_message(RED, "rgb8", stamped),
                "depth": image_message(
                    np.full((6, width), 0.5, np.float32), "32FC1", header(optical, now + int(lag * 1e9))
                ),
                "info": CameraInfo(
                    header=stamped, width=8, height=6, k=[9.0, 0.0, 4.0, 0.0, 9.0, 3.0, 0.0, 0.0, 1.0]
                ),
            }
            for name in messages.keys() - set(silent):
                publishers[name].publish(messages[name])

        node.create_timer(0.05, publish)
        calibration = settings.get("calibrated") and Calibration(
            parent_frame="link_base", child_frame=optical, translation=(1, 2, 3), rotation=(0, 0, 1, 0)
        )
        mounting = Mounting(calibration=calibration, required=True, strict=True)
        depth_topic, fresh = settings.get("depth_topic", "depth/image_raw"), settings.get("fresh", True)
        return TopicSource(
            node,
            TopicSettings(color_topic, depth_topic, "", mounting, timeout, 0.1, fresh, settings.get("unit")),
        ).read()

    yield read_frame
    client.close()


@pytest.mark.parametrize(
    "driver",
    [
        {},
        {"qos": qos_profile_sensor_data, "compressed": True},
        {"tf": False, "calibrated": True},
        {"age": 500, "fresh": False},
    ],
)
def test_a_frame_is_assembled_with_its_pose(read, driver):
    frame = read(**driver)
    np.testing.assert_array_equal(frame.color, RED)
    np.testing.assert_allclose(frame.camera_pose, POSE, atol=1e-9)
    assert frame.depth[0, 0] == 0.5


def test_a_stated_depth_unit_replaces_the_usual_one(read):
    assert read(unit=0.5).depth[0, 0] == 0.25


@pytest.mark.parametrize(
    ("driver", "message"),
    [
        ({"depth_topic": "typo"}, "Nothing publishes /camera_.*/typo"),
        ({"depth_topic": "color/camera_info"}, "camera_info carries sensor_msgs/msg/CameraInfo"),
        (
            {"silent": ["depth"]},
            r"Nothing arrives on .*/depth/image_raw.*\(reliable, volatile; this subscription is reliable",
        ),
        ({"silent": ["info"]}, "Nothing arrives on .*/color/camera_info"),
        ({"age": 30}, "color/image_raw is stale.*stamped 30"),
        ({"lag": 3}, r"color/image_raw and .*depth/image_raw are stamped 2\.\d+ s apart"),
        ({"width": 4}, "depth/image_raw .* is not aligned"),
        ({"second_parent": True}, "has two parents.*They differ by 25 mm"),
        ({"tf": False}, "do not connect 'link_base'"),
    ],
)
def test_a_bad_stream_is_an_error_that_names_it(read, driver, message):
    with pytest.raises(CameraError, match=message):
        read(timeout=1.5, **driver)
