"""The launch files, under a Python without CLAMP's dependencies. No node is started."""

from pathlib import Path

import pytest

from clamp_sim.tasks import task_named
from clamp_sim.teaching import taught_text
from tests.clamp_bringup.launching.loading import PACKAGE, load

EMULATOR = "robot_ip:=127.0.0.1:5020"
LAUNCHES = {
    "sim.launch.py": ([], {"sim", "perception", "planner", "executor"}),
    "arm.launch.py": (["robot:=panda", "camera:=external"], {"perception", "planner", "executor"}),
    "bag.launch.py": (["bag:=my-bag"], {"bag", "perception", "planner"}),
    "planner.launch.py": ([], {"planner"}),
    "world.launch.py": ([], {"world"}),
    "xarm7.launch.py": ([EMULATOR], {"perception", "planner", "executor"}),
}


@pytest.mark.parametrize("file_name", sorted(path.name for path in (PACKAGE / "launch").glob("*.py")))
def test_each_loads_with_the_standard_library_and_ros_alone(prefix, file_name):
    arguments, expected = LAUNCHES[file_name]
    nodes = load(prefix, file_name, *arguments, "profile:=gpu", "namespace:=left")["nodes"]
    assert set(nodes) == expected
    for name, node in nodes.items():
        assert (node["executable"], node["namespace"]) == (f"{name}_node", "left")
        assert node["on_exit"] is not None
        assert [Path(path).name for path in node["files"]] == [file_name.replace("launch.py", "yaml")]
    for name in expected & {"perception", "planner"}:
        assert nodes[name]["parameters"]["profile"] == "gpu"


def test_a_task_brings_its_fixtures(prefix):
    nodes = load(prefix, "sim.launch.py", "task:=donut-canister", "seed:=3", "rviz:=True")["nodes"]
    fixtures = taught_text(task_named("donut-canister", 3).fittings)
    assert "canister" in fixtures
    assert nodes["sim"]["parameters"]["seed"] == 3
    assert nodes["perception"]["parameters"]["simulated_fixtures"] == fixtures
    assert nodes["executor"]["parameters"]["simulated_fixtures"] == fixtures
    assert nodes["rviz2"]["arguments"][-2:] == ["-f", "link_base"]


def test_a_bags_arguments_keep_their_types_and_with_no_bag_there_is_no_player(prefix):
    player = load(prefix, "bag.launch.py", "bag:=2026", "at:=3", "paused:=TRUE")["nodes"]["bag"]["parameters"]
    assert (player["path"], repr(player["at"]), player["paused"]) == ("2026", "3.0", True)
    assert set(load(prefix, "bag.launch.py")["nodes"]) == {"perception", "planner"}


def test_a_real_arm_takes_no_simulated_fixtures_from_an_enclosing_launch_file(prefix):
    nodes = load(prefix, "xarm7.launch.py", EMULATOR, "task:=donut-canister")["nodes"]
    assert nodes["perception"]["parameters"]["emulator"] == "127.0.0.1:5020"
    assert nodes["executor"]["parameters"] == {
        "use_sim_time": False,
        "autostart": True,
        "robot_ip": "127.0.0.1:5020",
        "hardware": True,
    }


@pytest.mark.parametrize(("namespace", "expected"), [("", "camera"), ("/", "/camera"), ("a/", "a/camera")])
def test_the_realsense_driver_streams_only_colour_and_depth_as_the_cell_file_says(
    prefix, tmp_path, namespace, expected
):
    cell = tmp_path / "my cell.yaml"
    text = "robot_ip: localhost\r\ncamera: {serial: 012345, width: 848, height: 480}\r\n"
    cell.write_bytes(text.encode("utf-8-sig"))
    arguments = (f"config:={cell}", "camera:=realsense", f"namespace:={namespace}")
    nodes = load(prefix, "xarm7.launch.py", *arguments)["nodes"]
    driver, parameters = nodes["camera"], nodes["camera"]["parameters"]
    assert driver["namespace"] == expected
    assert "emulator" not in nodes["perception"]["parameters"]
    assert parameters["serial_no"] == "012345"
    assert parameters["align_depth.enable"] and parameters["enable_sync"]
    for stream in ("infra", "infra1", "infra2", "gyro", "accel", "motion"):
        assert parameters[f"enable_{stream}"] is False
    for profile in ("rgb_camera.color_profile", "depth_module.color_profile", "depth_module.depth_profile"):
        assert parameters[profile] == "848x480x15"
    assert ["~/color/image_rect_raw", "~/color/image_raw"] in driver["remappings"]


