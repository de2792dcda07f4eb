"""Keeps MoveIt's planning scene up to date with the entities."""

import math
from typing import Any

import numpy as np
from shape_msgs.msg import SolidPrimitive

from clamp_core.ros.fields import interface
from clamp_core.ros.geometry import pose_message
from clamp_core.ros.moveit import OWN_PREFIX, PlanningScene
from clamp_core.scene import Entity, Scene
from clamp_core.transforms import matrix
from perception_bridge.solids import boxes_of

_SEEN_THROUGH = 0.02
_MOSTLY = 0.5


class CollisionObjects:
    def __init__(self, node: Any) -> None:
        self._moveit = PlanningScene(node)
        self._type = interface("moveit_msgs/msg/CollisionObject")
        self._written: dict[str, Entity] = {}

    def show(self, scene: Scene, header: Any) -> None:
        """An entity that is merely hidden stays. Any other object of ours that is not seen is removed."""
        kept = {name: entity for name, entity in self._written.items() if _is_hidden(entity, scene)}
        self._written = kept | {entity.name: entity for entity in scene.entities}
        wanted = {OWN_PREFIX + name for name in self._written}
        ours = (each.id for each in self._moveit.objects() if each.id.startswith(OWN_PREFIX))
        gone = [
            self._type(header=header, id=name, operation=self._type.REMOVE)
            for name in ours
            if name not in wanted
        ]
        self._moveit.change([*gone, *(self._added(entity, header) for entity in self._written.values())])

    def close(self) -> None:
        self._moveit.close()

    def _added(self, entity: Entity, header: Any) -> Any:
        added = self._type(header=header, id=OWN_PREFIX + entity.name, operation=self._type.ADD)
        added.pose = pose_message(matrix(entity.position, (0, 0, 0, 1)))
        for middle, size, yaw in boxes_of(entity):
            turn = (0, 0, math.sin(yaw / 2), math.cos(yaw / 2))
            added.primitives.append(
                SolidPrimitive(type=SolidPrimitive.BOX, dimensions=list(map(float, size)))
            )
            added.primitive_poses.append(
                pose_message(matrix(list(np.subtract(middle, entity.position)), turn))
            )
        return added


def _is_hidden(entity: Entity, scene: Scene) -> bool:
    """Whether something stands between the camera and most of the place where it was."""
    if scene.view is None or not len(entity.points):
        return False
    return bool(np.mean(scene.view.room_behind(entity.points) < -_SEEN_THROUGH) > _MOSTLY)
