"""The planner alone, with no camera or arm."""

from launch import LaunchDescription
from launch_ros.actions import Node

from clamp_bringup.ros.launch_arguments import PLANNER_ARGUMENTS, parameters_from
from clamp_bringup.ros.launching import Given, clamp_node, launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("planner.yaml", nodes, PLANNER_ARGUMENTS)


def nodes(given: Given) -> list[Node]:
    return [clamp_node("planner", given, parameters_from(given, PLANNER_ARGUMENTS))]
