"""What would make a step possible that failed in rehearsal: to move things first, or to grasp anew."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np

from clamp_core.cell.fixtures import Fixture
from clamp_core.errors import ExecutionError
from clamp_core.plan import Step
from clamp_core.robot.model import Robot
from clamp_core.scene import Entity, Scene
from clamp_core.spatial import gap_between
from clamp_executor.failures import Blocked, Failure, NoRoom, OutOfBounds, culprit_of
from clamp_executor.loop.deviation import NoWayYet
from clamp_executor.loop.imagination import Imagination
from clamp_executor.manipulation.feasibility import require_graspable
from clamp_executor.manipulation.fitting import is_round
from clamp_executor.skills.outlook import held_after, placing_step

# About as far as the gripper reaches sideways from its fingertips.
_IN_REACH = 0.1
_MOST_SUSPECTS = 6
_MUCH_LARGER = 1.2


def orders_for(
    failure: Failure, before: Imagination, steps: Sequence[Step], robot: Robot
) -> list[tuple[str, str]]:
    """Pairs of things, of which the first should be handled before the second. Empty if that is no help.

    The first of the `steps` has failed, on the table as it is `before` them.
    """
    thing = held_after(steps[0])
    if thing is None or before.scene.held or isinstance(failure, OutOfBounds):
        return []
    orders = []
    for other in _in_the_way(thing, failure, before, steps, robot):
        # What the plan itself has put in the way must come later. Anything else must go first.
        orders.append((thing, other) if other in before.moved else (other, thing))
    if not orders and isinstance(failure, NoRoom):
        return _largest_first(thing, before, steps)
    return orders


def long_ones_first(steps: Sequence[Step], scene: Scene) -> list[tuple[str, str]]:
    """Pairs of things for one tray, of which the first fits only lengthwise, and now comes later.

    It may just fit after the others in rehearsal, and not once they lie a few millimetres off.
    """
    orders = []
    put_in: dict[str, list[Entity]] = defaultdict(list)
    for picking, placing in pairwise(steps):
        thing = scene.entity(held_after(picking) or "")
        targets = (r.target for r in placing.expected if thing and (r.kind, r.subject) == ("in", thing.name))
        tray = scene.entity(next(targets, ""))
        if not (thing and tray and tray.opening) or is_round(tray.opening):
            continue
        width = 2 * tray.opening.radius
        if thing.extent[0] > width:
            orders += [(thing.name, other.name) for other in put_in[tray.name] if other.extent[0] < width]
        put_in[tray.name].append(thing)
    return orders


def under_drawers(steps: Sequence[Step], scene: Scene, fixtures: Mapping[str, Fixture]) -> NoWayYet | None:
    """The first thing that the plan picks up only once it has pulled a drawer out over it."""
    opened: list[str] = []
    picked = {scene.held}
    for step in steps:
        thing = scene.entity(held_after(step) or "")
        if thing and thing.name not in picked:
            picked.add(thing.name)
            for name in opened:
                body = fixtures[name].body
                overhead = np.array([*thing.position[:2], body.center[2]])
                if thing.top < body.bottom and fixtures[name].sweeps(overhead, thing.extent[1] / 2):
                    return NoWayYet(step, Blocked(name, thing.position[:2]), ((thing.name, name),))
        opened = [
            r.subject
            for r in step.expected
            if r.kind == "open" and r not in scene.states and r.subject in fixtures
        ]
    return None


def _in_the_way(
    thing: str, failure: Failure, before: Imagination, steps: Sequence[Step], robot: Robot
) -> list[str]:
    """As few things as must be gone for the first step to work."""

    def works_without(names: Collection[str]) -> bool:
        try:
            before.branch(without=names).do_first(steps)
        except ExecutionError:
            return False
        return True

    needed = _suspects(thing, failure, before.scene, steps, robot)
    if not (needed and works_without(needed)):
        return []
    for suspect in reversed(list(needed)):
        rest = [name for name in needed if name != suspect]
        if rest and works_without(rest):
            needed = rest
    return needed


def _suspects(thing: str, failure: Failure, scene: Scene, steps: Sequence[Step], robot: Robot) -> list[str]:
    """The loose things near the thing or its place, the likeliest first.

    What lies in that place stays, unless the plan takes it out anyway.
    """
    placing = placing_step(thing, steps)
    ends = [entity for entity in scene.entities if entity.name in (thing, *placing.arguments)]
    involved = {entity.name for entity in ends}
    at_place = scene.with_contents(involved - {thing}) - set(map(held_after, steps))
    gaps = {}
    for other in scene.entities:
        is_involved = other.name in at_place or not involved.isdisjoint(scene.with_contents([other.name]))
        if is_involved or other.name in scene.with_contents([thing]) or not _can_be_moved(other, robot):
            continue
        gap = min(gap_between(other, end) for end in ends)
        if other.name == culprit_of(failure):
            gaps[other.name] = -_IN_REACH
        elif gap < _IN_REACH:
            gaps[other.name] = gap
    return sorted(gaps, key=gaps.__getitem__)[:_MOST_SUSPECTS]


def _can_be_moved(entity: Entity, robot: Robot) -> bool:
    try:
        require_graspable(entity, robot)
    except ExecutionError:
        return False
    return entity.visible and entity.kind in ("object", "container") and not entity.holes


def _largest_first(thing: str, before: Imagination, steps: Sequence[Step]) -> list[tuple[str, str]]:
    """Of the things that the plan puts in the same place. A long one needs its room before that is cut up."""
    scene = before.scene
    there = scene.with_contents(set(placing_step(thing, steps).arguments) - {thing})
    lengths = {entity.name: entity.extent[0] for entity in scene.entities}
    order = dict.fromkeys([*(name for name in before.moved if name in there), thing])
    pairs = combinations(order, 2)
    return [(later, earlier) for earlier, later in pairs if lengths[later] > _MUCH_LARGER * lengths[earlier]]
