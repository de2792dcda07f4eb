"""A skill that reads a zone, and grips by itself."""

from statistics import mean

from clamp_core.robot.poses import ToolPose
from clamp_executor.primitives import Primitives

GRIP_DEPTH = 0.025


def weigh(robot: Primitives, vial: str, balance: str) -> None:
    set_on(robot, vial, balance)
    robot.say(f"{vial} stands on {balance}. Read the balance here.")
    take_up(robot, vial)


def rehearse_weigh(robot: Primitives, vial: str, balance: str) -> None:
    """Optional. Its arm is imagined, so it makes the same moves and leaves out what must not happen twice."""
    set_on(robot, vial, balance)
    take_up(robot, vial)


def set_on(robot: Primitives, vial: str, balance: str) -> None:
    pan = robot.get_zone(balance)
    robot.place_at(vial, [mean(pan.x), mean(pan.y)])


def take_up(robot: Primitives, vial: str) -> None:
    x, y, _ = robot.get_obj_pos(vial)
    _, (_, _, top) = robot.get_bbox(vial)
    robot.release()
    robot.goto_pose(ToolPose((x, y, top - GRIP_DEPTH), yaw=-1.57), around=vial)
    robot.grip(vial)
