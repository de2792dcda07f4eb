"""The launch files as colcon installed them, with the real nodes."""

from ament_index_python.packages import get_package_prefix

from tests.clamp_bringup.launching.loading import load


def test_the_nodes_accept_the_parameters_that_the_installed_launch_file_gives_them(start):
    arguments = ("task:=donut-canister", "detector:=fast", "model:=none", "reader:=none", "profile:=cpu")
    nodes = load(get_package_prefix("clamp_bringup"), "sim.launch.py", *arguments)["nodes"]
    client = start({name: node["parameters"] for name, node in nodes.items()}).client
    client.wait_until_ready(timeout=90)
    scene = client.perceive([]).scene
    assert any("canister" in entity.name for entity in scene.entities)
