"""Chooses one mask for each object among SAM's overlapping proposals.

SAM's best-scored mask is usually the whole object. Geometry settles the rest: a mask within another is
a part of it (a handle, a logo, one face), unless it lies in it or is stacked with it.
"""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from clamp_core.arrays import Mask
from clamp_core.frame import Frame
from perception_bridge.detect.mask_judge import BORDER_PIXELS, MaskJudge
from perception_bridge.detect.sam import Segment
from perception_bridge.geometry.table import Tabletop
from perception_bridge.masks import area, union

# Shares of one mask that lie within another.
_PARTLY = 0.1
_MOSTLY = 0.7
_WHOLLY = 0.85
_REPEAT = 0.9
# Shares of a mask that must be new for it to complete an object, or to be an object by itself.
_NEW_TO_COMPLETE = 0.15
_NEW_TO_STAND_ALONE = 0.3
_MIN_NESTED_SCORE = 0.75


def select_objects(proposals: Sequence[Segment], frame: Frame, tabletop: Tabletop) -> list[Mask]:
    """Returns one mask for each object. The masks do not overlap."""
    judge = MaskJudge(frame, tabletop)
    chosen: list[Mask] = []
    for proposal in _distinct(proposals):
        chosen = _with_proposal(proposal, chosen, judge)
    chosen = _with_fragments_joined(chosen, judge)
    # SAM often takes in an object's shadow.
    near_objects = ndimage.binary_dilation(~tabletop.background, iterations=2 * BORDER_PIXELS)
    return [mask & near_objects for mask in chosen]


def _distinct(proposals: Sequence[Segment]) -> list[Segment]:
    """Returns the proposals with the best first, and without repeats."""
    kept: list[Segment] = []
    for proposal in sorted(proposals, key=lambda segment: -segment.score):
        if not any(_is_repeat(proposal.mask, other.mask) for other in kept):
            kept.append(proposal)
    return kept


def _with_proposal(proposal: Segment, chosen: list[Mask], judge: MaskJudge) -> list[Mask]:
    """Returns the chosen masks after a proposal has split one, been dropped, or added to them."""
    overlaps = [_share(proposal.mask, mask) for mask in chosen]
    overlap = max(overlaps, default=0)
    # SAM's mask of a plate may take in all of the banana on it, or only patches.
    if overlap > _PARTLY and (split := _split_off(proposal, overlaps.index(overlap), chosen, judge)):
        return split
    if overlap > _MOSTLY:
        return chosen
    return _with_remainder(proposal.mask, chosen, judge)


def _split_off(proposal: Segment, host: int, chosen: list[Mask], judge: MaskJudge) -> list[Mask] | None:
    """Takes the proposal out of the mask `host` as an object of its own. Returns None if it is none."""
    if proposal.score <= _MIN_NESTED_SCORE:
        return None
    mask = proposal.mask
    before = chosen[:host]
    after = chosen[host + 1 :]
    inner = mask & ~union(before + after, mask.shape)
    rest = _without_slivers(chosen[host] & ~mask)
    if _share(mask, inner) > _MOSTLY and judge.are_separate(inner, rest):
        return [*before, rest, *after, inner]
    return None


def _with_remainder(mask: Mask, chosen: list[Mask], judge: MaskJudge) -> list[Mask]:
    """Adds what is new in the mask as one object, together with the chosen masks that are its parts."""
    rest = _without_slivers(mask & ~union(chosen, mask.shape))
    if area(rest) < _NEW_TO_COMPLETE * area(mask) or not judge.is_large_enough(rest):
        return chosen
    parts = []
    others = []
    for other in chosen:
        if _share(other, mask) > _WHOLLY and judge.is_part(other, rest):
            parts.append(other)
        else:
            others.append(other)
    if parts or area(rest) > _NEW_TO_STAND_ALONE * area(mask):
        return [*others, rest | union(parts, mask.shape)]
    return chosen


def _with_fragments_joined(chosen: list[Mask], judge: MaskJudge) -> list[Mask]:
    """Joins each face or handle that was outlined alone to its object."""
    masks = list(chosen)
    for index in reversed(range(len(masks))):
        owner = judge.owner_of(masks[index], masks)
        if owner is not None:
            masks[owner] = masks[owner] | masks[index]
            del masks[index]
    return masks


def _is_repeat(first: Mask, second: Mask) -> bool:
    return _share(first, second) > _REPEAT and _share(second, first) > _REPEAT


def _share(mask: Mask, within: Mask) -> float:
    """Returns roughly how much of the mask lies within the other, from 0 to 1."""
    coarse = mask[::3, ::3]
    return area(coarse & within[::3, ::3]) / max(1, area(coarse))


def _without_slivers(mask: Mask) -> Mask:
    """Subtracting one mask from another leaves slivers along their edges."""
    solid = np.zeros_like(mask)
    for window in ndimage.find_objects(mask.astype(np.uint8)):
        solid[window] = ndimage.binary_opening(mask[window], iterations=2)
    return solid
