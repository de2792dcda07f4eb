"""The planner node. It needs no camera and no arm."""

import math
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from clamp_msgs.action import ComputePlan
from clamp_msgs.msg import EntityPose, EntitySet, Plan
from clamp_msgs.srv import GetPlan, Parse, Rehearse, ValidatePlan
from geometry_msgs.msg import PoseStamped

from clamp_core.config import Models
from clamp_core.errors import InputError
from clamp_core.interrupt import interrupted_by, time_limit
from clamp_core.plan import PlanRequest, Source
from clamp_core.program import collect_garbage_rarely
from clamp_core.ros.clients import ServiceCaller
from clamp_core.ros.codes import NoSceneError, raise_if_failed
from clamp_core.ros.conversions import (
    fact_from,
    image_from,
    scene_from,
    source_from,
    step_from,
    turn_from,
)
from clamp_core.ros.geometry import seconds_of
from clamp_core.ros.jobs import Job, StageReporter
from clamp_core.ros.lifecycle import ManagedNode
from clamp_core.ros.process import run_node
from clamp_core.ros.qos import LATCHED
from clamp_core.transforms import NANOSECONDS, stamp_of
from clamp_planner.build import PlannerFactory, build_guide
from clamp_planner.decode.settings import Decoding
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.planner import ConstrainedPlanner
from clamp_planner.ros.answers import fill, fill_details

_MAX_WAITING = 32
_CACHED_DOMAINS = 8
_DISCOVERY_SECONDS = 4.0


class PlannerNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("planner", _MAX_WAITING)
        self.declare(
            "domain", "", "A PDDL domain file, with its binding beside it. Empty for the bundled tabletop."
        )
        self.declare_models(
            model="Writes plans: a hub name, a folder, a URL, or none.",
            reader="Reads free wording: a hub name, a folder, a URL, or none.",
        )
        self.declare("guide", "count", "The lookahead: count, none, or the file of a trained guide.")
        self.declare("guide_weight", 1.0, "How much the lookahead counts beside the model.", (0.0, 1000.0))
        self.declare(
            "horizon", 0, "The most steps in a plan; 0 for a short plan's length plus one.", (0, 10_000)
        )
        self.declare("timeout", 60.0, "Seconds allowed for a request that sets no limit.", (0.001, 86_400.0))
        self.declare(
            "max_scene_age",
            60.0,
            "Seconds for which a published scene counts as recent; 0 for ever.",
            (0.0, 86_400.0),
        )
        self._latest: Any = None
        self._rehearser = ServiceCaller(self, Rehearse, "executor/rehearse")
        self.create_subscription(EntitySet, "perception/entities", self._remember, LATCHED)
        self.jobs.serve(GetPlan, "planner/plan", self._plan)
        self.jobs.serve_action(ComputePlan, "planner/compute_plan", self._plan)
        self.jobs.serve(Parse, "planner/parse", self._parse)
        self.jobs.serve(ValidatePlan, "planner/validate", self._validate)

    def set_up(self) -> None:
        setting = self.setting
        models = Models.of_profile(
            setting("profile"), planner=setting("model"), reader=setting("reader"), device=setting("device")
        )
        # Each request has its own time limit, which also covers the wait for its turn.
        decoding = Decoding(
            build_guide(setting("guide")),
            setting("horizon") or None,
            weight=setting("guide_weight"),
            timeout=math.inf,
        )
        factory = PlannerFactory(models, decoding)
        self._own = factory.from_file(Path(setting("domain") or BUNDLED_DOMAIN).expanduser())
        self._brought = lru_cache(_CACHED_DOMAINS)(factory.from_text)
        factory.load_models()
        self._own.require_guide_fits()

    def _remember(self, scene: Any) -> None:
        self._latest = scene

    def _planner(self, message: Any) -> ConstrainedPlanner:
        if message.domain.strip():
            return self._brought(Source(message.domain, "domain"), source_from(message.binding, "binding"))
        if message.binding.strip():
            raise InputError("A binding needs its domain. Give both, or neither.")
        return self._own

    def _parse(self, message: Any, result: Any, _: Job) -> None:
        result.phrases = list(self._planner(message).parse(message.instruction))

    def _plan(self, message: Any, result: Any, job: Job) -> None:
        request, scene = self._world(message, message.image)
        request = replace(
            request,
            instruction=message.instruction,
            banned=tuple(message.banned_actions),
            skills_only=message.skills_only or message.rehearse,
            lost=tuple(message.lost),
            postponed=tuple(message.postponed),
            stop_at_goal=message.stop_at_goal,
            look_inside=message.look_inside,
            tidy_up=message.tidy_up,
            replies=tuple(message.replies),
            conversation=tuple(map(turn_from, message.conversation)),
            confirm_open=message.confirm_open,
            handle_first=tuple(map(_pair_from, message.handle_first)),
            set_down=tuple(message.set_down),
            image=None if request.scene else image_from(message.image),
        )
        if message.rehearse and (message.domain.strip() or request.problem):
            raise InputError("Only a plan for a scene, in this node's own domain, can be rehearsed.")
        timeout = seconds_of(message.timeout) or self.setting("timeout")
        progress = StageReporter(job, ComputePlan.Feedback(stage="waiting"))
        with (
            time_limit(timeout),
            interrupted_by(progress),
            self.jobs.turn(),
        ):
            progress.stage("planning")
            planned = self._planner(message).plan(request)
        fill(result, planned)
        fill_details(result, planned)
        result.entities = [
            EntityPose(name=entity.name, pose=PoseStamped(header=scene.header, pose=entity.pose))
            for entity in scene.entities
        ]
        if message.rehearse and planned.steps:
            # The executor asks this node for its replans, so the turn must be over by now.
            self._rehearse(message, scene, result, timeout)

    def _rehearse(self, message: Any, scene: Any, result: Any, timeout: float) -> None:
        asked = Rehearse.Request(
            plan=result.plan,
            goal=" ".join(result.goal),
            rules="\n".join(result.rules),
            scene=scene,
            history=message.history,
            earlier=message.earlier,
            banned_actions=message.banned_actions,
        )
        result.plan = Plan()
        self._rehearser.await_server(_DISCOVERY_SECONDS)
        answer = self._rehearser.call(asked, timeout)
        raise_if_failed(answer)
        result.plan = answer.plan
        result.cautions = answer.cautions

    def _validate(self, message: Any, result: Any, _: Job) -> None:
        request, _scene = self._world(message)
        with time_limit(self.setting("timeout")):
            steps = list(map(step_from, message.plan.steps))
            checked = self._planner(message).check(request, steps, at_their_times=True)
        fill(result, checked)
        result.valid = checked.status == "ok"
        result.failed_step = checked.failed_step or 0

    def _world(self, message: Any, image: Any = None) -> tuple[PlanRequest, Any]:
        """What the request says is true and wanted, and the scene message that it rests on."""
        problem = source_from(message.problem, "problem")
        rules = source_from(message.rules, "rules")
        given = bool(message.scene.entities or message.scene.header.frame_id)
        scene = message.scene if given or problem else self._recent_scene()
        seen = scene_from(scene, image) if given or not problem else None
        history = tuple(map(step_from, message.history))
        earlier = tuple(map(fact_from, message.earlier))
        return PlanRequest("", message.goal.strip(), rules, problem, seen, history, earlier=earlier), scene

    def _recent_scene(self) -> Any:
        scene = self._latest
        topic = self.resolve_topic_name("perception/entities")
        advice = "Give a problem or a scene, or call perception/perceive first."
        if scene is None:
            raise NoSceneError(f"Nothing has been published on {topic}. {advice}")
        age = (self.get_clock().now().nanoseconds - stamp_of(scene.header)) / NANOSECONDS
        if 0 < self.setting("max_scene_age") < abs(age):
            raise NoSceneError(f"The scene on {topic} is {age:.0f} s old. {advice}")
        return scene


def _pair_from(message: Any) -> tuple[str, str]:
    if len(message.names) != 2:
        raise InputError("Each of handle_first is two names: the thing to handle first, and the other.")
    return message.names[0], message.names[1]


def main() -> None:
    collect_garbage_rarely()
    run_node(PlannerNode)
