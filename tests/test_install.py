"""What gets installed where: the dependency lists, and the scripts that use them."""

import os
import re
import shutil
import subprocess
from importlib.metadata import requires
from xml.etree import ElementTree

import pytest
from packaging.requirements import Requirement

from tests.support import ROOT

# The newest releases that Python 3.10 can install. Later Pythons can install any.
LAST_FOR_PYTHON_3_10 = {"transformers": "5.20.2", "mujoco": "3.17.0", "import-linter": "2.15"}
# Each is in rosdistro's rosdep/ files, or is a package released for Humble, Jazzy, Kilted and Lyrical.
ROSDEP_KEYS = """
    action_msgs ament_cmake ament_index_python builtin_interfaces control_msgs diagnostic_msgs
    geometry_msgs launch launch_ros opengl python3-inflection python3-jinja2 python3-numpy python3-pil
    python3-scipy python3-tqdm python3-yaml rcl_interfaces rclpy realsense2_camera
    ros2launch rosidl_default_generators rosidl_default_runtime rviz2 sensor_msgs std_msgs std_srvs tf2_msgs
    rosgraph_msgs shape_msgs trajectory_msgs visualization_msgs
"""


def applying(lines, python, extra=""):
    environment = {"python_version": python, "extra": extra}
    requirements = map(Requirement, lines)
    return [r for r in requirements if r.marker is None or r.marker.evaluate(environment)]


def dependencies(python, extra=""):
    return applying(requires("clamp-planner"), python, extra)


def constraints(python):
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    return applying((line for line in lines if line and not line.startswith("#")), python)


def test_python_3_10_is_asked_only_for_releases_that_it_can_install():
    asked = dependencies("3.10", "dev") + constraints("3.10")
    limited = [requirement for requirement in asked if requirement.name in LAST_FOR_PYTHON_3_10]
    assert {"transformers", "mujoco"} <= {requirement.name for requirement in limited}
    assert [str(r) for r in limited if LAST_FOR_PYTHON_3_10[r.name] not in r.specifier] == []


@pytest.mark.parametrize("python", ["3.10", "3.11", "3.12", "3.13", "3.14"])
def test_each_python_has_one_pin_of_a_package_and_it_is_in_range(python):
    pins = {pin.name: next(iter(pin.specifier)).version for pin in constraints(python)}
    assert len(pins) == len(constraints(python))
    assert {"torch", "torchvision", "transformers", "mujoco"} <= set(pins)
    for requirement in dependencies(python, "dev"):
        if requirement.name in pins:
            assert pins[requirement.name] in requirement.specifier


def test_the_extras_bring_what_their_code_calls():
    [sdk] = [r for r in dependencies("3.12", "realsense") if r.name == "pyrealsense2"]
    assert "2.55.1.6486" not in sdk.specifier, "it has no pipeline.set_device"
    assert "torchvision" in {requirement.name for requirement in dependencies("3.12", "gpu")}


def test_every_dependency_in_a_manifest_is_a_rosdep_key():
    manifests = list(ROOT.glob("src/*/package.xml"))
    own = {manifest.parent.name for manifest in manifests}
    for manifest in manifests:
        entries = ElementTree.parse(manifest).getroot()
        named = {entry.text for entry in entries if entry.tag.endswith("depend")}
        assert named - own <= set(ROSDEP_KEYS.split()), manifest


@pytest.fixture
def make(tmp_path):
    """Runs make on a copy of the scripts, with no micromamba. Python only notes how it was called."""
    checkout, programs = tmp_path / "checkout", tmp_path / "bin"
    for folder in ("ros2_ws/install/humble", "src/clamp_msgs", "launch", "config"):
        (checkout / folder).mkdir(parents=True)
    for name in ("Makefile", "pyproject.toml", "constraints.txt", "ros2_ws/install.sh"):
        shutil.copy(ROOT / name, checkout / name)
    (checkout / "ros2_ws/install/humble/.built").touch()
    programs.mkdir()
    for name in ("make", "bash", "env", "dirname", "touch", "find", "mkdir", "cp"):
        (programs / name).symlink_to(shutil.which(name))
    for name in ("cmake", "c++"):
        (programs / name).symlink_to(shutil.which("true"))
    python = programs / "python"
    python.write_text(
        '#!/bin/sh\necho "python $*" >&2\n'
        'if [ "$2" = venv ]; then mkdir -p "$4/bin" && cp "$0" "$4/bin/python"; fi\n'
    )
    python.chmod(0o755)
    environment = {"PATH": os.fspath(programs), "ROS_DISTRO": "humble", "ROS_PYTHON": os.fspath(python)}

    def run(*arguments):
        return subprocess.run(
            ["make", *arguments], cwd=checkout, env=environment, capture_output=True, text=True
        )

    return run


def test_a_robot_installs_only_the_extras_that_it_asks_for(make):
    def installed(*arguments):
        finished = make(*arguments)
        assert finished.returncode == 0, finished.stderr
        return re.findall(r"--editable (\S+)", finished.stderr)

    assert installed("ros-install") == ["."]
    assert installed("ros-install", "EXTRAS=realsense,gpu") == [".[realsense,gpu]"]
    assert installed("ros-install") == []
    assert installed("dev-install") == [".[dev]"]


def test_ci_cannot_pass_without_the_tests_on_the_oldest_python(make):
    program, *arguments = (ROOT / ".ci" / "run").read_text().splitlines()[-1].split()
    assert program == "make"
    without_the_rest = [f"--assume-old={target}" for target in ("lint", "test-current")]
    in_ci = make(*without_the_rest, *arguments)
    assert in_ci.returncode != 0 and "need micromamba" in in_ci.stdout
    assert make(*without_the_rest, "test").returncode == 0
