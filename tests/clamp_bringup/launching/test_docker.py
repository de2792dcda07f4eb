"""What can be checked of the images without building them."""

import json
import re

import pytest
import yaml

from tests.clamp_bringup.launching.loading import PACKAGE, load

DOCKER = PACKAGE.parents[2] / "docker"
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]


def instructions_of(target):
    """Each instruction's arguments, in order, for the base stage and then the target."""
    _, *parts = re.split(r"^FROM \S+ AS (\w+)$", (DOCKER / "Dockerfile").read_text(), flags=re.MULTILINE)
    stages = dict(zip(parts[::2], parts[1::2], strict=True))
    instructions = {}
    for keyword, arguments in re.findall(r"^([A-Z]+) (.*)$", stages["base"] + stages[target], re.MULTILINE):
        instructions.setdefault(keyword, []).append(arguments)
    return instructions


@pytest.mark.parametrize("name", SERVICES)
def test_each_services_command_loads_with_the_profile_of_its_image(prefix, name):
    target = SERVICES[name]["build"]["target"]
    command = SERVICES[name].get("command") or json.loads(instructions_of(target)["CMD"][-1])
    assert command[:3] == ["ros2", "launch", "clamp_bringup"]
    result = load(prefix, *command[3:])
    assert {argument.partition(":=")[0] for argument in command[4:]} <= set(result["declared"])
    for node in result["nodes"].keys() & {"perception", "planner"}:
        assert result["nodes"][node]["parameters"].get("profile", "cpu") == target


@pytest.mark.parametrize("name", SERVICES)
def test_each_service_runs_as_the_hosts_user_so_that_memory_can_be_shared(name):
    service = SERVICES[name]
    assert (service["ipc"], service["user"]) == ("host", "${CLAMP_UID:-1000}:${CLAMP_GID:-1000}")
    instructions = instructions_of(service["build"]["target"])
    assert instructions["USER"] == ["1000:1000"]
    settings = dict(pair.split("=") for line in instructions["ENV"] for pair in line.split())
    [writable] = re.findall(r"mkdir --mode=1777 (.*)", "\n".join(instructions["RUN"]))
    assert {settings["HOME"], settings["HF_HOME"]} <= set(writable.split())


def test_the_gpu_image_installs_the_gpu_extra():
    assert instructions_of("gpu")["RUN"][-1].endswith("make ros-install EXTRAS=gpu")
