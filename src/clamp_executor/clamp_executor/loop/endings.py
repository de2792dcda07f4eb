"""Words how a task ended."""

from collections.abc import Iterable, Sequence

from clamp_core.arrays import Vector3
from clamp_core.errors import ExecutionError, RefusalError
from clamp_core.plan import PlanResult
from clamp_core.replies import unused_note
from clamp_core.scene import Scene
from clamp_executor.failures import Fall, in_cm
from clamp_executor.loop.goal_loop import LostSightError
from clamp_executor.loop.replies import Reply
from clamp_executor.result import TaskResult, sentence


def end_well(result: TaskResult, last: PlanResult, scene: Scene) -> None:
    """Report success. `last` is the planner's answer to the last look, which says that the goal holds."""
    hidden = {entity.name for entity in scene.entities if not entity.visible} - {scene.held}
    parts = zip(last.goal, last.goal_entities, strict=True)
    result.assumed = tuple(
        part for part, names in parts if part in last.assumed or hidden.intersection(names)
    )
    result.status = "ok"
    if not result.goal:
        result.message = "Every step is done."
    elif result.steps:
        result.message = "The goal is reached."
    else:
        result.message = "The goal already holds."
    if result.assumed:
        result.message += f" Assumed, since the camera cannot confirm it: {' '.join(result.assumed)}."
    _tell_of_disturbances(result)


def end_badly(result: TaskResult, error: ExecutionError | RefusalError, intruder: Vector3 | None) -> None:
    if not (result.steps or result.disturbances):
        result.status = "refused"
    if result.status != "refused":
        result.question = None
    if isinstance(error, RefusalError):
        result.understood = result.understood or error.understood
    result.message = sentence(str(error))
    if result.tidying:
        result.message += f" {result.tidying}"
    if intruder:
        x, y, z = intruder
        result.message += f" What stopped the arm is still at ({x:.2f}, {y:.2f}, {z:.2f})."
    _tell_of_disturbances(result, told=error.names if isinstance(error, LostSightError) else ())


def tell_of_falls(result: TaskResult, falls: Iterable[Fall]) -> None:
    told = [f"{fall.thing} fell up to {in_cm(fall.height)} into {fall.container}" for fall in falls]
    if told:
        result.message += f" The gripper could not go low enough, so {'; '.join(told)}."


def tell_of_unused(result: TaskResult, replies: Sequence[Reply]) -> None:
    if unused := [reply.text for reply in replies if reply.option is None]:
        result.message += f" {unused_note(unused)}"


def _tell_of_disturbances(result: TaskResult, told: Sequence[str] = ()) -> None:
    untold = [str(disturbance) for name, disturbance in result.disturbances.items() if name not in told]
    if untold:
        result.message += f" While the arm worked, {'; '.join(untold)}."
