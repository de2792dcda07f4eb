"""A skill of one's own. cell.yaml names this file, and dipping.yaml ties the skill to an action."""

from clamp_core.errors import ExecutionError
from clamp_executor.primitives import Primitives
from clamp_executor.queries import Queries


def dip(robot: Primitives, food: str, bowl: str) -> None:
    x, y, _ = robot.get_obj_pos(bowl)
    rim = robot.get_bbox(bowl)[1][2]
    robot.goto_pos([x, y, rim + 0.06])
    for height in (rim, rim + 0.06):
        robot.goto_pos([x, y, height], straight=True)
    robot.say(f"Dipped {food}.")


def check_dip(robot: Queries, food: str, bowl: str) -> None:
    """Optional. It runs before the plan starts, so that a hopeless one moves nothing."""
    low, high = robot.get_bbox(bowl)
    if min((high - low)[:2]) < 0.15:
        raise ExecutionError(f"{bowl} is too narrow for the gripper")
