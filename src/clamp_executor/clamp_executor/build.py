"""From a cell's configuration to an executor. The commands and the node all come through here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from clamp_core.arrays import Floats
from clamp_core.cell.settings import Box, CellConfig, Limits
from clamp_core.convex import Convex
from clamp_core.depth_view import DepthView
from clamp_core.plan import PlanResult
from clamp_core.protocols import Perceiver, Planner
from clamp_core.robot.arm import Arm
from clamp_core.scene import Scene
from clamp_executor.belief import Belief
from clamp_executor.loop.executor import Executor
from clamp_executor.loop.recovery import MAX_REPLANS
from clamp_executor.manipulation.grasps import GraspProposer
from clamp_executor.manipulation.grasps.geometric import GeometricGrasps
from clamp_executor.manipulation.grasps.graspgen import GraspGenClient
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.guard import GuardedArm
from clamp_executor.motion.mover import Mover
from clamp_executor.motion.obstacle_boxes import with_obstacles
from clamp_executor.motion.surroundings import Vouches
from clamp_executor.records.writing import Records
from clamp_executor.skills import Skill
from clamp_executor.skills.own import load_skills


def build_executor(
    perceiver: Perceiver,
    planner: Planner,
    arm: Arm,
    config: CellConfig | None = None,
    *,
    skills: Mapping[str, Skill] | None = None,
    ask: Callable[[PlanResult, float], None] | None = None,
    onlooker: Vouches | None = None,
    record_notes: Mapping[str, Any] | None = None,
    max_replans: int = MAX_REPLANS,
    obstacles: Callable[[], Sequence[Box]] | None = None,
) -> Executor:
    """Wire an executor to its parts.

    Args:
        config: The cell. The default has limits slow enough for a real arm.
        skills: In place of those that the configuration names.
        ask: Shows a person a plan, waits for up to that many seconds, and raises `NotApprovedError`
            unless it is approved. Without it, or if the configuration turns approval off, nobody is asked.
        onlooker: In a simulator, checks behind tall things, as a person does before approving a plan.
        record_notes: Stored with each run's record, beside the configuration. None records nothing.
        obstacles: Gives further keep-out boxes. It is called before each look.
    """
    config = config or CellConfig()
    guarded = GuardedArm(arm, config.limits)
    if obstacles:
        perceiver = _WithObstacles(perceiver, guarded, config.limits, obstacles)
    belief = Belief()
    approver = (lambda plan: ask(plan, config.approval_timeout)) if ask and config.approval else None
    vouches = _checked_at_approval if approver else onlooker
    mover = Mover(guarded, belief, config.work_box, perceiver.peek, vouches if config.approval else None)
    hand = Hand(mover, belief, build_grasps(config))
    records = None
    if record_notes is not None:
        records = Records(config.records, {"cell": config.model_dump(mode="json"), **record_notes})
    skills = skills or load_skills(config.skills)
    return Executor(
        perceiver, planner, belief, mover, hand, skills, max_replans, approver, records, not config.approval
    )


@dataclass(frozen=True)
class _WithObstacles:
    """A perceiver that also brings the arm's keep-out boxes up to date."""

    perceiver: Perceiver
    arm: GuardedArm
    own_limits: Limits
    obstacles: Callable[[], Sequence[Box]]

    def perceive(self, phrases: Sequence[str] = (), robot: Sequence[Convex] = ()) -> Scene:
        self.arm.limits = with_obstacles(self.own_limits, self.obstacles())
        return self.perceiver.perceive(phrases, robot)

    def peek(self) -> DepthView | None:
        return self.perceiver.peek()


def _checked_at_approval(_hiding_places: Floats, _known: Floats) -> bool:
    """No plan runs until a person has been told where to look, and has approved it."""
    return True


def build_grasps(config: CellConfig) -> GraspProposer:
    if config.graspgen:
        return GraspGenClient(config.graspgen, config.graspgen_tool_depth)
    return GeometricGrasps()