@pytest.mark.parametrize(
    ("file_name", "arguments", "cause"),
    [
        ("xarm7.launch.py", [], "no default robot address"),
        ("xarm7.launch.py", ["robot_ip:=-my-arm"], "'-my-arm' is not an IPv4 address"),
        ("xarm7.launch.py", ["config:=nowhere.yaml"], "Cannot read nowhere.yaml"),
        ("xarm7.launch.py", [EMULATOR, "camera:=kinect"], "realsense, external or emulator, not 'kinect'"),
        ("xarm7.launch.py", [EMULATOR, "approval:=maybe"], "approval must be true or false, not 'maybe'"),
        ("arm.launch.py", [], "no default robot"),
        ("arm.launch.py", ["robot:=pnda"], "no robot 'pnda'"),
        ("arm.launch.py", ["robot:=panda", "camera:=emulator"], "realsense or external, not 'emulator'"),
        ("arm.launch.py", ["robot:=panda", "joint_states:=,"], "joint_states must be one name"),
        ("sim.launch.py", ["robot:=pnda"], "no robot 'pnda'"),
        ("sim.launch.py", ["task:=apple-bwl"], "apple-bowl"),
        ("sim.launch.py", ["seed:=-1"], "seed must be a whole number"),
        ("sim.launch.py", ["rviz:=please"], "rviz must be true or false"),
        ("bag.launch.py", ["bag:=b", "at:=noon"], "at must be a number of seconds"),
        ("planner.launch.py", ["params_file:=nowhere.yaml"], "no parameter file nowhere.yaml"),
    ],
)
def test_a_bad_argument_is_named_before_any_node_starts(prefix, file_name, arguments, cause):
    result = load(prefix, file_name, *arguments)
    assert cause in result["error"]
    assert "Traceback" not in result["error"]
    assert result["nodes"] == []


def test_a_ros2_control_arm_brings_its_base_frame_and_names_but_takes_no_address(prefix, tmp_path):
    cell = tmp_path / "cell.yaml"
    cell.write_text("robot: panda\n")
    arguments = (
        f"config:={cell}",
        "rviz:=true",
        "joint_states:=/arm/states, /hand/states",
        "arm_action:=/move",
    )
    nodes = load(prefix, "arm.launch.py", *arguments)["nodes"]
    assert nodes["camera"]["package"] == "realsense2_camera"
    assert nodes["perception"]["parameters"]["base_frame"] == nodes["rviz2"]["arguments"][-1] == "panda_link0"
    executor = nodes["executor"]["parameters"]
    assert (executor["joint_states_topics"], executor["arm_action"]) == (
        ["/arm/states", "/hand/states"],
        "/move",
    )
    cell.write_text("robot: panda\nrobot_ip: 127.0.0.1\n")
    assert "use xarm7.launch.py" in load(prefix, "arm.launch.py", *arguments)["error"]


def test_a_mistake_in_the_cell_file_is_named(prefix, tmp_path):
    cell = tmp_path / "cell.yaml"
    cell.write_text("robot_ip: 127.0.0.1\ncamera: {widht: 640}\n")
    assert "widht" in load(prefix, "xarm7.launch.py", f"config:={cell}")["error"]


def test_a_workspace_that_was_built_outside_the_venv_or_is_out_of_date_says_so(prefix):
    program = prefix / "lib" / "clamp_bringup" / "launch_settings"
    shebang, rest = program.read_text().split("\n", 1)
    program.write_text(f"{shebang} -S\n{rest}")
    error = load(prefix, "xarm7.launch.py", EMULATOR)["error"]
    assert "No module named" in error and "make ros-install" in error
    program.unlink()
    assert "make ros-install" in load(prefix, "xarm7.launch.py", EMULATOR)["error"]
