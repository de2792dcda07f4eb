"""Real node processes on real rclpy, in a ROS domain of their own and on localhost only."""

import os

import pytest

os.environ["ROS_DOMAIN_ID"] = str(30 + os.getpid() % 60)
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("ROS_STATIC_PEERS", None)
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"

# `make test` builds the workspace; a bare pytest outside it has no ROS to test.
collect_ignore_glob = [] if "AMENT_PREFIX_PATH" in os.environ else ["*"]


@pytest.fixture
def start():
    from tests.clamp_bringup.ros.running import Running

    started = []

    def start_nodes(*arguments):
        started.append(Running(*arguments))
        return started[-1]

    yield start_nodes
    for running in started:
        running.close()
