"""Which things a phrase means, when their names do not say: by a model's view of categories and qualities."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats, Mask
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.words import singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.things import Referent

# Log-odds.
_LIKELY = 0.0
_DOUBTFUL_MEMBER = -0.5
_SURE_MEMBER = 1.0
# Beside members that are this much clearer, a doubtful one is none.
_FAR_BELOW = 3.5
# Where things are sorted into several groups, most are in one of them.
_SURE_IN_SORTING = -1.5
_DOUBTFUL_IN_SORTING = -3.0
_LEAD_IN_SORTING = 1.0
# A beanie is among "the hats", but the model also counts a lemon among "the limes".
_SURE_OF_NARROW = 2.0


class Likeness(NamedTuple):
    sure: list[Referent]
    doubtful: list[Referent]
    ranked: list[Referent]
    """All that were asked about, the likeliest first."""


def in_group(
    judge: Judge, group: str, rivals: Sequence[str], things: Sequence[Referent], is_broad: bool
) -> Likeness:
    """For a category. The `rivals` are those that the request sends elsewhere, and a thing is in only one."""
    groups = sorted({group, *rivals})
    # A colour misleads the model, which takes a green apple for a citrus fruit, unless it may be the point.
    needs_looks = bool(rivals) or not english.LOOKS.keys().isdisjoint(group.split())
    odds, fits = judge.members(groups, [thing.spoken_name if needs_looks else thing.kind for thing in things])
    column = groups.index(group)
    own = odds[:, column]
    lead = fits[:, column] - np.delete(fits, column, axis=1).max(axis=1, initial=-np.inf)
    least_sure, least = (
        (_SURE_IN_SORTING, _DOUBTFUL_IN_SORTING) if rivals else (_SURE_MEMBER, _DOUBTFUL_MEMBER)
    )
    if not is_broad:
        least_sure, least = _SURE_OF_NARROW, _LIKELY
    is_sure = (own > least_sure) & (lead > _LEAD_IN_SORTING) & (own >= odds.max(axis=1))
    if not rivals and " " not in group:
        # Asked in one way only, the model counts what is used with tools, such as a bolt, among them.
        is_sure[is_sure] = judge.really_are(singular(group), [t.kind for t in compress(things, is_sure)]) > 0
    is_doubtful = ~is_sure & (own > least) & (lead >= 0)
    if is_sure.any():
        is_doubtful &= own > own[is_sure].min() - _FAR_BELOW
    # What such things are kept in is seldom one of them.
    is_doubtful &= np.array([not thing.stores for thing in things], bool)
    return _likeness(things, own, is_sure, is_doubtful)


def with_quality(judge: Judge, quality: str, things: Sequence[Referent]) -> Likeness:
    """For "the yellow things", among which a banana is, though its name does not say so."""
    odds = judge.have_quality(quality, [thing.spoken_name for thing in things])
    return _likeness(things, odds, odds > _SURE_MEMBER, (odds <= _SURE_MEMBER) & (odds > _DOUBTFUL_MEMBER))


def _likeness(things: Sequence[Referent], own: Floats, is_sure: Mask, is_doubtful: Mask) -> Likeness:
    return Likeness(
        list(compress(things, is_sure)),
        list(compress(things, is_doubtful)),
        [things[index] for index in np.argsort(-own, kind="stable")],
    )
