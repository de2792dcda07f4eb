"""A hot plate is known by the knob beside it. Its looks are those of any tray or disc."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from clamp_core.knobs import ridge_of
from clamp_core.scene import Entity, Relation
from clamp_core.spatial import gap_between

_NOUNS = ("stove", "stovetop", "burner", "hob", "cooktop", "cooker")
# Metres.
_BESIDE = 0.04
_NARROWEST = 0.14


def knob_states(objects: Sequence[Entity]) -> Iterator[Relation]:
    """Each knob is that of the nearest flat top, if that is right beside it."""
    tops = [entity for entity in objects if entity.kind == "surface" and entity.extent[1] > _NARROWEST]
    for knob in (entity for entity in objects if tops and entity.kind == "object" and ridge_of(entity)):
        gaps = {top.name: gap_between(knob, top) for top in tops}
        nearest = min(gaps, key=gaps.__getitem__)
        if gaps[nearest] < _BESIDE:
            yield Relation("knob-of", knob.name, nearest)


def with_stoves(objects: Sequence[Entity], phrases: Sequence[str]) -> list[Entity]:
    knobs = list(knob_states(objects))
    return [_as_stove(entity, knobs, phrases) for entity in objects]


def _as_stove(entity: Entity, knobs: Sequence[Relation], phrases: Sequence[str]) -> Entity:
    """If it has a knob, it is a stove. Further words, such as a colour, must come near its looks."""
    if not any(knob.target == entity.name for knob in knobs):
        return entity
    near = [phrase for phrase in entity.near_phrases if phrase.split()[-1] in _NOUNS]
    meant = [phrase for phrase in phrases if phrase in (*_NOUNS, *near) and phrase not in entity.phrases]
    return replace(entity, phrases=(*entity.phrases, *meant))
