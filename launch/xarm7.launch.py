"""Perception, the planner and the executor on a real xArm7, with the RealSense driver."""

from pathlib import PurePosixPath
from typing import Any

from launch import LaunchDescription
from launch_ros.actions import Node

from clamp_bringup.ros.launch_arguments import (
    PLANNER_ARGUMENTS,
    PROFILE_ARGUMENT,
    Argument,
    boolean,
    parameters_from,
)
from clamp_bringup.ros.launching import (
    TF_REMAPPINGS,
    Given,
    ask_launch_settings,
    clamp_node,
    declare,
    keep_text_as_text,
    launch_description,
)
from clamp_core.errors import InputError

CONFIG_ARGUMENT = {"config": Argument("config", str, "The cell's configuration file.")}
PERCEPTION_ARGUMENTS = {
    **CONFIG_ARGUMENT,
    **PROFILE_ARGUMENT,
    "calibration": Argument("calibration_file", str, "The camera's pose, from 'clamp calibrate'."),
    "detector": Argument("detector", str, "models; or fast, with the emulator."),
}
EXECUTOR_ARGUMENTS = {
    **CONFIG_ARGUMENT,
    "robot_ip": Argument("robot_ip", str, "The controller's address, unless the configuration has it."),
    "approval": Argument("approval", boolean, "Wait until a person approves each plan."),
}
# The driver's node turns on every stream that the camera has. These would only use up USB bandwidth.
UNUSED_STREAMS = (
    "infra",
    "infra1",
    "infra2",
    "gyro",
    "accel",
    "motion",
    "safety",
    "labeled_point_cloud",
    "occupancy",
)


def generate_launch_description() -> LaunchDescription:
    camera = declare(
        "camera",
        "",
        "realsense starts the driver; external uses one of yours; emulator is the default on loopback.",
    )
    arguments = PERCEPTION_ARGUMENTS | PLANNER_ARGUMENTS | EXECUTOR_ARGUMENTS
    return launch_description("xarm7.yaml", nodes, arguments, rviz_frame="link_base", declarations=[camera])


def nodes(given: Given) -> list[Node]:
    cell = ask_launch_settings("cell", f"--config={given['config']}", f"--robot-ip={given['robot_ip']}")
    camera = given["camera"] or ("emulator" if cell["is_loopback"] else "realsense")
    perception = parameters_from(given, PERCEPTION_ARGUMENTS)
    drivers = []
    if camera == "realsense":
        drivers.append(realsense_driver(given["namespace"], cell["camera"]))
    elif camera == "emulator":
        perception["emulator"] = cell["address"]
    elif camera != "external":
        raise InputError(
            f"The launch argument camera must be realsense, external or emulator, not '{camera}'."
        )
    return [
        *drivers,
        clamp_node("perception", given, perception),
        clamp_node("planner", given, parameters_from(given, PLANNER_ARGUMENTS)),
        clamp_node("executor", given, parameters_from(given, EXECUTOR_ARGUMENTS) | {"hardware": True}),
    ]


def realsense_driver(namespace: str, camera: dict[str, Any]) -> Node:
    profile = f"{camera['width']}x{camera['height']}x{camera['rate']}"
    parameters = {
        "serial_no": camera["serial"],
        "align_depth.enable": True,
        "enable_sync": True,
        "rgb_camera.color_profile": profile,
        # A D405 takes colour from its depth module, at the size and rate of the depth.
        "depth_module.color_profile": profile,
        "depth_module.depth_profile": profile,
    }
    for stream in UNUSED_STREAMS:
        parameters[f"enable_{stream}"] = False
    # Drivers before 4.57.4 give a D405's colour a topic name of its own.
    d405_remapping = ("~/color/image_rect_raw", "~/color/image_raw")
    return Node(
        package="realsense2_camera",
        executable="realsense2_camera_node",
        name="camera",
        namespace=str(PurePosixPath(namespace, "camera")),
        parameters=[keep_text_as_text(parameters)],
        remappings=[*TF_REMAPPINGS, d405_remapping],
        output="screen",
    )
