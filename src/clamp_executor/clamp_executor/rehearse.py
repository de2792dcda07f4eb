"""Makes a plan valid in geometry too, with no arm and no camera: for a scene, in a cell."""

from dataclasses import replace

from clamp_core.cell.settings import CellConfig
from clamp_core.errors import ExecutionError
from clamp_core.plan import PlanRequest, PlanResult
from clamp_core.protocols import Planner
from clamp_core.robot import ik
from clamp_core.robot.model import Robot
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Scene
from clamp_executor.belief import Belief
from clamp_executor.build import build_grasps
from clamp_executor.loop.approval import guessed_fixtures
from clamp_executor.loop.falls import caution_of
from clamp_executor.loop.recovery import MAX_REPLANS, Recovery
from clamp_executor.loop.rehearsal import Rehearsal
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.guard import GuardedArm
from clamp_executor.motion.imagined_arm import ImaginedArm
from clamp_executor.motion.mover import Mover
from clamp_executor.result import sentence
from clamp_executor.skills.own import load_skills


def rehearsed(
    planner: Planner, request: PlanRequest, plan: PlanResult, config: CellConfig, robot: Robot | None = None
) -> PlanResult:
    """Returns the `plan`, or another for its goal, whose every step has a grasp, a place and a path.

    If there is none, the status is `refused`, and the message has the cause. The arm starts at the cell's
    viewing pose with an empty hand, and the request's scene must be in its base frame.
    """
    scene = request.scene
    if plan.status != "ok":
        return plan
    if scene is None or scene.held:
        return _refused(plan, "a rehearsal needs a scene in which the hand is empty")
    request = replace(request.settled_by(plan), skills_only=True)
    recovery = Recovery(MAX_REPLANS)
    in_goal = {name for part in plan.goal_entities for name in part}
    current = plan
    try:
        rehearsal = _rehearsal_in(scene, config, robot or config.robot_model())
        while current.status == "ok":
            verdict = rehearsal.of_plan(current.steps)
            if verdict.hindrance:
                recovery.lessons.learn(verdict.hindrance, in_goal)
            deviation = verdict.hindrance or recovery.lessons.learn_from_falls(verdict.falls)
            if deviation is None:
                cautions = (*map(caution_of, verdict.falls), *guessed_fixtures(current, scene))
                message = f"{current.message} Each step has been rehearsed.".strip()
                return replace(plan, steps=current.steps, cautions=cautions, message=message)
            recovery.count_replan(deviation)
            current = recovery.lessons.plan(planner.plan, request, lost=set())
    except ExecutionError as error:
        return _refused(plan, str(error))
    return _refused(plan, recovery.lessons.cause) if current.status == "no_plan" else current


def _rehearsal_in(scene: Scene, config: CellConfig, robot: Robot) -> Rehearsal:
    limits = config.limits
    pose = ToolPose(limits.viewing_pose, limits.viewing_yaw).matrix
    [posture], _ = ik.converge(robot, pose, ik.facing(robot, pose[:3, 3])[None])
    belief = Belief()
    belief.scene = scene
    belief.is_current = True
    arm = GuardedArm(ImaginedArm(robot, posture, robot.hand.max_gap), limits)
    # Whoever approves the plan checks behind tall things.
    vouches = (lambda *_: True) if config.approval else None
    mover = Mover(arm, belief, config.work_box, lambda: None, vouches)
    return Rehearsal(belief, mover, Hand(mover, belief, build_grasps(config)), load_skills(config.skills))


def _refused(plan: PlanResult, cause: str) -> PlanResult:
    return replace(plan, status="refused", message=sentence(cause), steps=())
