"""The seam between the executor and an arm."""

from typing import Protocol

from clamp_core.robot.poses import ToolPose


class Arm(Protocol):
    """Each call blocks until it is done, and raises `ExecutionError` if it cannot be."""

    def pose(self) -> ToolPose: ...

    def move(self, target: ToolPose, speed: float) -> None:
        """Move the tool in a straight line, at up to `speed` metres a second."""

    def grip(self, width: float) -> None:
        """Open or close the fingers to `width`, or until an object stops them."""

    def finger_gap(self) -> float: ...

    def stop(self) -> None: ...
