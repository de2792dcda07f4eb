"""The primitives that ask about the table. They answer from the latest look."""

import logging
from collections.abc import Sequence

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.cell.fixtures import Fixture
from clamp_core.errors import ExecutionError
from clamp_core.robot.model import Robot
from clamp_core.scene import Entity, Hole, Scene, Zone
from clamp_executor.belief import Belief
from clamp_executor.motion.mover import Mover

log = logging.getLogger(__name__)


class Queries:
    """What a skill's check may do. Nothing here moves. An unknown name raises `ExecutionError`."""

    def __init__(self, belief: Belief, mover: Mover) -> None:
        self._mover = mover
        self._belief = belief

    @property
    def scene(self) -> Scene:
        return self._belief.scene

    @property
    def model(self) -> Robot:
        return self._mover.robot

    def get_obj_names(self) -> list[str]:
        return [entity.name for entity in self.scene.entities]

    def is_obj_visible(self, name: str) -> bool:
        entity = self.scene.entity(name)
        return entity is not None and entity.visible

    def get_obj_pos(self, name: str) -> Floats:
        """The centre, in the robot's base frame."""
        return np.array(self.entity(name).position)

    def get_bbox(self, name: str) -> tuple[Floats, Floats]:
        """The lowest and highest corner of the axis-aligned box."""
        entity = self.entity(name)
        low = entity.points[:, :2].min(axis=0)
        high = entity.points[:, :2].max(axis=0)
        return np.array([*low, entity.bottom]), np.array([*high, entity.top])

    def get_color(self, name: str) -> str:
        return self.entity(name).color

    def denormalize_xy(self, xy: Sequence[float]) -> Floats:
        """Map a point of the unit square onto the workspace's x and y."""
        low = np.array(self._mover.workspace.low[:2])
        high = np.array(self._mover.workspace.high[:2])
        return np.asarray(low + np.array(xy) * (high - low))

    def get_zone_names(self) -> list[str]:
        return [zone.name for zone in self.scene.zones]

    def get_zone(self, name: str) -> Zone:
        """Its `x` and `y` each go from the lower end to the higher."""
        zone = self.scene.zone(name)
        if zone is None:
            raise ExecutionError(f"there is no zone {name}. Show it with 'clamp teach {name} --kind zone'.")
        return zone

    def get_objs_in_zone(self, name: str) -> list[str]:
        zone = self.get_zone(name)
        placed = (entity for entity in self.scene.entities if entity.name != self.scene.held)
        return [entity.name for entity in placed if zone.depth_of(entity.position) >= 0]

    def get_holes(self, name: str) -> list[Hole]:
        """Those of a rack or a tray. Each has its `center`, and says whether it is `filled`."""
        return list(self.entity(name).holes)

    def say(self, message: str) -> None:
        log.info("%s", message)

    def entity(self, name: str) -> Entity:
        entity = self.scene.entity(name)
        if entity is None:
            raise ExecutionError(f"{name} is not in the scene")
        return entity

    def fixture(self, name: str) -> Fixture:
        fixture = dict(self._mover.workspace.fixtures).get(name)
        if fixture is None:
            raise ExecutionError(f"how {name} opens is not known. Show the arm with 'clamp teach'.")
        return fixture
