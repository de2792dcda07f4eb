"""Grasps from above that hold only the top of a thing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from clamp_core.scene import Entity
from clamp_executor.manipulation.grasps import Grasp, GraspProposer
from clamp_executor.motion.gripper import lowest_height
from clamp_executor.motion.surroundings import Surroundings

_HOLD = 0.013
_FROM_ABOVE = 0.99


@dataclass(frozen=True)
class HighGrasps:
    """The first group of another's grasps, raised."""

    usual: GraspProposer

    def propose(self, entity: Entity, around: Surroundings) -> Iterator[list[Grasp]]:
        raised = []
        for grasp in next(iter(self.usual.propose(entity, around)), []):
            rise = entity.top - _HOLD - lowest_height(around.robot, grasp.pose, grasp.width)
            if rise > 0 and -grasp.pose[2, 2] > _FROM_ABOVE:
                pose = grasp.pose.copy()
                pose[2, 3] += rise
                raised.append(replace(grasp, pose=pose))
        yield raised
