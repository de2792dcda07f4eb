"""Every relation that perception reports.

To add one, give it a kind in `clamp_core.scene.Relation` and a function here, and list that in `find_states`.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from clamp_core.scene import TABLE, Entity, Relation
from perception_bridge.geometry.fixtures import SeenFixture
from perception_bridge.geometry.support import Support
from perception_bridge.stoves import knob_states

# Of a thing's points.
_SHARE_IN_THE_WAY = 0.02


def find_relations(
    objects: Sequence[Entity], supports: Sequence[Support], fixtures: Sequence[SeenFixture]
) -> tuple[Relation, ...]:
    """Returns what each object and each fixture rests `on` or `in`. `supports` has one for each object.

    As in `Scene.without`, what rests on a shape that is not among the objects is on the table.
    """
    relations = []
    for entity, support in zip(objects, supports, strict=True):
        if support.shape is None:
            relations.append(Relation(support.kind, entity.name, support.ground))
        elif support.shape < len(objects):
            relations.append(Relation(support.kind, entity.name, objects[support.shape].name))
        else:
            relations.append(Relation("on", entity.name, TABLE))
    relations += [Relation("on", seen.name, TABLE) for seen in fixtures]
    return tuple(relations)


def find_states(
    objects: Sequence[Entity], relations: Sequence[Relation], fixtures: Sequence[SeenFixture]
) -> tuple[Relation, ...]:
    """Returns all other relations: each fixture is `open`, `closed` or `ajar`, and things may block it.

    A knob is that of a hot plate.
    """
    states: list[Relation] = []
    for seen in fixtures:
        states.append(Relation(seen.state, seen.name))
        states += _blockers(seen, objects, relations)
        states += [Relation("blocks", other.name, seen.name) for other in fixtures if _overhangs(other, seen)]
    return (*states, *knob_states(objects))


def _overhangs(upper: SeenFixture, lower: SeenFixture) -> bool:
    """A drawer that is out keeps the gripper from those under it."""
    carcass, body = upper.fixture.carcass, lower.fixture.body
    is_in_chest = carcass and lower.fixture.carcass and carcass.depth_of(np.array(body.center)) > 0
    return bool(is_in_chest and upper.state != "closed" and upper.fixture.body.bottom > body.center[2])


def _blockers(
    seen: SeenFixture, objects: Sequence[Entity], relations: Sequence[Relation]
) -> Iterator[Relation]:
    """A thing blocks a fixture if it stands on the table where the lid, the drawer or the door goes."""
    # Once a lid is parked, nothing on the table is in its way.
    if seen.fixture.kind == "lid" and seen.state == "open":
        return
    for entity in objects:
        on_table = Relation("on", entity.name, TABLE) in relations
        if on_table and seen.fixture.sweeps(entity.points).mean() > _SHARE_IN_THE_WAY:
            yield Relation("blocks", entity.name, seen.name)
