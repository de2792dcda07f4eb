"""The simulator, perception, the planner and the executor."""

from launch import LaunchDescription

from clamp_bringup.ros.launching import PLANNER_ARGUMENTS, launch_description


def generate_launch_description() -> LaunchDescription:
    nodes = {
        "sim": {"task": ("task", str, "What is on the table."), "seed": ("seed", int, "Picks the layout.")},
        "perception": {"detector": ("detector", str, "models; or fast, for the simulator's truth.")},
        "planner": PLANNER_ARGUMENTS,
        "executor": {},
    }
    return launch_description("sim.yaml", nodes, rviz_frame="link_base")
