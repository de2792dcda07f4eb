"""Instructions that name things by colour, position or category, with their true goals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.scene import Relation
from clamp_sim.mjcf import Placement

KINDS = ("Colour", "Position", "Category")

_CITRUS = ("orange", "lemon")
_FRUIT = ("apple", "banana", *_CITRUS)


class Task(NamedTuple):
    kind: str
    instruction: str
    goal: list[Relation]
    """Over the placements' names."""


def task_for(seed: int, placements: Sequence[Placement], camera_pose: Floats) -> Task:
    """For a table of `apple_in_bowl`. Kinds take turns, and so do the wordings of each."""
    turn, kind = divmod(seed, len(KINDS))
    names = [placed.name for placed in placements]
    blocks = [placed for placed in placements if placed.name.endswith("_block")]
    wordings = [_by_colour(blocks), _by_position(blocks, camera_pose), _by_category(names, blocks)][kind]
    return Task(KINDS[kind], *wordings[turn % len(wordings)])


def _by_colour(blocks: Sequence[Placement]) -> list[tuple[str, list[Relation]]]:
    first, second = (block.name for block in blocks)
    one, other = (name.removesuffix("_block") for name in (first, second))
    return [
        (f"put the {one} block in the bowl", [Relation("in", first, "bowl")]),
        (f"stack the {other} cube on the {one} one", [Relation("on", second, first)]),
        (
            f"put the {one} block on the plate and the {other} block in the bowl",
            [Relation("on", first, "plate"), Relation("in", second, "bowl")],
        ),
    ]


def _by_position(blocks: Sequence[Placement], camera_pose: Floats) -> list[tuple[str, list[Relation]]]:
    """As the camera sees them, and along the direction in which they differ more."""
    offsets = np.array([(block.x, block.y) for block in blocks]) - camera_pose[:2, 3]
    measures = {
        ("leftmost", "rightmost", "on the left"): offsets @ camera_pose[:2, 0],
        ("nearest", "farthest", "in front"): np.linalg.norm(offsets, axis=1),
    }
    (least, most, place), values = max(measures.items(), key=lambda pair: np.ptp(pair[1]))
    first, last = (blocks[index].name for index in np.argsort(values))
    return [
        (f"put the {least} block in the bowl", [Relation("in", first, "bowl")]),
        (f"put the {most} block on the plate", [Relation("on", last, "plate")]),
        (f"take the block {place} and put it on the plate", [Relation("on", first, "plate")]),
    ]


def _by_category(names: Sequence[str], blocks: Sequence[Placement]) -> list[tuple[str, list[Relation]]]:
    wordings = [
        ("put all the fruit in the bowl", [Relation("in", n, "bowl") for n in names if n in _FRUIT]),
        ("put every citrus fruit on the plate", [Relation("on", n, "plate") for n in names if n in _CITRUS]),
        ("put the toys in the bowl", [Relation("in", block.name, "bowl") for block in blocks]),
        ("put the apple in the drinking vessel", [Relation("in", "apple", n) for n in names if n == "mug"]),
    ]
    return [(instruction, goal) for instruction, goal in wordings if goal]
