"""Perception and the planner on a bag. There is no executor, so nothing moves."""

from launch import LaunchDescription

from clamp_bringup.ros.launching import PLANNER_ARGUMENTS, boolean, launch_description


def generate_launch_description() -> LaunchDescription:
    bag = {
        "bag": ("path", str, "A bag's folder, or its .mcap or .db3 file; none, to use ros2 bag play."),
        "at": ("at", float, "Seconds from the bag's start at which to begin."),
        "paused": ("paused", boolean, "Stay on the first frame."),
        "color_topic": ("color_topic", str, "The bag's colour images."),
        "depth_topic": ("depth_topic", str, "The bag's depth images."),
    }
    nodes = {"bag": bag, "perception": {}, "planner": PLANNER_ARGUMENTS}
    return launch_description("bag.yaml", nodes, rviz_frame="camera_color_optical_frame")
