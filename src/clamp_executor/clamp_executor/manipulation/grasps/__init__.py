"""Where to take hold of an entity."""

from dataclasses import dataclass
from typing import Protocol

from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Entity, Scene


@dataclass(frozen=True)
class Grasp:
    pose: ToolPose
    gap: float
    """How far apart the fingers are as they come down."""


class GraspProposer(Protocol):
    def propose(self, entity: Entity, scene: Scene) -> list[Grasp]:
        """Grasps that touch nothing else in the scene, best first."""
