import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from clamp_msgs.msg import ErrorCode
from sensor_msgs.msg import CameraInfo, Image

from clamp_bringup.cli.main import main
from clamp_core.ros.camera import COLOR_TOPIC, DEPTH_TOPIC
from clamp_core.ros.geometry import header, image_message
from perception_bridge.sources.bag.source import BagOptions, BagSource
from tests.clamp_bringup.ros.running import FAST, NO_MODELS, Running
from tests.support import eventually

TASK = "put the apple in the bowl"
CLAMP = [sys.executable, "-c", "import sys; from clamp_bringup.cli.main import main; sys.exit(main())"]


@pytest.fixture(scope="module")
def sim():
    running = Running({"sim": {"seed": 2}})
    images = running.latest(Image, "camera/camera/color/image_raw")
    running.picture = np.array(eventually(lambda: images)[0].data).reshape(720, 1280, 3)
    yield running
    running.close()


@pytest.fixture(scope="module")
def bag(sim, tmp_path_factory):
    path = tmp_path_factory.mktemp("bags") / "2026"
    # A busy machine drops images, and a shorter recording may then hold no pair near its middle.
    subprocess.run(
        [*CLAMP, "record", path, "--duration", "5", "--namespace", sim.namespace], check=True, timeout=60
    )
    return path


def test_ctrl_c_ends_a_recording_whole(sim, tmp_path):
    command = [*CLAMP, "record", tmp_path / "bag", "--storage", "sqlite3", "--namespace", sim.namespace]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as recorder:
        eventually((tmp_path / "bag").exists)
        # The recording may have begun between a frame's colour and its depth.
        frames = sim.latest(CameraInfo, "camera/camera/color/camera_info")
        eventually(lambda: len(frames) >= 4)
        recorder.send_signal(signal.SIGINT)
        assert recorder.wait(30) == 0
    np.testing.assert_array_equal(BagSource(tmp_path / "bag", BagOptions()).read().color, sim.picture)
    assert main(["record", str(tmp_path / "bag")]) == 2


def test_the_executor_will_not_act_on_a_bag(bag, start):
    """Even with perception told to take old frames."""
    perception = {
        "require_fresh": False,
        "detector": "fast",
        "color_topic": "old/color",
        "depth_topic": "old/depth",
    }
    running = start(FAST | {"perception": perception | {"info_topic": "camera/camera/color/camera_info"}})
    frame, node = BagSource(bag, BagOptions()).read(), running.client.node
    stamped = header(frame.optical_frame, frame.stamp - 10**10)
    for topic, pixels, encoding in (
        ("old/color", frame.color, "rgb8"),
        ("old/depth", frame.depth.astype("f4"), "32FC1"),
    ):
        publisher, message = node.create_publisher(Image, topic, 2), image_message(pixels, encoding, stamped)
        node.create_timer(0.5, lambda publisher=publisher, message=message: publisher.publish(message))
    running.client.wait_until_ready(timeout=90)
    result = running.client.run_task(TASK)
    assert (result.error_code, result.steps) == (ErrorCode.CAMERA_ERROR, [])
    assert "live camera" in result.error_msg


@pytest.mark.models
def test_a_recording_replays_to_the_live_entities_and_plan(sim, bag, capsys):
    sim.stack.start("perception")
    sim.stack.start("planner", NO_MODELS)
    for node in ("perception", "planner"):
        sim.client.wait_until_ready(node)
    live = sim.client.perceive(["apple", "bowl"]).scene
    plan = [f"({' '.join([s.action, *s.arguments])})" for s in sim.client.plan(TASK, scene=live).plan.steps]
    sim.stack.close()
    assert len(live.entities) == 7
    assert len(plan) == 2

    assert main(["replay", str(bag), TASK, "--model", "none", "--json"]) == 0
    replayed = json.loads(capsys.readouterr().out)
    assert replayed["plan"] == plan
    for entity, again in zip(live.entities, replayed["entities"], strict=True):
        at = entity.pose.position
        assert (again["name"], again["position"]) == (
            entity.name,
            pytest.approx([at.x, at.y, at.z], abs=0.001),
        )


def test_a_paused_bag_keeps_serving_its_frame_and_pose(bag, start):
    running = start({"bag": {"path": str(bag), "paused": True, "at": 1.0}}, "bag.yaml")
    colors, depths = running.latest(Image, COLOR_TOPIC), running.latest(Image, DEPTH_TOPIC)
    eventually(lambda: len(colors) >= 3 and depths)
    frame = BagSource(bag, BagOptions(), at=1.0).read()
    assert {(m.header.stamp.sec * 10**9 + m.header.stamp.nanosec) for m in colors} == {frame.stamp}
    assert frame.camera_pose[:3, 3] == pytest.approx([1, 0, 0.6])
