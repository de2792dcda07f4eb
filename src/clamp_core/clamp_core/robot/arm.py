"""The seam between the executor and an arm."""

from typing import Protocol

from clamp_core.robot.poses import ToolPose


class Arm(Protocol):
    """What a driver gives the executor: an arm with a two-fingered gripper that points straight down.

    To add an arm, write a class with these five methods in `clamp_executor/arms/`, and pass one to
    `clamp_executor.build.build_executor`. `arms/xarm/driver.py` is an example. Describe the arm's reach and
    links in `motion/envelope.py` and its gripper in `motion/gripper.py`; both now hold the xArm7's.

    Lengths are in metres and angles in radians, in the robot's base frame, whose z axis points up.

    The executor checks each path against the cell's limits and the scene, and cuts it into short moves.
    The driver answers for the rest:

    - It checks that the joints can reach each target.
    - Each call returns only once its work is done and the arm is at rest, since a picture may follow.
    - Every wait has a deadline, and calls `clamp_core.interrupt.checkpoint` many times a second. That is how
      a cancel or a time limit reaches it. Let its error pass; the executor then calls `stop`.
    - It raises `ExecutionError` if the arm is sound but cannot do what was asked. The executor then looks
      again and tries another way. The message is a clause, such as "the pose is out of reach".
    - It raises `ArmFaultError` after a collision, an emergency stop or a lost connection, which ends the
      task. From then on it refuses to move until a person resets it; it never clears a fault by itself.

    Connecting, enabling, resetting and closing are the work of whoever builds the driver. Connecting must
    move nothing. One thread makes the calls, one at a time, apart from `stop`.
    """

    def pose(self) -> ToolPose:
        """Returns where the tool is measured to be, with its yaw put through `wrap_yaw`."""

    def move(self, target: ToolPose, speed: float) -> None:
        """Moves the tool to `target` in a straight line, at up to `speed` metres a second.

        Only that line has been checked for obstacles. On the way the tool turns evenly to the target's yaw,
        and the fingers keep their grip. A move that ends short of the target must raise.
        """

    def grip(self, width: float) -> None:
        """Opens or closes the fingers until they are `width` apart, or an object stops them.

        A grasp is `grip(0)`. It is no error that the object stops the fingers, and they must go on
        squeezing it until the next `grip`. Fingers that cannot open raise `ExecutionError`.
        """

    def finger_gap(self) -> float:
        """Returns the measured distance between the fingers, which tells whether they hold something."""

    def stop(self) -> None:
        """Halts the arm at once and drops any queued motion. The fingers keep their grip.

        Any thread may call this at any time, also when the arm is at rest or out of touch, and it does not
        raise. A `move` or `grip` that it cuts short must raise, and send nothing more.
        """
