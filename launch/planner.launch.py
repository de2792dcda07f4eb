"""The planner alone, with no camera or arm."""

from launch import LaunchDescription

from clamp_bringup.ros.launching import PLANNER_ARGUMENTS, launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("planner.yaml", {"planner": PLANNER_ARGUMENTS})
