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

SIM_ARGUMENTS = {
    "task": Argument("task", str, "What is on the table."),
    "seed": Argument("seed", whole_number, "Picks the layout."),
}
PERCEPTION_ARGUMENTS = PROFILE_ARGUMENT | {
    "detector": Argument("detector", str, "models; or fast, for the simulator's truth."),
}


def generate_launch_description() -> LaunchDescription:
    arguments = SIM_ARGUMENTS | PERCEPTION_ARGUMENTS | PLANNER_ARGUMENTS
    return launch_description("sim.yaml", nodes, arguments, rviz_frame="link_base")


def nodes(given: Given) -> list[Node]:
    sim = parameters_from(given, SIM_ARGUMENTS)
    fixtures = {}
    if "task" in sim:
        # The fixtures' places depend on the seed, so the simulator must not take another from the file.
        sim.setdefault("seed", 0)
        task = ask_launch_settings("task", f"--name={sim['task']}", f"--seed={sim['seed']}")
        fixtures["simulated_fixtures"] = task["fixtures"]
    return [
        clamp_node("sim", given, sim),
        clamp_node("perception", given, parameters_from(given, PERCEPTION_ARGUMENTS) | fixtures),
        clamp_node("planner", given, parameters_from(given, PLANNER_ARGUMENTS)),
        clamp_node("executor", given, fixtures),
    ]
