"""What a binding can perceive. To add an observation, give it an entry in the table."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

from clamp_core.scene import TABLE, Scene
from clamp_core.spatial import SPATIAL_RELATIONS, stands_so

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding

ObservationName = str
"""A key of `OBSERVATIONS`."""

Arguments = tuple[str, ...]


class Observation(NamedTuple):
    arity: int
    find: Callable[[Scene, Binding], list[Arguments]]
    """The arguments for which it holds in the scene."""
    wording: str = ""
    """The English for a predicate that is perceived in this way, whatever its name."""
    test: Callable[[Arguments, Scene], bool] | None = None
    """If it is much quicker to test one fact than to find them all."""

    def holds(self, arguments: Arguments, scene: Scene, binding: Binding) -> bool:
        return self.test(arguments, scene) if self.test else arguments in self.find(scene, binding)


def _resting(kind: str, scene: Scene, binding: Binding) -> list[Arguments]:
    relations = (relation for relation in scene.relations if relation.kind == kind)
    return [(r.subject, binding.table if r.target == TABLE else r.target) for r in relations]


def _in_state(kind: str, scene: Scene, _: Binding) -> list[Arguments]:
    return [(state.subject,) for state in scene.states if state.kind == kind]


def _pairs(kind: str, scene: Scene, _: Binding) -> list[Arguments]:
    return [(state.subject, state.target) for state in scene.states if state.kind == kind]


def _in_region(scene: Scene, binding: Binding) -> list[Arguments]:
    placed = [entity for entity in scene.entities if entity.name != scene.held]
    zones = [*scene.zones, *(region.named(name) for name, region in binding.regions.items())]
    return [(e.name, zone.name) for e in placed for zone in zones if zone.depth_of(e.position) >= 0]


def _spatial(relation: str) -> Observation:
    arity = 1 + SPATIAL_RELATIONS[relation].anchors
    test = partial(stands_so, relation)

    def find(scene: Scene, _: Binding) -> list[Arguments]:
        groups = permutations([entity.name for entity in scene.entities], arity)
        return [names for names in groups if test(names, scene)]

    return Observation(arity, find, relation.replace("-", " "), test)


def _on_table(scene: Scene, _: Binding) -> list[Arguments]:
    return [(relation.subject,) for relation in scene.relations if relation.target == TABLE]


def _held(scene: Scene, _: Binding) -> list[Arguments]:
    return [(scene.held,)] if scene.held else []


def _hand_empty(scene: Scene, _: Binding) -> list[Arguments]:
    return [] if scene.held else [()]


def _covered(scene: Scene, _: Binding) -> list[Arguments]:
    """A surface has room for more, so what lies on it does not cover it."""
    bases = {relation.target for relation in scene.relations if relation.kind == "on"}
    return [(entity.name,) for entity in scene.entities if entity.name in bases and entity.kind != "surface"]


def _clear(scene: Scene, binding: Binding) -> list[Arguments]:
    taken = {*_covered(scene, binding), *_held(scene, binding)}
    return [(entity.name,) for entity in scene.entities if (entity.name,) not in taken]


OBSERVATIONS: dict[ObservationName, Observation] = {
    "on": Observation(2, partial(_resting, "on"), "on"),
    "in": Observation(2, partial(_resting, "in"), "in"),
    "in-region": Observation(2, _in_region, "in"),
    "on-table": Observation(1, _on_table, "on the table"),
    "held": Observation(1, _held, "hold"),
    "covered": Observation(1, _covered),
    "clear": Observation(1, _clear),
    "hand-empty": Observation(0, _hand_empty),
    "open": Observation(1, partial(_in_state, "open")),
    "closed": Observation(1, partial(_in_state, "closed")),
    "ajar": Observation(1, partial(_in_state, "ajar")),
    "blocks": Observation(2, partial(_pairs, "blocks")),
    "knob-of": Observation(2, partial(_pairs, "knob-of")),
    **{relation: _spatial(relation) for relation in SPATIAL_RELATIONS},
}
