"""An arm that exists only to rehearse with. It is at the end of each move at once."""

from dataclasses import dataclass, field

from clamp_core.arrays import Floats
from clamp_core.robot.arm import Watch
from clamp_core.robot.model import Robot
from clamp_core.robot.trajectory import Trajectory


@dataclass
class ImaginedArm:
    robot: Robot
    posture: Floats
    gap: float
    paths: list[Floats] = field(default_factory=list)
    """The postures of each move so far."""

    def joints(self) -> Floats:
        return self.posture

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        self.paths.append(trajectory.positions)
        self.posture = trajectory.positions[-1]

    def grip(self, width: float) -> None:
        self.gap = width

    def finger_gap(self) -> float:
        return self.gap

    def stop(self) -> None:
        """It is never in motion."""
