"""MoveIt's planning scene, through the services of `move_group`."""

from collections.abc import Sequence
from typing import Any

from clamp_core.errors import SetupError
from clamp_core.ros.clients import ServiceCaller
from clamp_core.ros.codes import PeerLostError

OWN_PREFIX = "clamp/"
"""The start of the id of each collision object that stands for one of our entities."""

_TIMEOUT = 10.0


class PlanningScene:
    """Each method raises `ClampError` if MoveIt does not answer in time."""

    def __init__(self, node: Any) -> None:
        try:
            from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene
        except ImportError as error:
            raise SetupError(
                "The parameter moveit needs moveit_msgs. Install ros-DISTRO-moveit-msgs."
            ) from error
        self._get_type = GetPlanningScene
        self._apply_type = ApplyPlanningScene
        self._get = ServiceCaller(node, GetPlanningScene, "get_planning_scene")
        self._apply = ServiceCaller(node, ApplyPlanningScene, "apply_planning_scene")

    def objects(self) -> list[Any]:
        """The world's collision objects, with their shapes."""
        request = self._get_type.Request()
        request.components.components = request.components.WORLD_OBJECT_GEOMETRY
        return list(self._get.call(request, _TIMEOUT).scene.world.collision_objects)

    def change(self, objects: Sequence[Any]) -> None:
        """Adds, replaces or removes those collision objects, and leaves all else as it is."""
        request = self._apply_type.Request()
        request.scene.is_diff = True
        request.scene.robot_state.is_diff = True
        request.scene.world.collision_objects = list(objects)
        if not self._apply.call(request, _TIMEOUT).success:
            raise PeerLostError("MoveIt did not take the entities. Check that it knows the scene's frame.")

    def close(self) -> None:
        self._get.destroy()
        self._apply.destroy()
