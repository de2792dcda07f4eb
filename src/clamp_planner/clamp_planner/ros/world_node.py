"""The world node: a problem that other nodes edit, and tasks that run on their actions and services."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from clamp_msgs import msg
from clamp_msgs.action import RunTask
from clamp_msgs.srv import EditWorld, GetPlan

from clamp_core.config import NO_MODEL, Models
from clamp_core.errors import InputError
from clamp_core.files import read_pddl, read_source
from clamp_core.interrupt import time_limit
from clamp_core.plan import PlanRequest
from clamp_core.program import collect_garbage_rarely
from clamp_core.ros.codes import STATUS_CODES
from clamp_core.ros.conversions import question_message, source_from, step_from, step_message
from clamp_core.ros.geometry import seconds_of
from clamp_core.ros.jobs import Job
from clamp_core.ros.lifecycle import ManagedNode
from clamp_core.ros.process import run_node
from clamp_core.ros.qos import LATCHED
from clamp_planner.build import PlannerFactory
from clamp_planner.decode.settings import Decoding
from clamp_planner.pddl.arithmetic import value_fact
from clamp_planner.pddl.history import Facts
from clamp_planner.pddl.problem import write_problem
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.ros.answers import fill, fill_details
from clamp_planner.ros.performers import ActionPerformer, ServicePerformer
from clamp_planner.world.dispatch import MAX_REPLANS, Dispatcher, Task
from clamp_planner.world.edits import Edit
from clamp_planner.world.servers import read_servers
from clamp_planner.world.store import Version, World


class WorldNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("world")
        self.declare("domain", "", "A PDDL domain file.")
        self.declare("problem", "", "A PDDL problem file to start from. Empty for an empty world.")
        self.declare("actions", "", "The YAML file that names a ROS action or service for each action.")
        self.declare("model", NO_MODEL, "Writes plans: a hub name, a folder, a URL, or none.")
        self.declare("reader", NO_MODEL, "Reads free wording: a hub name, a folder, a URL, or none.")
        self.declare("device", Models.device, "A torch device, or auto.")
        self.declare("timeout", 60.0, "Seconds allowed for one plan.", (0.001, 86_400.0))
        self.declare("max_replans", MAX_REPLANS, "Replans before a task is given up.", (0, 10_000))
        self._performers: dict[str, ActionPerformer | ServicePerformer] = {}
        self._on_step_feedback: Callable[[str], None] = lambda _: None
        self._state = self.create_publisher(msg.World, "world/state", LATCHED)
        self.jobs.serve(EditWorld, "world/edit", self._edit)
        self.jobs.serve(GetPlan, "world/plan", self._plan)
        self.jobs.serve_action(RunTask, "world/run_task", self._run_task)

    def set_up(self) -> None:
        setting = self.setting
        if not setting("domain"):
            raise InputError("No domain was given. Set the parameter 'domain'.")
        models = Models(planner=setting("model"), reader=setting("reader"), device=setting("device"))
        factory = PlannerFactory(models, Decoding(timeout=setting("timeout")))
        planner = factory.from_file(self._path("domain"))
        self._world = World(planner.domain, self._publish)
        if setting("problem"):
            self._world.edit(Edit(read_pddl(self._path("problem"))))
        if setting("actions"):
            servers = read_servers(read_source(self._path("actions")), planner.domain)
            for name, server in servers.actions.items():
                parts = (self, name, servers, planner.domain)
                self._performers[name] = (
                    ActionPerformer(*parts, self._forward) if server.action else ServicePerformer(*parts)
                )
        factory.load_models()
        self._dispatcher = Dispatcher(self._world, planner, self._performers, setting("max_replans"))
        self._publish(self._world.now)

    def tear_down(self) -> None:
        while self._performers:
            self._performers.popitem()[1].close()

    def _path(self, parameter: str) -> Path:
        return Path(self.setting(parameter)).expanduser()

    def _forward(self, feedback: str) -> None:
        self._on_step_feedback(feedback)

    def _publish(self, version: Version) -> None:
        self._latest = _world_message(version, self._world)
        self._state.publish(self._latest)

    def _edit(self, request: Any, result: Any, _: Job) -> None:
        edit = Edit(
            source_from(request.problem, "problem"),
            request.remove_facts,
            request.remove_objects,
            request.add_objects,
            request.add_facts,
            request.goal,
            request.clear_goal,
        )
        with self._world.lock:
            self._world.edit(edit)
            result.world = self._latest

    def _plan(self, message: Any, result: Any, _: Job) -> None:
        if message.domain.strip() or message.problem.strip() or message.scene.entities:
            raise InputError(
                "This plans in the world. For a domain, problem or scene of your own, ask planner/plan."
            )
        request = replace(
            _request_from(message),
            banned=tuple(message.banned_actions),
            history=tuple(map(step_from, message.history)),
            confirm_open=message.confirm_open,
        )
        with time_limit(seconds_of(message.timeout) or self.setting("timeout")):
            planned = self._dispatcher.plan(request)
        fill(result, planned)
        fill_details(result, planned)

    def _run_task(self, goal: Any, result: Any, job: Job) -> None:
        tasks: list[Task] = []

        def report(task: Task) -> None:
            tasks[:] = [task]
            job.report(_feedback(task))

        with self.jobs.turn():
            self._on_step_feedback = lambda text: job.report(_feedback(tasks[0], text))
            try:
                job.report(RunTask.Feedback(stage="planning"))
                self._dispatcher.run(_request_from(goal), report)
            finally:
                self._on_step_feedback = lambda _: None
                for task in tasks:
                    _fill_ending(result, task)


def _request_from(message: Any) -> PlanRequest:
    rules = source_from(message.rules, "rules")
    return PlanRequest(message.instruction, message.goal.strip(), rules, replies=tuple(message.replies))


def _world_message(version: Version, world: World) -> Any:
    problem = version.problem
    constants = [value_fact(term, number) for term, number in problem.values.items()]
    derived: Facts = frozenset()
    # A domain may name objects that have yet to be added.
    if world.domain.axioms and all(use.name in problem.objects for use in world.domain.undeclared):
        derived = Semantics(world.domain, problem).with_derived(problem.init) - problem.init
    return msg.World(
        revision=version.revision,
        objects=list(problem.objects),
        types=list(problem.objects.values()),
        facts=sorted(map(str, [*problem.init, *constants])),
        derived=sorted(map(str, derived)),
        goal="" if problem.goal is None else str(problem.goal),
        problem=write_problem(problem, world.domain),
    )


def _feedback(task: Task, step_feedback: str = "") -> Any:
    feedback = RunTask.Feedback(
        stage="acting" if task.remaining else "planning",
        understood=task.understood,
        goal=list(task.plan.goal),
        rules=list(task.plan.rules),
        step_number=len(task.started),
        replans=task.replans,
        step_feedback=step_feedback,
    )
    if task.remaining:
        feedback.step, *feedback.remaining = map(step_message, task.remaining)
    return feedback


def _fill_ending(result: Any, task: Task) -> None:
    plan = task.plan
    result.understood = task.understood
    result.question = question_message(plan.question)
    result.is_open = plan.is_open
    result.goal = list(plan.goal)
    result.rules = list(plan.rules)
    result.steps = list(map(step_message, task.started))
    result.replans = task.replans
    result.error_code = STATUS_CODES[plan.status]
    result.error_msg = plan.message if result.error_code else ""


def main() -> None:
    collect_garbage_rarely()
    run_node(WorldNode)
