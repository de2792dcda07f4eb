"""What the launch files share.

`ros2 launch` runs under the system's Python, so this module and all that it imports may use only the standard
library and ROS. Whatever needs more goes into `launch_settings`, which runs under the nodes' interpreter.
"""

import json
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from clamp_bringup.cli.outcome import BAD_INPUT, DONE
from clamp_bringup.ros.launch_arguments import LaunchArguments, boolean, parse_argument
from clamp_bringup.ros.stack import PACKAGES
from clamp_core.errors import InputError, SetupError

Given = Mapping[str, str]
"""The text of each launch argument."""

TF_REMAPPINGS = [("/tf", "tf"), ("/tf_static", "tf_static")]


def launch_description(
    params_file: str,
    nodes: Callable[[Given], list[Any]],
    arguments: LaunchArguments,
    has_rviz: bool = False,
    declarations: Sequence[Any] = (),
) -> Any:
    """Declares the arguments, and starts the actions that `nodes` makes from their values.

    `params_file` is the default's name in config/. `has_rviz` declares the arguments of `rviz`.
    `declarations` are of further arguments, which override no parameter.
    """
    actions = [
        declare("namespace", "", "The namespace of every node and topic."),
        declare("use_sim_time", "false", "Take the time from /clock."),
        declare("params_file", _config_file(params_file), "The nodes' parameters."),
        declare("autostart", "true", "Configure and activate the nodes at start."),
        declare("log_level", "info", "The nodes' log level."),
        *declarations,
    ]
    for name, argument in arguments.items():
        actions.append(declare(name, "", f"{argument.description} Empty for the parameter file's."))
    if has_rviz:
        actions.append(declare("rviz", "false", "Start RViz."))
        actions.append(
            declare("rviz_frame", "", "RViz's fixed frame. Empty for the robot's or the camera's.")
        )

    # One function makes all the nodes, so that a bad argument is refused before any of them starts.
    def start(context: Any) -> list[Any]:
        return nodes(context.launch_configurations)

    return LaunchDescription([*actions, OpaqueFunction(function=start)])


def declare(name: str, default: str, description: str) -> Any:
    return DeclareLaunchArgument(name, default_value=default, description=description)


def clamp_node(name: str, given: Given, parameters: Mapping[str, Any]) -> Any:
    """One of CLAMP's nodes, with `parameters` over those of the parameter file. If it exits, all do."""
    params_file = Path(given["params_file"]).expanduser()
    if not params_file.is_file():
        raise InputError(f"There is no parameter file {params_file}. Check params_file.")
    flags = {flag: parse_argument(given, flag, boolean) for flag in ("use_sim_time", "autostart")}
    return Node(
        package=PACKAGES[name],
        executable=f"{name}_node",
        name=name,
        namespace=given["namespace"],
        parameters=[str(params_file), keep_text_as_text({**flags, **parameters})],
        remappings=TF_REMAPPINGS,
        arguments=["--ros-args", "--log-level", given["log_level"]],
        output="screen",
        on_exit=Shutdown(reason=f"the {name} node exited"),
    )


def rviz(given: Given, usual_frame: str) -> list[Any]:
    """RViz's node, if it is asked for."""
    if not parse_argument(given, "rviz", boolean):
        return []
    node = Node(
        package="rviz2",
        executable="rviz2",
        namespace=given["namespace"],
        arguments=["-d", _config_file("clamp.rviz"), "-f", given["rviz_frame"] or usual_frame],
        parameters=[{"use_sim_time": parse_argument(given, "use_sim_time", boolean)}],
        remappings=TF_REMAPPINGS,
    )
    return [node]


def keep_text_as_text(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """launch_ros reads plain text as YAML, so a bag called 2026 would arrive as a number."""
    return {
        name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for name, value in parameters.items()
    }


def ask_launch_settings(*arguments: str) -> dict[str, Any]:
    """Runs the program `launch_settings`, and returns what it prints."""
    program = Path(get_package_prefix("clamp_bringup"), "lib", "clamp_bringup", "launch_settings")
    rebuild = "Run 'make ros-install', or build with the colcon of a venv that has CLAMP's dependencies."
    try:
        finished = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
    except OSError as error:
        raise SetupError(f"Cannot run {program}: {error.strerror}. {rebuild}") from error
    message = finished.stderr.strip()
    if finished.returncode == BAD_INPUT:
        raise InputError(message)
    if finished.returncode != DONE:
        last_line = message.rpartition("\n")[2]
        raise SetupError(f"{program} failed: {last_line}. {rebuild}")
    return dict(json.loads(finished.stdout))


def _config_file(name: str) -> str:
    return str(Path(get_package_share_directory("clamp_bringup"), "config", name))
