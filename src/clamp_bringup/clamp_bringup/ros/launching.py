"""What the launch files share. Only `ros2 launch` imports this."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from clamp_bringup.ros.stack import PACKAGES
from clamp_core.address import Address
from clamp_core.cell import CellConfig, read_cell_config

Setting = tuple[str, Callable[[str], Any], str]
"""A launch argument that overrides one of a node's parameters: the parameter, its type, a description."""


def boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(f"'{text}' is neither true nor false")
    return text.lower() == "true"


PROFILE_ARGUMENT: dict[str, Setting] = {"profile": ("profile", str, "The default models: cpu or gpu.")}
PLANNER_ARGUMENTS: dict[str, Setting] = PROFILE_ARGUMENT | {
    "domain": ("domain", str, "A PDDL domain file, with its binding beside it."),
    "model": ("model", str, "The model that writes plans, or none."),
    "reader": ("reader", str, "The model that judges synonyms, or none."),
}
_REMAPPINGS = [("/tf", "tf"), ("/tf_static", "tf_static")]


def launch_description(
    params_file: str,
    nodes: Mapping[str, Mapping[str, Setting]],
    rviz_frame: str = "",
    first: Sequence[Any] = (),
) -> Any:
    """If any node exits, all do. With `rviz_frame`, RViz can be started too. `first` precedes the nodes."""
    config = Path(get_package_share_directory("clamp_bringup"), "config")
    common = {
        "namespace": ("", "The namespace of every node and topic."),
        "use_sim_time": ("false", "Take the time from /clock."),
        "params_file": (str(config / params_file), "The nodes' parameters."),
        "autostart": ("true", "Configure and activate the nodes at start."),
        "log_level": ("info", "The nodes' log level."),
    }
    overrides = {
        name: ("", f"{text} Empty for the parameter file's.")
        for own in nodes.values()
        for name, (*_, text) in own.items()
    }
    viewer = (
        {"rviz": ("false", "Start RViz."), "rviz_frame": (rviz_frame, "RViz's fixed frame.")}
        if rviz_frame
        else {}
    )
    actions = [
        DeclareLaunchArgument(n, default_value=d, description=text)
        for n, (d, text) in (common | overrides | viewer).items()
    ]
    actions += first
    actions += [OpaqueFunction(function=_node, args=[name, settings]) for name, settings in nodes.items()]
    if rviz_frame:
        rviz = Node(
            package="rviz2",
            executable="rviz2",
            namespace=LaunchConfiguration("namespace"),
            arguments=["-d", str(config / "clamp.rviz"), "-f", LaunchConfiguration("rviz_frame")],
            remappings=_REMAPPINGS,
            condition=IfCondition(LaunchConfiguration("rviz")),
        )
        actions.append(rviz)
    return LaunchDescription(actions)


def camera_actions() -> list[Any]:
    description = (
        "realsense starts the driver; external uses one of yours; emulator is the default on loopback."
    )
    return [
        DeclareLaunchArgument("camera", default_value="", description=description),
        OpaqueFunction(function=_camera),
    ]


def _camera(context: Any) -> list[Any]:
    given = context.launch_configurations
    config = read_cell_config(Path(given["config"]).expanduser()) if given["config"] else CellConfig()
    address = Address.parse(given["robot_ip"] or config.robot_ip)
    camera = given["camera"] or ("emulator" if address.is_loopback else "realsense")
    if camera not in ("realsense", "external", "emulator"):
        raise ValueError(f"the camera is realsense, external or emulator, not '{camera}'")
    given["emulator"] = str(address) if camera == "emulator" else ""
    mode = f"{config.camera.width}x{config.camera.height}x{config.camera.rate}"
    settings = {"align_depth.enable": True, "enable_sync": True, "rgb_camera.color_profile": mode}
    driver = Node(
        package="realsense2_camera",
        executable="realsense2_camera_node",
        name="camera",
        namespace=f"{given['namespace']}/camera",
        parameters=[settings | {"serial_no": ParameterValue(config.camera.serial, value_type=str)}],
        remappings=_REMAPPINGS,
        output="screen",
    )
    return [driver] if camera == "realsense" else []


def _simulated_fixtures(given: Mapping[str, str]) -> str:
    # Only sim.launch.py needs the simulator.
    from clamp_sim.tasks import task_named
    from clamp_sim.teaching import taught_text

    return taught_text(task_named(given["task"], int(given["seed"] or 0)).fittings)


def _node(context: Any, name: str, settings: Mapping[str, Setting]) -> list[Any]:
    given = context.launch_configurations
    # With no bag named, the images come from a player of the user's own.
    if name == "bag" and not given["bag"]:
        return []
    if not Path(given["params_file"]).is_file():
        raise ValueError(f"there is no parameter file {given['params_file']}")
    values: dict[str, Any] = {flag: boolean(given[flag]) for flag in ("use_sim_time", "autostart")}
    for argument, (parameter, kind, _) in settings.items():
        if given[argument]:
            # Typed, or a bag called 2026 would arrive as a number.
            values[parameter] = (
                ParameterValue(given[argument], value_type=str) if kind is str else kind(given[argument])
            )
    if name == "perception" and given.get("emulator"):
        values["emulator"] = ParameterValue(given["emulator"], value_type=str)
    if name in ("perception", "executor") and given.get("task"):
        values["simulated_fixtures"] = ParameterValue(_simulated_fixtures(given), value_type=str)
    if name == "sim" and given["task"]:
        values["seed"] = int(given["seed"] or 0)
    if name == "executor" and "robot_ip" in settings:
        values["hardware"] = True
    node = Node(
        package=PACKAGES[name],
        executable=f"{name}_node",
        name=name,
        namespace=given["namespace"] or None,
        parameters=[given["params_file"], values],
        remappings=_REMAPPINGS,
        arguments=["--ros-args", "--log-level", given["log_level"]],
        output="screen",
        on_exit=Shutdown(reason=f"the {name} node exited"),
    )
    return [node]
