"""The bag node reads a bag as the command line does."""

import numpy as np
import pytest
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage

from clamp_core.ros.camera import DEPTH_TOPIC
from clamp_core.ros.qos import LATCHED
from tests.perception_bridge import blocks
from tests.perception_bridge.messages import write_bag
from tests.support import eventually


def test_it_takes_a_depth_unit_and_another_tools_calibration(tmp_path, start):
    bag = write_bag(tmp_path / "bag", [*blocks.camera_rows(unit=0.0001), blocks.DRIVER_TF])
    calibration = tmp_path / "pose.sh"
    calibration.write_text("static_transform_publisher 1 2 3 0 0 0 base_link camera_link")
    settings = {"path": str(bag), "depth_unit": 0.0001, "calibration_file": str(calibration)}
    running = start({"bag": settings}, "bag.yaml")
    depths, mounts = running.latest(Image, DEPTH_TOPIC), running.latest(TFMessage, "tf_static", LATCHED)
    eventually(lambda: depths and mounts)
    millimetres = np.frombuffer(depths[0].data, np.uint16).reshape(blocks.SHAPE)
    np.testing.assert_allclose(millimetres, 1000 * blocks.render()[1], atol=1)
    [mount] = mounts[0].transforms
    assert (mount.header.frame_id, mount.transform.translation.y) == ("base_link", pytest.approx(2.015))
