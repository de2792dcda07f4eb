"""What a rack is called. Its holes tell more than its looks do."""

import math
from collections.abc import Sequence
from dataclasses import replace

from clamp_core.cell.workspace import Workspace
from clamp_core.scene import Entity
from perception_bridge.naming.phrases import Match
from perception_bridge.tracks import Track

_NOUNS = ("rack", "holder")
_FEWEST_HOLES = 3
_SAME_HOLE = 0.001
"""Metres."""


def with_racks(matches: Sequence[Match], track: Track, phrases: Sequence[str]) -> list[Match]:
    """Returns the track's matches, to which "rack" and "blue rack" are added if it has rows of holes."""
    if len(track.shape.holes) < _FEWEST_HOLES:
        return list(matches)
    meant = [phrase for phrase in phrases for noun in _NOUNS if phrase in (noun, f"{track.color} {noun}")]
    return [match for match in matches if match.phrase not in meant] + [
        Match(one, 1.0, True) for one in meant
    ]


def as_taught_rack(entity: Entity, workspace: Workspace, phrases: Sequence[str]) -> Entity:
    """Gives the entity the name of the taught rack whose holes it has, if any."""
    for name, rack in workspace.racks:
        if any(math.dist(hole.center, rack.corner[:2]) < _SAME_HOLE for hole in entity.holes):
            words = name.replace("-", "_").split("_")
            same_noun = (phrase for phrase in phrases if phrase.split()[-1:] == words[-1:])
            meant = [phrase for phrase in same_noun if set(phrase.split()) <= {*words, entity.color}]
            return replace(entity, name=name, label=" ".join(words), phrases=(*entity.phrases, *meant))
    return entity
