"""Fixtures as entities, and what lies in them, on them or in their way."""

from collections.abc import Iterator, Sequence

import numpy as np

from clamp_core.arrays import Pixels
from clamp_core.scene import TABLE, Entity, Opening, Relation
from perception_bridge.colors import COLOR_NAMES, color_name, could_be, typical_color
from perception_bridge.geometry.fixtures import SeenFixture
from perception_bridge.geometry.lift import Shape, box_of
from perception_bridge.geometry.relations import Support

_BELOW_TOP = 0.012
_IN_THE_WAY = 0.02


def fixture_entity(seen: SeenFixture, image: Pixels, phrases: Sequence[str]) -> Entity:
    body, inside, rgb = seen.fixture.body, seen.fixture.inside, typical_color(image, seen.mask)
    words = seen.name.replace("-", "_").split("_")

    def matches(phrase: str) -> bool:
        *adjectives, noun = phrase.split() or [""]
        return noun == words[-1] and all(
            word in words or (word in COLOR_NAMES and could_be(word, rgb)) for word in adjectives
        )

    length, width, height = body.size
    # The near wall of an open one is seen from outside only, and the gripper must miss all of it.
    walls = [inside.outline(inside.top, 1.03)] * (seen.state == "open")
    return Entity(
        name=seen.name,
        label=" ".join(words),
        color=color_name(rgb),
        kind="fixture",
        box=box_of(seen.mask),
        position=body.center,
        extent=(max(length, width), min(length, width), height),
        yaw=body.yaw + (np.pi / 2 if width > length else 0),
        opening=Opening(inside.center[:2], min(inside.size[:2]) / 2, inside.bottom),
        phrases=tuple(filter(matches, phrases)),
        points=np.concatenate([seen.points, *walls]),
        handle=seen.handle,
    )


def support_among(fixtures: Sequence[SeenFixture], shape: Shape, support: Support) -> Support:
    """In place of the table, or of another shape in the same heap."""
    center = np.array([*shape.center, 0])
    for seen in fixtures:
        body, inside = seen.fixture.body, seen.fixture.inside
        if seen.state == "open" and inside.depth_of(center) > 0 and shape.lowest < inside.top:
            nested = support.kind == "in"
            return support if nested else Support("in", None, min(inside.bottom, shape.lowest), seen.name)
        tops = [(center, body.top)]
        if seen.fixture.kind == "lid" and seen.handle:
            rise = seen.handle.pose.position[2] - seen.fixture.shut[2]
            tops.append((seen.fixture.unmoved(center, seen.handle.pose), body.top + rise))
        for point, top in tops:
            if support.shape is None and body.depth_of(point) > 0 and shape.lowest > top - _BELOW_TOP:
                return Support("on", None, min(top, shape.lowest), seen.name)
    return support


def states_of(
    fixtures: Sequence[SeenFixture], entities: Sequence[Entity], relations: Sequence[Relation]
) -> Iterator[Relation]:
    for seen in fixtures:
        yield Relation(seen.state, seen.name)
        # Once a lid is parked, nothing on the table is in its way.
        for entity in () if (seen.fixture.kind, seen.state) == ("lid", "open") else entities:
            on_table = Relation("on", entity.name, TABLE) in relations
            if on_table and seen.fixture.sweeps(entity.points).mean() > _IN_THE_WAY:
                yield Relation("blocks", entity.name, seen.name)
