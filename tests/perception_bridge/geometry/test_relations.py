import pytest

from clamp_core.scene import Entity, Relation
from perception_bridge.geometry.fixtures import SeenFixture
from perception_bridge.geometry.relations import find_relations, find_states
from perception_bridge.geometry.support import Support
from tests.perception_bridge.clouds import CANISTER, DRAWER, patch


def thing(name, x=0.3, y=0.3):
    points = patch(x, y, 0.04, length=0.04)
    return Entity(name, name, "red", "object", (0, 0, 1, 1), (x, y, 0.02), (0.04,) * 3, points=points)


def seen(fixture, state):
    return SeenFixture("box", fixture, state, None, None, None)


def test_each_entity_has_one_relation_that_names_its_support():
    objects = [thing("apple"), thing("bowl"), thing("key")]
    supports = [Support("in", 1, 0.0), Support("on", None, 0.0), Support("in", None, 0.0, "box")]
    relations = find_relations(objects, supports, [seen(DRAWER, "open")])
    assert list(map(str, relations)) == ["apple in bowl", "bowl on table", "key in box", "box on table"]


@pytest.mark.parametrize(
    ("fixture", "state", "place", "rests_on", "blocks"),
    [
        (DRAWER, "closed", (0.58, 0.0), "table", True),
        (DRAWER, "closed", (0.58, 0.2), "table", False),
        (DRAWER, "closed", (0.4, 0.0), "box", False),
        (DRAWER, "open", (0.67, 0.0), "table", True),
        (CANISTER, "closed", (0.45, 0.1), "table", True),
        (CANISTER, "ajar", (0.45, 0.1), "table", True),
        (CANISTER, "open", (0.45, 0.1), "table", False),
    ],
)
def test_a_thing_on_the_table_blocks_the_part_that_needs_its_place(fixture, state, place, rests_on, blocks):
    states = find_states([thing("mug", *place)], [Relation("on", "mug", rests_on)], [seen(fixture, state)])
    blocking = [Relation("blocks", "mug", "box")] if blocks else []
    assert list(states) == [Relation(state, "box"), *blocking]
