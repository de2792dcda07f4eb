"""Perception and the planner as other nodes, behind the protocols that the loop uses."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from clamp_msgs.action import ComputePlan, Perceive
from clamp_msgs.msg import DepthView as DepthViewMessage
from clamp_msgs.msg import Names, Plan
from clamp_msgs.srv import Parse, ValidatePlan
from rclpy.qos import QoSProfile, ReliabilityPolicy

from clamp_core.convex import Convex
from clamp_core.depth_view import PEEK_MAX_AGE, DepthView
from clamp_core.errors import CameraError
from clamp_core.plan import PlanRequest, PlanResult, Step
from clamp_core.ros.clients import ActionCaller, ServiceCaller
from clamp_core.ros.codes import STATUS_CODES, raise_if_failed
from clamp_core.ros.conversions import (
    fact_message,
    question_from,
    scene_from,
    scene_message,
    solid_message,
    step_from,
    step_message,
    turn_message,
    view_from,
)
from clamp_core.ros.geometry import duration, header, image_message
from clamp_core.scene import Scene
from clamp_core.transforms import NANOSECONDS, stamp_of
from clamp_executor.ros.inbox import Inbox

_STATUSES = {code: status for status, code in STATUS_CODES.items()}
# The planner's own limit should run out first, since its answer says more.
_ANSWER_MARGIN = 5.0
_CLOCK_TOLERANCE = NANOSECONDS // 2
_NEWEST_ONLY = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class RemotePerceiver:
    def __init__(self, node: Any, base_frame: Callable[[], str]) -> None:
        self._node = node
        self._base_frame = base_frame
        self._perceive = ActionCaller(node, Perceive, "perception/perceive")
        self._depth = Inbox(node, DepthViewMessage, "perception/depth", _NEWEST_ONLY)

    def perceive(self, phrases: Sequence[str] = (), robot: Sequence[Convex] = ()) -> Scene:
        asked = self._node.get_clock().now().nanoseconds
        goal = Perceive.Goal(phrases=list(phrases), robot=list(map(solid_message, robot)))
        result = self._perceive.call(goal, self._node.setting("perceive_timeout"))
        raise_if_failed(result)
        frame = result.scene.header.frame_id
        if frame != self._base_frame():
            raise CameraError(
                f"The scene is in '{frame}', but the arm moves in '{self._base_frame()}'. "
                "Give the camera's pose, and set perception's base_frame to the arm's."
            )
        if stamp_of(result.scene.header) < asked - _CLOCK_TOLERANCE:
            raise CameraError(
                "The scene was taken before it was asked for, as from a bag. The arm needs a live camera."
            )
        return scene_from(result.scene, result.image, result.view)

    def peek(self) -> DepthView | None:
        """An old view is dropped, since it shows the arm where the watch no longer expects it."""
        messages = self._depth.take()
        if not messages:
            return None
        newest = messages[-1]
        age = (self._node.get_clock().now().nanoseconds - stamp_of(newest.header)) / NANOSECONDS
        if age > PEEK_MAX_AGE or newest.header.frame_id != self._base_frame():
            return None
        return view_from(newest)


class RemotePlanner:
    def __init__(self, node: Any, base_frame: Callable[[], str]) -> None:
        self._node = node
        self._base_frame = base_frame
        self._parse = ServiceCaller(node, Parse, "planner/parse")
        self._validate = ServiceCaller(node, ValidatePlan, "planner/validate")
        self._compute = ActionCaller(node, ComputePlan, "planner/compute_plan")

    def parse(self, instruction: str) -> tuple[str, ...]:
        response = self._parse.call(Parse.Request(instruction=instruction), self._timeout)
        raise_if_failed(response)
        return tuple(response.phrases)

    def plan(self, request: PlanRequest) -> PlanResult:
        goal = ComputePlan.Goal(
            instruction=request.instruction,
            banned_actions=list(map(str, request.banned)),
            skills_only=request.skills_only,
            lost=list(request.lost),
            postponed=list(request.postponed),
            stop_at_goal=request.stop_at_goal,
            look_inside=request.look_inside,
            tidy_up=request.tidy_up,
            replies=list(request.replies),
            conversation=list(map(turn_message, request.conversation)),
            confirm_open=request.confirm_open,
            handle_first=[Names(names=list(pair)) for pair in request.handle_first],
            set_down=list(request.set_down),
            timeout=duration(self._timeout),
            **self._situation(request),
        )
        if request.scene and request.scene.image is not None:
            goal.image = image_message(request.scene.image, "rgb8", goal.scene.header)
        result = self._compute.call(goal, self._timeout + _ANSWER_MARGIN)
        return replace(
            _plan_result(result),
            assumed=tuple(result.assumed),
            unreachable=tuple(result.unreachable),
            hiding_places=tuple(result.hiding_places),
            question=question_from(result.question),
            is_open=result.is_open,
        )

    def check(self, request: PlanRequest, steps: Sequence[Step]) -> PlanResult:
        # The arm does one step after another, whatever times they have.
        plan = Plan(steps=[step_message(replace(step, start=None, duration=None)) for step in steps])
        asked = ValidatePlan.Request(plan=plan, **self._situation(request))
        return _plan_result(self._validate.call(asked, self._timeout))

    @property
    def _timeout(self) -> float:
        return float(self._node.setting("plan_timeout"))

    def _situation(self, request: PlanRequest) -> dict[str, Any]:
        stamped = header(self._base_frame(), self._node.get_clock().now().nanoseconds)
        return {
            "goal": request.goal,
            "rules": request.rules.text if request.rules else "",
            "scene": scene_message(request.scene or Scene((), ()), stamped),
            "history": list(map(step_message, request.history)),
            "earlier": list(map(fact_message, request.earlier)),
        }


def _plan_result(result: Any) -> PlanResult:
    """The fields that the answers to planning and to validating share."""
    if result.error_code not in _STATUSES:
        raise_if_failed(result)
    return PlanResult(
        _STATUSES[result.error_code],
        result.error_msg,
        understood=result.understood,
        goal=tuple(result.goal),
        goal_entities=tuple(tuple(part.names) for part in result.goal_entities),
        rules=tuple(result.rules),
        rule_entities=tuple(result.rule_entities),
        steps=tuple(map(step_from, result.plan.steps)),
    )
