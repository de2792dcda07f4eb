"""Chooses one mask for each thing among SAM's overlapping proposals.

SAM outlines parts, things and groups of things, and is as sure of one as of another. A thing is the largest
mask that does not come apart into two things.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from clamp_core.arrays import Mask
from perception_bridge.detect.candidates import Candidate, candidates_from, could_be_thing
from perception_bridge.detect.canvas import Canvas
from perception_bridge.detect.pairs import Pair
from perception_bridge.detect.sam import Segment
from perception_bridge.masks import (
    area,
    filled,
    narrowed,
    opened,
    touches_border,
    union,
    widened,
    without_specks,
)

# SAM's scores.
_LEAST_SCORE = 0.4
_FAIR_SCORE = 0.8
_SURE_SCORE = 0.9
# Shares of a mask.
_INSIDE = 0.6
_MOST_OF_WHOLE = 0.97
_NEARLY_ALL = 0.9
_LEAST_NEW = 0.6
_MINOR = 0.25
_SPECK = 0.1
_MOST_SPLITS_TRIED = 10
_CRACK = 3
"""Pixels."""
# Metres.
_SLIVER = 0.005
_FLAT = 0.006
_LOW = 0.02
_SMALLEST_THING = 0.014
# CIELAB units.
_LIKE_THE_TABLE = 14


def select_objects(proposals: Sequence[Segment], canvas: Canvas) -> list[Mask]:
    """Returns one mask for each thing. The masks do not overlap."""
    candidates = candidates_from([one for one in proposals if one.score > _LEAST_SCORE], canvas)
    waiting = list(candidates)
    chosen: list[Candidate] = []
    taken = np.zeros(canvas.shape, bool)
    while waiting:
        candidate = max(waiting, key=_priority)
        waiting.remove(candidate)
        if area(candidate.mask & ~taken) < _LEAST_NEW * area(candidate.mask):
            continue
        mask = _without(candidate.mask, taken, canvas)
        if not could_be_thing(mask, canvas):
            continue
        fresh = Candidate(mask, candidate.score)
        if split := _split(fresh, candidates, canvas):
            part, rest = split
            waiting = [other for other in waiting if not _straddles(other, part, rest)]
            # SAM may offer no mask for a plate without the banana that is on it.
            waiting.append(rest)
        else:
            chosen.append(fresh)
            taken |= mask
    masks = [mask for mask in _joined(chosen, canvas) if not _is_of_the_table(mask, canvas)]
    return _completed(masks, canvas)


def _priority(candidate: Candidate) -> float:
    return candidate.size * min(candidate.score, _SURE_SCORE) ** 3


def _straddles(candidate: Candidate, part: Candidate, rest: Candidate) -> bool:
    """Whether only a box asked for it, and it holds one of two things and a slice of the other."""
    if candidate.is_pointed_at or not part.is_pointed_at:
        return False
    less, more = sorted(one.share_in(candidate) for one in (part, rest))
    return more > _NEARLY_ALL and _MINOR < less < _NEARLY_ALL


def _split(
    whole: Candidate, candidates: Sequence[Candidate], canvas: Canvas
) -> tuple[Candidate, Candidate] | None:
    """If a candidate within the whole is a thing of its own, returns it and the rest of the whole."""
    inside = [
        part
        for part in candidates
        if part.score >= min(_FAIR_SCORE, whole.score)
        and part.size < _MOST_OF_WHOLE * whole.size
        and part.share_in(whole) > _INSIDE
    ]
    for part in inside[:_MOST_SPLITS_TRIED]:
        rest = _without(whole.mask, part.mask, canvas)
        if not is_large_enough(rest, canvas):
            continue
        if Pair(part.mask & whole.mask, rest, canvas).are_two_things(part.is_pointed_at):
            return part, Candidate(rest, min(whole.score, _FAIR_SCORE))
    return None


def _joined(chosen: list[Candidate], canvas: Canvas) -> list[Mask]:
    """Joins to its thing each handle, cap or wall that was only outlined alone."""
    masks: list[Mask] = []
    everything = union((candidate.mask for candidate in chosen), canvas.shape)
    _, clumps = cv2.connectedComponents(widened(everything, 2).astype(np.uint8))
    for piece in sorted(chosen, key=lambda candidate: -candidate.size):
        around = widened(piece.mask, 3)
        contacts = [area(around & mask) for mask in masks]
        neighbours = [index for index in np.argsort(contacts)[::-1].tolist() if contacts[index]]
        owner = next((index for index in neighbours if _belongs(piece, masks[index], canvas)), None)
        if owner is None:
            clump = clumps == clumps[piece.mask][0]
            others = [index for index, mask in enumerate(masks) if not contacts[index] and clump[mask].any()]
            ends = (one for one in others if Pair(piece.mask, masks[one], canvas).are_ends_of_one_thing())
            owner = next(ends, None)
        if owner is not None:
            masks[owner] = masks[owner] | piece.mask
        elif is_large_enough(piece.mask, canvas):
            masks.append(piece.mask)
    return masks


def _belongs(piece: Candidate, body: Mask, canvas: Canvas) -> bool:
    is_doubtful = piece.score <= _FAIR_SCORE or area(piece.mask) < _MINOR * area(body)
    pair = Pair(piece.mask, body, canvas)
    return pair.are_plainly_one() or (pair.touch and is_doubtful and not pair.are_two_things())


def _completed(masks: list[Mask], canvas: Canvas) -> list[Mask]:
    """Gives each mask the unclaimed foreground within its outline, such as a label or the floor of a bowl."""
    free = ~union(masks, canvas.shape) & canvas.foreground
    completed = []
    for mask in sorted(masks, key=area):
        inner = filled(narrowed(widened(mask, _CRACK), _CRACK)) & free
        completed.append(mask | inner)
        free &= ~inner
    return completed


def _without(mask: Mask, other: Mask, canvas: Canvas) -> Mask:
    """Subtracting one mask from another leaves slivers along their edges."""
    if not (mask & other).any():
        return mask
    rest = mask & ~other
    solid = opened(rest, max(3, canvas.pixels(_SLIVER)) | 1)
    return without_specks(solid, _SPECK * area(solid))


def is_large_enough(mask: Mask, canvas: Canvas) -> bool:
    return area(mask & canvas.foreground) > canvas.pixels(_SMALLEST_THING) ** 2


def _is_of_the_table(mask: Mask, canvas: Canvas) -> bool:
    """A table may rise a little in the depth image, most of all at its far edge."""
    is_far = touches_border(mask) or is_at_edge(mask, canvas)
    return is_low(mask, canvas, _LOW if is_far else _FLAT) and is_like_the_table(mask, canvas)


def is_at_edge(mask: Mask, canvas: Canvas) -> bool:
    return bool((widened(mask, canvas.pixels(_LOW)) & canvas.beyond).any())


def is_low(mask: Mask, canvas: Canvas, most: float = _LOW) -> bool:
    heights = canvas.relief[mask & np.isfinite(canvas.relief)]
    return bool(len(heights) and np.median(heights) <= most)


def is_like_the_table(mask: Mask, canvas: Canvas) -> bool:
    contrasts = canvas.contrast[mask & np.isfinite(canvas.contrast)]
    return not len(contrasts) or bool(np.median(contrasts) <= _LIKE_THE_TABLE)
