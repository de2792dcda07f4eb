"""Starts the simulator and the three nodes, and runs a task through `executor/run_task`."""

import math
import os
import sys
from argparse import ArgumentParser, Namespace
from typing import Any, cast

from std_srvs.srv import Trigger

from clamp_bringup.cli.options import add_reply_option
from clamp_bringup.cli.outcome import BAD_INPUT, DONE, FAST_LABEL, INTERRUPTED, SOUND_NO
from clamp_bringup.cli.table_options import add_table_options
from clamp_bringup.ros.client import Client
from clamp_bringup.ros.simulated_cell import simulated_cell
from clamp_bringup.ros.stack import Stack
from clamp_bringup.sim_run.scoring import FormalTask, GoalScorer, formal_task
from clamp_core.config import NO_MODEL
from clamp_core.errors import ClampError, InputError
from clamp_core.interrupt import interrupted_by
from clamp_core.ros.clients import ServiceCaller
from clamp_core.ros.codes import raise_if_failed
from clamp_core.ros.conversions import scene_from
from clamp_core.scene import TABLE, Relation
from clamp_sim.build import world_for
from clamp_sim.tasks import DEFAULT_TASK, SimTask
from clamp_sim.true_scene import scene_with, true_scene

# The first start downloads the models.
_START_TIMEOUT = 3600
_SCORE_TIMEOUT = 10
_SAME_PLACE = 0.03


def main() -> int:
    parser = ArgumentParser(prog="make ros-demo ARGS=", description=__doc__)
    parser.add_argument("instruction", nargs="?", help="default: the task's own")
    add_reply_option(parser)
    add_table_options(parser)
    parser.add_argument(
        "--robot",
        metavar="NAME_OR_FILE",
        default="",
        help="a bundled robot or a robot file (the scene's or xarm7)",
    )
    parser.add_argument(
        "--fast", action="store_true", help="masks and names from the simulator's truth; no models"
    )
    parser.add_argument(
        "--namespace",
        default=f"clamp_demo_{os.getpid()}",
        help="by default one of its own, apart from any real arm",
    )
    try:
        return _run(parser.parse_args())
    except ClampError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _run(arguments: Namespace) -> int:
    scene = str(arguments.scene or "")
    task_name = "" if scene else arguments.task or DEFAULT_TASK
    task, parameters = simulated_cell(task_name, scene, arguments.seed, arguments.robot, config="")
    instruction = task.instruction if arguments.instruction is None else arguments.instruction
    if not instruction.strip():
        raise InputError("There is no instruction. Give one, or add 'instruction' to the scene.")
    judge = _Judge(task)
    with Stack(arguments.namespace) as stack:
        _start_nodes(stack, parameters, arguments.fast)
        with Client(arguments.namespace) as clamp, interrupted_by(stack.require_running):
            clamp.wait_until_ready(timeout=_START_TIMEOUT)
            formal = None
            if arguments.fast and arguments.instruction is None and task.goal:
                # With no model to read words such as "fruit", the task's own goal is given instead.
                formal = formal_task(task, _Glance(task, clamp.perceive()))
            formal = formal or FormalTask(goal=())
            result = clamp.run_task(
                instruction,
                " ".join(formal.goal),
                _show,
                rules="\n".join(formal.rules),
                replies=arguments.reply,
            )
            score = ServiceCaller(clamp.node, Trigger, "sim/score").call(Trigger.Request(), _SCORE_TIMEOUT)
    if result.understood:
        print(f"Understood: {result.understood}")
    print(result.error_msg or result.answer or f"Done: {' '.join(result.goal)}. Replans: {result.replans}.")
    if result.question.text:
        print(f"To answer, add --reply with one of: {'; '.join(result.question.options)}.")
    print(f"True in the simulator: {score.message}.")
    if arguments.fast:
        print(FAST_LABEL)
    if result.error_code or (instruction == task.instruction and judge.is_missed(score)):
        return SOUND_NO
    return DONE


def _start_nodes(stack: Stack, parameters: dict[str, dict[str, Any]], fast: bool) -> None:
    stack.start("sim", parameters["sim"])
    stack.start("perception", parameters["perception"] | ({"detector": "fast"} if fast else {}))
    stack.start("planner", {"model": NO_MODEL, "reader": NO_MODEL} if fast else {})
    stack.start("executor", parameters["executor"])


class _Glance:
    """Ties the task's bodies to the entities of a look before the run, by where they are."""

    def __init__(self, task: SimTask, look: Any) -> None:
        raise_if_failed(look)
        entities = scene_from(look.scene).entities
        self.names = {name: name for name in (TABLE, "", *(fitting.name for fitting in task.fittings))}
        for body in true_scene(world_for(task)).entities:
            distances = {entity.name: math.dist(entity.position, body.position) for entity in entities}
            near = [
                name for name in sorted(distances, key=distances.__getitem__) if distances[name] < _SAME_PLACE
            ]
            if near:
                self.names.setdefault(body.name, near[0])


class _Judge:
    """The simulator reads no PDDL, so a scene's goal is scored here, from the relations that it reports."""

    def __init__(self, task: SimTask) -> None:
        self._task = task
        if task.goal_formula:
            self._scorer = GoalScorer()
            self._start = true_scene(world_for(task))
            # A mistake in the goal is told before any node starts.
            self._scorer.read(task.goal_formula, self._start)

    def is_missed(self, score: Any) -> bool:
        """Whether the task has a goal, and that does not hold by this answer of `sim/score`."""
        if self._task.goal_formula is None:
            return bool(self._task.goal) and not score.success
        relations = []
        for text in score.message.split(", "):
            subject, kind, *target = text.split()
            relations.append(Relation(cast(Any, kind), subject, *target[:1]))
        return not self._scorer.holds(self._task.goal_formula, scene_with(self._start.entities, relations))


def _show(feedback: Any) -> None:
    line = f"Feedback: {feedback.stage}"
    if feedback.step.action:
        line += f" ({' '.join([feedback.step.action, *feedback.step.arguments])})"
    print(line, file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
