"""Perception, the planner and the executor on a real xArm7, with the RealSense driver."""

from launch import LaunchDescription

from clamp_bringup.ros.launching import (
    PLANNER_ARGUMENTS,
    PROFILE_ARGUMENT,
    Setting,
    boolean,
    camera_actions,
    launch_description,
)


def generate_launch_description() -> LaunchDescription:
    config: dict[str, Setting] = {"config": ("config", str, "The cell's configuration file.")}
    perception: dict[str, Setting] = {
        "calibration": ("calibration_file", str, "The camera's pose, from 'clamp calibrate'."),
        "detector": ("detector", str, "models; or fast, with the emulator."),
    }
    executor: dict[str, Setting] = {
        "robot_ip": ("robot_ip", str, "The controller's address, unless the configuration has it."),
        "approval": ("approval", boolean, "Wait until a person approves each plan."),
    }
    nodes = {
        "perception": config | perception | PROFILE_ARGUMENT,
        "planner": PLANNER_ARGUMENTS,
        "executor": config | executor,
    }
    return launch_description("xarm7.yaml", nodes, rviz_frame="link_base", first=camera_actions())
