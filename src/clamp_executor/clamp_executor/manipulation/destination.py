"""Where a load is to go."""

from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.scene import TABLE, Entity, Relation, Zone
from clamp_core.spatial import SPATIAL_RELATIONS, gap_between
from clamp_executor.failures import NoRoom, in_cm
from clamp_executor.manipulation.fitting import Fit


@dataclass(frozen=True, eq=False)
class Beside:
    """One of `SPATIAL_RELATIONS` to other things, as seen from a camera's 4x4 pose."""

    relation: str
    anchors: tuple[Entity, ...]
    camera: Floats

    def margin_of(self, thing: Entity) -> float:
        return SPATIAL_RELATIONS[self.relation].margin(thing, self.anchors, self.camera)

    def __str__(self) -> str:
        return f"{self.relation.replace('-', ' ')} {' and '.join(anchor.name for anchor in self.anchors)}"


@dataclass(frozen=True, eq=False)
class Destination:
    """In or on an entity, or else on the table: at `xy`, in an `area`, or wherever there is the most room."""

    base: Entity | None = None
    inside: bool = False
    xy: Floats | None = None
    area: Beside | Zone | None = None
    yaw: float | None = None
    """The direction that the load's length must have, in radians."""
    is_shared: bool = False
    """More is to come to the same place, so the load must leave it room."""

    def relation_of(self, name: str) -> Relation:
        return Relation("in" if self.inside else "on", name, self.base.name if self.base else TABLE)

    def no_room_for(self, thing: Entity, contents: int) -> NoRoom:
        """`contents` is how many things lie in or on the base."""
        base = self.base
        measures = f"it measures {in_cm(*thing.extent)}"
        if isinstance(self.area, Zone):
            measures += f", and the zone {in_cm(*np.ptp([self.area.x, self.area.y], axis=1))}"
        elif self.area and len(self.area.anchors) == 2:
            measures += f", and the gap {in_cm(max(0, gap_between(*self.area.anchors)))}"
        elif base and base.holes and self.inside:
            free = sum(not hole.filled for hole in base.holes)
            measures += f", and {free} of the {len(base.holes)} holes are free"
        elif base and base.opening and self.inside:
            size = in_cm(*Fit(thing, base, base.opening).size, base.top - base.opening.floor)
            measures += f", and the inside {size}"
            if contents:
                measures += f", with {contents} {'thing' if contents == 1 else 'things'} in it by then"
        return NoRoom(thing.name, str(self), measures)

    def __str__(self) -> str:
        if isinstance(self.area, Zone):
            return f"in {self.area.name}"
        if self.area:
            return str(self.area)
        return f"{'in' if self.inside else 'on'} {self.base.name}" if self.base else "on the table"
