"""From configuration to an executor."""

from collections.abc import Mapping

from clamp_core.cell.settings import ArmSettings, CellConfig, Limits
from clamp_core.cell.workspace import Workspace
from clamp_core.protocols import Perceiver, Planner
from clamp_core.robot.arm import Arm
from clamp_executor.loop.executor import Executor
from clamp_executor.loop.recovery import MAX_REPLANS
from clamp_executor.manipulation.grasps import GraspProposer
from clamp_executor.manipulation.grasps.geometric import GeometricGrasps
from clamp_executor.manipulation.grasps.graspgen import GraspGenClient
from clamp_executor.motion.envelope import ArmEnvelope
from clamp_executor.motion.guard import GuardedArm
from clamp_executor.primitives import Primitives
from clamp_executor.skills import Skill
from clamp_executor.skills.tabletop import TABLETOP_SKILLS


def build_executor(
    perceiver: Perceiver,
    planner: Planner,
    arm: Arm,
    workspace: Workspace,
    max_replans: int = MAX_REPLANS,
    limits: Limits | None = None,
    grasps: GraspProposer | None = None,
    skills: Mapping[str, Skill] = TABLETOP_SKILLS,
    arm_settings: ArmSettings | None = None,
) -> Executor:
    """The default limits are slow enough for a real arm, and the default tool is the xArm Gripper."""
    envelope = ArmEnvelope((arm_settings or ArmSettings()).tool_offset)
    guarded = GuardedArm(arm, limits or Limits(), envelope)
    robot = Primitives(guarded, perceiver, grasps or GeometricGrasps(), workspace)
    return Executor(robot, planner, skills, max_replans)


def build_grasps(config: CellConfig) -> GraspProposer:
    return (
        GraspGenClient(config.graspgen, config.graspgen_tool_depth) if config.graspgen else GeometricGrasps()
    )
