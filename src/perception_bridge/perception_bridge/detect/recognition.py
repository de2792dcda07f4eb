"""Settles by looks what depth leaves open: whether a piece is a part of its neighbour, or of the room.

A drill's battery and a scrap of the table's edge look like nothing that has a name. So may a user's own part,
which is why SAM, depth or colour must agree too.
"""

from collections.abc import Callable, Sequence

import numpy as np

from clamp_core.arrays import Floats, Mask
from perception_bridge.detect.canvas import Canvas
from perception_bridge.detect.pairs import Pair
from perception_bridge.detect.sam import Segment
from perception_bridge.detect.selection import is_at_edge, is_like_the_table, is_low
from perception_bridge.masks import area, touches_border, widened

NameFits = Callable[[Mask], Floats]
"""Returns the log-odds of each everyday name for what a mask shows."""

_NEAR = 0.012
"""Metres."""
_SURE_SCORE = 0.9
# Shares of a piece, and of a proposal.
_COVERED = 0.6
_FILLED = 0.7
# Log-odds.
_NAMELESS = -3.5
_POORLY_NAMED = -2.0
_WELL_NAMED = 0.0
_AS_GOOD = 0.3
_FAR_BETTER = 1.5
_FAR_WORSE = 2.0


def recognized(
    masks: Sequence[Mask], proposals: Sequence[Segment], canvas: Canvas, fits: NameFits
) -> list[Mask]:
    """Returns the masks with the parts joined to their things, and without the scraps."""
    sure = [proposal.mask for proposal in proposals if proposal.score > _SURE_SCORE]
    things: list[Mask] = []
    for piece in sorted(masks, key=area, reverse=True):
        around = widened(piece, canvas.pixels(_NEAR))
        for index, body in enumerate(things):
            if (around & body).any() and _belongs(piece, body, sure, canvas, fits):
                things[index] = body | piece
                break
        else:
            things.append(piece)
    return [mask for mask in things if not (_may_be_scrap(mask, canvas) and fits(mask).max() < _NAMELESS)]


def _outlined_together(piece: Mask, body: Mask, proposals: Sequence[Mask]) -> bool:
    def outlines_both(proposal: Mask) -> bool:
        covers = all(area(proposal & mask) > _COVERED * area(mask) for mask in (piece, body))
        return covers and area(proposal & (piece | body)) > _FILLED * area(proposal)

    return any(map(outlines_both, proposals))


def _belongs(piece: Mask, body: Mask, proposals: Sequence[Mask], canvas: Canvas, fits: NameFits) -> bool:
    pair = Pair(piece, body, canvas)
    if pair.share_a_rim() and fits(piece | body).max() > max(fits(piece).max(), fits(body).max()):
        return True
    if not _outlined_together(piece, body, proposals):
        return False
    if pair.are_inside_and_outside() and fits(piece).max() < _POORLY_NAMED:
        return True
    if pair.are_of_a_piece() and _is_part(piece, body, fits):
        return True
    return pair.touch and _make_another_thing(piece, body, fits)


def _make_another_thing(piece: Mask, body: Mask, fits: NameFits) -> bool:
    """A screen and a keyboard make a laptop. A block on a box makes nothing that has a better name."""
    parts = fits(piece), fits(body)
    # If each has a good name, looking at the two together is not worth its time.
    if min(part.max() for part in parts) > _WELL_NAMED:
        return False
    whole = fits(piece | body)
    return all(whole.max() > part.max() + _FAR_BETTER and whole.argmax() != part.argmax() for part in parts)


def _is_part(piece: Mask, body: Mask, fits: NameFits) -> bool:
    """The body looks no less like itself with the piece, and the piece alone looks like little."""
    own = fits(body)
    alone = fits(piece).max()
    if alone > own.max() - _AS_GOOD:
        return False
    together = fits(body | piece)[own.argmax()]
    return bool(together > own.max() - _AS_GOOD and alone < together - _FAR_WORSE)


def _may_be_scrap(mask: Mask, canvas: Canvas) -> bool:
    """Depth smears the room into the table's far edge, and rises here and there on the table itself."""
    # Inside a box, there is no table around to compare with.
    if np.isfinite(canvas.contrast[mask]).any() and is_like_the_table(mask, canvas):
        return is_low(mask, canvas) or is_at_edge(mask, canvas)
    return touches_border(mask) and is_at_edge(mask, canvas)
