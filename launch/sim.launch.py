"""The simulator, perception, the planner and the executor."""

from launch import LaunchDescription
from launch_ros.actions import Node

from clamp_bringup.ros.launch_arguments import (
    PLANNER_ARGUMENTS,
    PROFILE_ARGUMENT,
    Argument,
    parameters_from,
    whole_number,
)
from clamp_bringup.ros.launching import Given, ask_launch_settings, clamp_node, launch_description
from clamp_core.errors import InputError

SIM_ARGUMENTS = {
    "task": Argument("task", str, "What is on the table."),
    "scene": Argument("scene", str, "A scene file, in place of a task."),
    "seed": Argument("seed", whole_number, "Picks the layout."),
}
CONFIG_ARGUMENT = {"config": Argument("config", str, "A cell's file, with its skills, workspace and limits.")}
PERCEPTION_ARGUMENTS = PROFILE_ARGUMENT | {
    "detector": Argument("detector", str, "models; or fast, for the simulator's truth."),
}


def generate_launch_description() -> LaunchDescription:
    arguments = SIM_ARGUMENTS | CONFIG_ARGUMENT | PERCEPTION_ARGUMENTS | PLANNER_ARGUMENTS
    return launch_description("sim.yaml", nodes, arguments, rviz_frame="link_base")


def nodes(given: Given) -> list[Node]:
    sim = parameters_from(given, SIM_ARGUMENTS)
    cell = parameters_from(given, CONFIG_ARGUMENT)
    if "task" in sim and "scene" in sim:
        raise InputError("Give the launch argument task or scene, not both.")
    if "scene" in sim:
        cell["simulated_fixtures"] = ask_launch_settings("task", f"--scene={sim['scene']}")["fixtures"]
    elif "task" in sim:
        # The fixtures' places depend on the task and the seed, so the parameter file must change neither.
        sim = {"seed": 0, "scene": ""} | sim
        task = ask_launch_settings("task", f"--name={sim['task']}", f"--seed={sim['seed']}")
        cell["simulated_fixtures"] = task["fixtures"]
    return [
        clamp_node("sim", given, sim),
        clamp_node("perception", given, parameters_from(given, PERCEPTION_ARGUMENTS) | cell),
        clamp_node("planner", given, parameters_from(given, PLANNER_ARGUMENTS)),
        clamp_node("executor", given, cell),
    ]
