"""Judges by depth and colour whether two masks show one thing or two. Lengths are in metres."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Mask
from perception_bridge.colors import spread_of
from perception_bridge.detect.canvas import Canvas
from perception_bridge.detect.piece import EDGE_ERROR, FEWEST_PIXELS, LEAST_STACKED, Piece
from perception_bridge.geometry.normals import dot
from perception_bridge.geometry.outline import Outline
from perception_bridge.masks import area, hull_of, narrowed, widened, window_around

_REACH = 2
"""Masks that are within twice this many pixels touch."""
# The side of a square as large as the smaller piece. Handles and caps are small; few things have large parts.
_SMALL = 0.035
_LARGE = 0.065
_JUMP = 0.008
_STEP = 0.004
_APART = 0.025
_RIM = 0.012
_SLIVER = 0.013
_LOW = 0.025
_THICKEST_TUBE = 0.03
_SLENDER = 2.6
"""Height over width."""
# Of the side of a piece.
_LEAST_STACKED_RATIO = 0.6
_LEAST_PAINTED_RATIO = 0.55
_SHORTEST_RIM = 1.3
_LONGEST_JOINT = 2.7
_LEAST_TURN = np.radians(12)
"""Of one block on another."""
# Cosines between normals, and between a normal and the vertical.
_PARALLEL = 0.95
_LEVEL = 0.8
# Shares of a piece, or of what is seen between two.
_ENCLOSED = 0.95
_LEAST_FLOOR = 0.1
_LEAST_IN_LINE = 0.6
_MOST_SEEN_BETWEEN = 0.15
# Shares of the border.
_FAINT_SEAM = 0.25
_CLEAR_SEAM = 0.6
_PARTLY_BROKEN = 0.45
_MOSTLY_BROKEN = 0.75
# CIELAB units.
_UNLIKE = 17
_OTHER_HUE = 0.15


class _Border(NamedTuple):
    broken: float
    """The share along which the surface jumps, steps or has a concave crease."""
    gap: float
    """How near the two come to each other."""


class Pair:
    """Two masks that do not overlap."""

    def __init__(self, first: Mask, second: Mask, canvas: Canvas) -> None:
        self._canvas = canvas
        self._window = window_around(first | second, _REACH)
        pieces = (Piece(mask, self._window, canvas) for mask in (first, second))
        self._minor, self._major = sorted(pieces, key=lambda piece: piece.side)
        self._contact = widened(self._minor.mask, _REACH) & widened(self._major.mask, _REACH)

    @property
    def touch(self) -> bool:
        """In the image."""
        return area(self._contact) > FEWEST_PIXELS

    @property
    def _are_measured(self) -> bool:
        return min(len(self._minor.points), len(self._major.points)) >= FEWEST_PIXELS

    def are_two_things(self, look_apart: bool = True) -> bool:
        """`look_apart` tells that SAM outlines one of them from a mere point. If not, only depth counts."""
        if not self._are_measured:
            return False
        if not self.touch:
            return not self.are_ends_of_one_thing()
        minor, major = self._minor, self._major
        if (
            min(minor.girth, major.girth) < _SLIVER
            or self._are_walls_of_one_vessel()
            or self.are_plainly_one()
        ):
            return False
        broken, gap = self._border
        is_sizeable = minor.side > _SMALL
        if gap > _APART and (is_sizeable or self._color_difference > _UNLIKE):
            return True
        if broken > _MOSTLY_BROKEN and self._lies_within():
            return True
        is_clear = look_apart or broken > _PARTLY_BROKEN or self._color_difference > 2 * _UNLIKE
        if self._are_stacked(is_clear) or (is_clear and self._lies_beside()):
            return True
        if self._color_difference < _UNLIKE and major.is_hollow and self._is_over_the_middle():
            # It is the floor of a bowl.
            return False
        is_large = minor.side > _LARGE and min(minor.girth, major.girth) > 2 * _SLIVER
        if is_large and broken > _PARTLY_BROKEN + self._ruggedness:
            return True
        is_compact_and_plain = is_sizeable and minor.is_compact and self._have_own_paints()
        if is_compact_and_plain and broken > _FAINT_SEAM and self._color_difference > 2.5 * _UNLIKE:
            return True
        # Colour makes up for some of what depth leaves in doubt.
        enough = _PARTLY_BROKEN if self._color_difference > 2.5 * _UNLIKE else _MOSTLY_BROKEN
        return look_apart and is_sizeable and broken > enough and self._color_difference > _UNLIKE

    def are_of_a_piece(self) -> bool:
        """Whether they have one colour, or one surface runs on from one to the other."""
        if not self._are_measured:
            return False
        if self._are_stacked(is_clear=False):
            return False
        if self._color_difference < _UNLIKE:
            return True
        return self.touch and self._border.broken < _FAINT_SEAM

    def are_inside_and_outside(self) -> bool:
        """Whether the minor one may be the mouth of the other, as of a cup that lies on its side."""
        minor, major = self._minor, self._major
        if not self._are_measured:
            return False
        return self.touch and minor.is_hollow and minor.top < major.top + _RIM and self._joint > 1

    def are_plainly_one(self) -> bool:
        """However sure SAM is of each."""
        if not (self._are_measured and self.touch):
            return False
        return self._are_floor_and_walls() or self._is_a_wall_of_the_other() or self._are_tube_and_cap()

    def _is_a_wall_of_the_other(self) -> bool:
        """An upright sheet of the same hue, at its edge, that ends at the height of its rim."""
        minor, major = self._minor, self._major
        if abs(minor.top - major.top) > _RIM or minor.top - minor.lowest < _JUMP or self._have_own_paints():
            return False
        is_sheet = np.sqrt(np.linalg.eigvalsh(np.cov(minor.points[:, :2].T))[0]) < _STEP / 2
        is_at_edge = abs(np.median(Outline(major.points).depth_of(minor.points))) < _RIM
        return bool(is_sheet and is_at_edge and major.lowest < major.top - LEAST_STACKED)

    def _are_tube_and_cap(self) -> bool:
        """Nobody stacks things that are this thin and tall."""
        lower, upper = sorted((self._minor, self._major), key=lambda piece: piece.top)
        girth = max(lower.girth, upper.girth)
        is_slender = girth < _THICKEST_TUBE and upper.top - lower.lowest > _SLENDER * girth
        is_in_line = (
            np.linalg.norm(lower.points[:, :2].mean(axis=0) - upper.points[:, :2].mean(axis=0)) < girth / 2
        )
        return bool(is_slender and is_in_line and abs(upper.lowest - lower.top) < _RIM)

    def _are_floor_and_walls(self) -> bool:
        """The floor of a tray has the hue of its walls, but catches more light, and a crease parts them."""
        floor, walls = sorted((self._minor, self._major), key=lambda piece: piece.top)
        is_at_their_foot = floor.top < walls.lowest + _JUMP and walls.top > floor.top + _RIM
        if not is_at_their_foot or floor.top - floor.lowest > _JUMP or self._have_own_paints():
            return False
        within = hull_of(walls.mask)
        is_enclosed = area(floor.mask & within) > _ENCLOSED * area(floor.mask)
        return is_enclosed and area(floor.mask) > _LEAST_FLOOR * area(within)

    def share_a_rim(self) -> bool:
        """Whether one shows only a hollow, and the other only the outer wall that stands before it."""
        if not (self._are_measured and self.touch):
            return False
        near, far = sorted((self._minor, self._major), key=_distance)
        if not far.is_hollow or near.is_hollow or abs(far.top - near.top) > _RIM or self._joint < 1:
            return False
        # An apple in a bowl may be as high as the rim, but its top is not at the edge.
        rim = near.points[near.points[:, 2] > near.top - _JUMP]
        return bool(np.median(Outline(np.concatenate([near.points, far.points])).depth_of(rim)) < _RIM)

    def _are_walls_of_one_vessel(self) -> bool:
        """The depth jumps from the near wall of a cup to the inside of the far one, but they share a rim."""
        pieces = self._minor, self._major
        if abs(self._minor.top - self._major.top) > _RIM or not max(pieces, key=_distance).is_hollow:
            return False
        rims = [piece.points[piece.points[:, 2] > piece.top - _RIM] for piece in pieces]
        if min(map(len, rims)) < 3 or self._joint < _SHORTEST_RIM:
            return False
        mouth = Outline(np.concatenate(rims))
        return all(np.median(mouth.depth_of(rim)) < _RIM for rim in rims)

    def are_ends_of_one_thing(self) -> bool:
        """Something in front may cut a thing in two. Then all that lies between the two is nearer."""
        minor, major = self._minor, self._major
        if len(minor.points) < FEWEST_PIXELS or self._color_difference > 2 * _UNLIKE:
            return False
        between = hull_of(minor.mask | major.mask) & ~hull_of(minor.mask) & ~hull_of(major.mask)
        depths = self._canvas.depth[self._window][between]
        if len(depths) > FEWEST_PIXELS:
            farther = max(_distance(minor), _distance(major))
            is_bare = self._canvas.bare[self._window][between]
            if np.mean(is_bare | (depths > farther + _APART)) > _MOST_SEEN_BETWEEN:
                return False
        # Each end lies in line with a face of the other. The tops of any two things may be in line.
        heights = minor.surface @ major.normals.T - dot(major.surface, major.normals)
        is_parallel = minor.normals @ major.normals.T > _PARALLEL
        is_in_line = np.asarray(((np.abs(heights) < _STEP) & is_parallel).any(axis=1))
        is_side = np.abs(minor.normals @ self._canvas.up) < _LEVEL
        sides_agree = is_side.sum() > FEWEST_PIXELS and is_in_line[is_side].mean() > _LEAST_IN_LINE
        return bool(sides_agree and is_in_line.mean() > _LEAST_IN_LINE and abs(minor.top - major.top) < _RIM)

    @cached_property
    def _ruggedness(self) -> float:
        """The share of seams within the pieces. On an intricate or a glassy thing, one more means little."""
        seams = self._canvas.seams[self._window]
        inset = 2 * self._canvas.pixels(EDGE_ERROR) + 1
        insides = (narrowed(piece.mask, inset) for piece in (self._minor, self._major))
        return 2 * min(area(inside & seams) / max(1, area(inside)) for inside in insides)

    @property
    def _joint(self) -> float:
        """The length of the border, in sides of the minor piece."""
        return float(area(self._contact) / (2 * _REACH) / np.sqrt(area(self._minor.mask)))

    @cached_property
    def _color_difference(self) -> float:
        return float(np.linalg.norm(self._minor.color - self._major.color))

    def _are_stacked(self, is_clear: bool) -> bool:
        """Depth hardly shows the joint between things that are stacked flush."""
        lower, upper = sorted((self._minor, self._major), key=lambda piece: piece.top)
        if upper.lowest < lower.top - _JUMP or not (lower.stands and upper.stands):
            return False
        least_ratio = _LEAST_PAINTED_RATIO if self._have_own_paints() else _LEAST_STACKED_RATIO
        if self._minor.side < least_ratio * self._major.side:
            return False
        # Seen from a corner, the lower of two blocks is a chevron, and long at the joint.
        if lower.is_block and upper.is_block and self._have_own_paints():
            return True
        # A lid, or a row of studs, is long at the joint for its size. The halves of a drill are not compact.
        is_pile = self._joint < _LONGEST_JOINT and lower.is_compact and upper.is_compact
        if not is_pile and self._border.broken < _PARTLY_BROKEN:
            return False
        if is_pile and (self._have_own_paints() or self._are_turned()):
            return True
        if not is_clear:
            return False
        seams = widened(self._canvas.seams[self._window], self._canvas.pixels(EDGE_ERROR))
        seam = seams[self._contact].mean() - self._ruggedness
        return bool(seam > _CLEAR_SEAM or (seam > _FAINT_SEAM and self._color_difference > _UNLIKE))

    def _have_own_paints(self) -> bool:
        """Whether each is of one hue all over, and the two differ, as a blue and a purple block do."""
        minor, major = self._minor.hues, self._major.hues
        difference = float(np.linalg.norm(np.median(minor, axis=0) - np.median(major, axis=0)))
        return difference > max(_OTHER_HUE, 4 * max(spread_of(minor), spread_of(major)))

    def _are_turned(self) -> bool:
        """Whether both have square sides, and one is turned on the other."""
        minor, major = self._minor.squareness, self._major.squareness
        turn = abs(np.angle(minor * major.conjugate())) / 4
        return bool(self._minor.is_square and self._major.is_square and turn > _LEAST_TURN)

    def _lies_beside(self) -> bool:
        """A pen on the table is too low for depth to show a border between it and a box."""
        minor, major = self._minor, self._major
        is_low = minor.rise < _LOW and major.top > minor.top + _LOW and not self._is_over_the_middle()
        is_in_full_view = area(self._contact) < area(minor.mask & ~narrowed(minor.mask, _REACH))
        return is_low and is_in_full_view and self._color_difference > 2 * _UNLIKE

    def _lies_within(self) -> bool:
        minor, major = self._minor, self._major
        is_above_floor = minor.top > major.lowest + _JUMP
        return major.is_hollow and not minor.is_hollow and is_above_floor and self._is_over_the_middle()

    def _is_over_the_middle(self) -> bool:
        """A handle or a cap juts out. What lies in a bowl or on a plate does not."""
        return bool(np.median(Outline(self._major.points).depth_of(self._minor.points)) > _RIM)

    @cached_property
    def _border(self) -> _Border:
        surface = self._canvas.surface[self._window]
        normals = self._canvas.normals[self._window]
        here = self._minor.nearest_to(self._contact)
        there = self._major.nearest_to(self._contact)
        step = surface[there] - surface[here]
        length = np.linalg.norm(step, axis=1)
        sideways = (
            np.hypot(here[0] - there[0], here[1] - there[1]) * surface[here][:, 2] / self._canvas.lens.fx
        )
        # How far each side is above the plane of the other.
        rise = dot(normals[here], step)
        fall = -dot(normals[there], step)
        jumps = length > _JUMP + 1.8 * sideways
        creases = rise + fall > 0.45 * length
        steps = (np.minimum(np.abs(rise), np.abs(fall)) > _STEP) & (rise * fall < 0)
        return _Border(float(np.mean(jumps | creases | steps)), float(np.percentile(length - sideways, 15)))


def _distance(piece: Piece) -> float:
    return float(np.median(piece.surface[:, 2]))
