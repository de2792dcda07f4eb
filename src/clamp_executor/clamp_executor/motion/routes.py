"""A whole move: out along one lane, across the open, and in along another."""

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_executor.failures import Failure, FailureError, NoPath
from clamp_executor.motion.cargo import HandState
from clamp_executor.motion.guard import Move, checked
from clamp_executor.motion.lanes import SPACING, Lane
from clamp_executor.motion.paths import blended, densified
from clamp_executor.motion.planning.search import ToolBounds, plan_path
from clamp_executor.motion.surroundings import Surroundings

# How far the arm goes on along the two lanes, beyond where it must, before it tries to go straight across.
_RISES = ((0.03, 0.03), (0.07, 0.03), (0.03, 0.07), (0.08, 0.08), (0.13, 0.08), (0.14, 0.14), (0.22, 0.22))
_SAG = 0.05


def route(
    out: Lane,
    into: Lane,
    hand: HandState,
    around: Surroundings,
    sets_down: bool = False,
    cruise: float | None = None,
    effort: float = 1.0,
) -> Move:
    """From the tight end of one lane to that of the other. Raises `ExecutionError` if no way is found.

    Args:
        sets_down: The load may end against something.
        cruise: A height to which the tool first rises, as far as it can, since things below may be unknown.
        effort: How long to search if no straight move will do. With 0, not at all.
    """
    if cruise is not None:
        out, into = (_from_height(lane, cruise, around) for lane in (out, into))
    crossing = _Crossing(out, into, hand, around, keeps_height=cruise is not None)
    last_out, last_in, across = crossing.straight() or crossing.searched(effort * around.effort)
    path = np.concatenate([out.postures[:last_out], across, into.postures[:last_in][::-1]])
    corners = range(last_out, last_out + len(across))
    span = (out.first_free, len(path) - 1 - into.first_free)
    path = blended(path, corners, span, crossing.is_clear)
    return checked(path, hand, around, out.touching, into.touching, sets_down)


class _Crossing:
    """The way between the open ends of two lanes: the last row of each that is used, and the postures."""

    def __init__(
        self, out: Lane, into: Lane, hand: HandState, around: Surroundings, keeps_height: bool
    ) -> None:
        self._out = out
        self._into = into
        self._around = around
        self._checker = around.checker(hand)
        self._ends = np.array([lane.postures[lane.first_free] for lane in (out, into)])
        tools = around.robot.tool_pose(self._ends)[:, :3, 3]
        box = around.limits.tool_box
        low = np.minimum(box.low, tools[0] - 1e-6)
        high = np.maximum(box.high, tools[0] + 1e-6)
        if keeps_height:
            low[2] = tools[:, 2].min() - _SAG
        self._bounds = ToolBounds(low, high, hand.cargo.upright if hand.cargo else None)

    def is_clear(self, postures: Floats) -> bool:
        is_allowed = self._bounds.allows(self._around.robot.tool_pose(postures)).all()
        return bool(is_allowed) and self._checker.first_hit(postures) is None

    def straight(self) -> tuple[int, int, Floats] | None:
        rows = dict.fromkeys((_row(self._out, first), _row(self._into, second)) for first, second in _RISES)
        for last_out, last_in in rows:
            across = np.array([self._out.postures[last_out], self._into.postures[last_in]])
            if self.is_clear(densified(across)):
                return last_out, last_in, across
        return None

    def searched(self, effort: float) -> tuple[int, int, Floats]:
        last_out, last_in = (_row(lane, _RISES[0][0]) for lane in (self._out, self._into))
        start = self._out.postures[last_out]
        goals = self._into.postures[last_in][None]
        across = plan_path(self._checker, start, goals, self._bounds, effort) if effort else None
        if across is None:
            raise FailureError(self._why_not())
        return last_out, last_in, across

    def _why_not(self) -> Failure:
        """What stands on the straight way is the likeliest cause."""
        robot = self._around.robot
        goal = vector3(robot.tool_pose(self._into.postures[0])[:3, 3])
        line = densified(self._ends)
        hit = self._checker.first_hit(line)
        if hit is None:
            return NoPath(goal)
        culprit = self._checker.culprit(line[hit])
        return NoPath(goal, self._around.blame_group(culprit, robot.tool_pose(line[hit])[:3, 3]))


def _row(lane: Lane, rise: float) -> int:
    return min(lane.first_free + round(rise / SPACING), len(lane.postures) - 1)


def _from_height(lane: Lane, height: float, around: Surroundings) -> Lane:
    """The same lane, which counts as open only from that height on."""
    heights = around.robot.tool_pose(lane.postures)[:, 2, 3]
    row = int(np.abs(heights - height).argmin())
    return Lane(lane.postures, max(row, lane.first_free), lane.touching)
