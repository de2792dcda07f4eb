"""The world node alone: a problem that other nodes edit, and plans that run on their actions and services."""

from launch import LaunchDescription
from launch_ros.actions import Node

from clamp_bringup.ros.launch_arguments import PLANNER_ARGUMENTS, Argument, parameters_from
from clamp_bringup.ros.launching import Given, clamp_node, launch_description

WORLD_ARGUMENTS = {
    **{name: PLANNER_ARGUMENTS[name] for name in ("domain", "model", "reader")},
    "problem": Argument("problem", str, "A PDDL problem file to start from."),
    "actions": Argument("actions", str, "The YAML file that binds actions to ROS actions and services."),
}


def generate_launch_description() -> LaunchDescription:
    return launch_description("world.yaml", nodes, WORLD_ARGUMENTS)


def nodes(given: Given) -> list[Node]:
    return [clamp_node("world", given, parameters_from(given, WORLD_ARGUMENTS))]
