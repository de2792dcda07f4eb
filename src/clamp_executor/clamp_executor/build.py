"""From configuration to an executor."""

from clamp_core.config import Workspace
from clamp_core.protocols import Arm, Perceiver, Planner
from clamp_executor.grasps.geometric import GeometricGrasps
from clamp_executor.loop import Executor
from clamp_executor.primitives import Primitives
from clamp_executor.skills.tabletop import TABLETOP_SKILLS


def build_executor(
    perceiver: Perceiver, planner: Planner, arm: Arm, workspace: Workspace, max_replans: int = 4
) -> Executor:
    return Executor(
        Primitives(arm, perceiver, GeometricGrasps(), workspace), planner, TABLETOP_SKILLS, max_replans
    )
