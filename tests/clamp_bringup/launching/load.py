"""Loads a launch file as `ros2 launch` does, and prints the nodes that it would start, as JSON.

    python -S load.py PREFIX FILE [NAME:=VALUE ...]

PREFIX is where clamp_bringup is installed. With -S, Python has no site-packages. PyPI has neither `launch`
nor `launch_ros`, so this defines the few classes that the launch files use, with upstream's signatures.
"""

import json
import runpy
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from types import SimpleNamespace


@dataclass
class LaunchDescription:
    entities: list


@dataclass
class DeclareLaunchArgument:
    name: str
    default_value: str = field(kw_only=True)
    description: str = field(kw_only=True)


@dataclass(kw_only=True)
class OpaqueFunction:
    function: object


@dataclass(kw_only=True)
class Shutdown:
    reason: str


@dataclass
class ParameterValue:
    value: object
    value_type: type = field(kw_only=True)


@dataclass(kw_only=True)
class Node:
    package: str
    executable: str
    name: str | None = None
    namespace: str | None = None
    parameters: list = field(default_factory=list)
    remappings: list = field(default_factory=list)
    arguments: list = field(default_factory=list)
    output: str = "log"
    on_exit: Shutdown | None = None


def install_stand_ins(prefix):
    modules = {
        "launch": SimpleNamespace(LaunchDescription=LaunchDescription),
        "launch.actions": SimpleNamespace(
            DeclareLaunchArgument=DeclareLaunchArgument, OpaqueFunction=OpaqueFunction, Shutdown=Shutdown
        ),
        "launch_ros.actions": SimpleNamespace(Node=Node),
        "launch_ros.parameter_descriptions": SimpleNamespace(ParameterValue=ParameterValue),
        "ament_index_python.packages": SimpleNamespace(
            get_package_prefix=lambda _: str(prefix),
            get_package_share_directory=lambda package: str(prefix / "share" / package),
        ),
    }
    sys.modules.update(modules)


def evaluated(value):
    if isinstance(value, ParameterValue):
        return value.value_type(value.value)
    assert not isinstance(value, str), f"launch_ros would read '{value}' as YAML"
    return value


def described(node):
    overrides = {}
    for parameters in node.parameters:
        if isinstance(parameters, dict):
            overrides |= {name: evaluated(value) for name, value in parameters.items()}
    files = [path for path in node.parameters if isinstance(path, str)]
    return asdict(node) | {"parameters": overrides, "files": files}


def main(prefix, file_name, *arguments):
    install_stand_ins(Path(prefix))
    path = Path(prefix, "share", "clamp_bringup", "launch", file_name)
    description = runpy.run_path(str(path))["generate_launch_description"]()
    given = dict(argument.split(":=", 1) for argument in arguments)
    declared, nodes = [], []
    for action in description.entities:
        if isinstance(action, DeclareLaunchArgument):
            declared.append(action.name)
            given.setdefault(action.name, action.default_value)
            continue
        try:
            nodes += action.function(SimpleNamespace(launch_configurations=given))
        except Exception as error:
            # Upstream shows the text of any exception, and starts nothing more.
            return {"error": str(error), "nodes": [node.executable for node in nodes]}
    return {"declared": declared, "nodes": {node.name or node.package: described(node) for node in nodes}}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
