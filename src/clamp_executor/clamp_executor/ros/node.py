"""The executor node: the closed loop, with the other parts reached over ROS."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from clamp_msgs.action import ExecutePlan, RunTask
from clamp_msgs.msg import Plan
from clamp_msgs.srv import Rehearse, Reset
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from clamp_core.cell.address import Address
from clamp_core.cell.wrist_mount import WristMount
from clamp_core.errors import ClampError, DeadlineError, InputError, RefusalError
from clamp_core.interrupt import interrupted_by, time_limit
from clamp_core.plan import PlanRequest, Source
from clamp_core.ros.clients import Deadline, Pulse
from clamp_core.ros.codes import PeerLostError
from clamp_core.ros.conversions import (
    fact_from,
    question_message,
    scene_from,
    source_from,
    step_from,
    step_message,
)
from clamp_core.ros.jobs import Job
from clamp_core.ros.lifecycle import ManagedNode
from clamp_core.ros.process import run_node
from clamp_core.schemas import read_yaml
from clamp_executor.arms.xarm.driver import XArm7
from clamp_executor.arms.xarm.emulated_cell import adopt_emulated_cell
from clamp_executor.build import build_executor
from clamp_executor.loop.recovery import MAX_REPLANS
from clamp_executor.motion.obstacle_boxes import with_obstacles
from clamp_executor.rehearse import rehearsed
from clamp_executor.result import Progress, TaskResult
from clamp_executor.ros.approvals import Approvals
from clamp_executor.ros.arm_state import PublishedXArm
from clamp_executor.ros.control.arm import ControlArm
from clamp_executor.ros.control.settings import control_settings, declare_control_parameters
from clamp_executor.ros.moveit_obstacles import MoveItObstacles
from clamp_executor.ros.peers import RemotePerceiver, RemotePlanner
from clamp_executor.ros.reporting import feedback_sender, fill_ending
from clamp_executor.talk.dialogue import STOPPED, Dialogue
from clamp_executor.talk.utterances import is_stop, may_mean_stop


class ExecutorNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("executor")
        self.declare_workspace()
        self.declare(
            "max_replans", MAX_REPLANS, "Replans that come no nearer, before a task is given up.", (0, 100)
        )
        self.declare(
            "peer_timeout", 4.0, "Seconds of silence after which another node counts as lost.", (0.5, 600.0)
        )
        self.declare("perceive_timeout", 180.0, "Seconds allowed for one look.", (0.1, 3600.0))
        self.declare("plan_timeout", 120.0, "Seconds allowed for one plan.", (0.1, 3600.0))
        self.declare("task_timeout", 1800.0, "Seconds allowed for a whole task.", (0.1, 86_400.0))
        self.declare("robot", "", "A bundled robot's name, or a robot file. Empty for the configuration's.")
        self.declare("robot_ip", "", "The address of an xArm7's controller. With none, ros2_control is used.")
        self.declare("hardware", False, "Need a robot address, and never fall back on ros2_control.")
        self.declare("approval", True, "Unless the arm is simulated, wait until a person approves each plan.")
        self.declare("simulated_wrist_camera", "", "YAML that sim.launch.py writes for a scene with one.")
        self.declare("moveit", False, "Keep out of the collision objects of MoveIt's planning scene.")
        declare_control_parameters(self)
        self._moveit: MoveItObstacles | None = None
        self._arm: ControlArm | PublishedXArm | None = None
        self._base_frame = ""
        self._perceiver = RemotePerceiver(self, lambda: self._base_frame)
        self._planner = RemotePlanner(self, lambda: self._base_frame)
        self._pulses = {name: Pulse(self, Empty, f"{name}/heartbeat") for name in ("perception", "planner")}
        self._approvals = Approvals(self, lambda: self._base_frame)
        self.jobs.serve_action(RunTask, "executor/run_task", self._run_task)
        self.jobs.serve_action(ExecutePlan, "executor/execute_plan", self._execute_plan)
        self.jobs.serve(Reset, "executor/reset", self._reset)
        self.jobs.serve(Rehearse, "executor/rehearse", self._rehearse)
        self.create_service(Trigger, "executor/stop", self._stop)

    def set_up(self) -> None:
        config = self.cell_config().with_robot(self.setting("robot"))
        self._patience = float(self.setting("peer_timeout"))
        address = self.setting("robot_ip") or config.robot_ip
        simulated = False
        driver: XArm7 | ControlArm
        if address or self.setting("hardware"):
            driver = XArm7(Address.parse(address), config)
            self._arm = PublishedXArm(self, driver)
            driver.claim(self.get_namespace())
            config = adopt_emulated_cell(config, driver)
        else:
            robot = config.robot_model()
            if text := self.setting("simulated_wrist_camera"):
                mount = read_yaml(Source(text, "simulated_wrist_camera"), WristMount)
                robot = robot.with_shape_on_tool(mount.housing)
                config = config.with_usual_viewing_pose(mount.viewing_pose, mount.viewing_yaw)
            self._arm = driver = ControlArm(self, robot, control_settings(self, robot))
            simulated = self.setting("simulated")
            if simulated:
                config = config if self.setting("config") else config.at_simulated_speed()
        self._base_frame = driver.robot.base
        self._config = config
        self._robot = driver.robot
        if self.setting("moveit"):
            self._moveit = MoveItObstacles(self, self._base_frame, config.limits.table_height)
        executor = build_executor(
            self._perceiver,
            self._planner,
            driver,
            config,
            ask=self._approvals.ask if self.setting("approval") and not simulated else None,
            record_notes={},
            max_replans=self.setting("max_replans"),
            obstacles=self._moveit.read if self._moveit else None,
        )
        self._dialogue = Dialogue(executor, driver.stop, self._arm.engaged)

    def tear_down(self) -> None:
        if self._arm:
            self._arm.close()
        if self._moveit:
            self._moveit.close()
        self._arm = self._moveit = None

    def trouble(self) -> ClampError | None:
        return self._absence() or self._owned_arm.fault

    def is_ready(self) -> bool:
        return self.jobs.accepting and not self._absence()

    @property
    def _owned_arm(self) -> ControlArm | PublishedXArm:
        assert self._arm, "an active node has an arm"
        return self._arm

    def _absence(self) -> ClampError | None:
        """What the node needs, and cannot reach."""
        return self._lost_peers() or self._owned_arm.trouble()

    def _lost_peers(self) -> PeerLostError | None:
        pulses = self._pulses.items()
        lost = [f"{name} ({pulse.topic})" for name, pulse in pulses if not pulse.alive(self._patience)]
        if not lost:
            return None
        return PeerLostError(
            f"No sign of {' or '.join(lost)} for {self._patience:g} s. Check that it is running and active."
        )

    def _stop(self, _: Any, response: Any) -> Any:
        self.jobs.cancel_all("Stopped through executor/stop.")
        if self.jobs.accepting:
            self._dialogue.executor.conversation.drop_question()
        response.success = self._arm is not None and self._arm.halt("it was stopped through executor/stop")
        response.message = "The arm was told to stop." if response.success else "The arm is not answering."
        return response

    def _reset(self, request: Any, result: Any, _: Job) -> None:
        with self.jobs.turn():
            result.message = self._owned_arm.reset(request.open_gripper)
            self._dialogue.executor.forget()

    def _run_task(self, asked: Any, result: Any, job: Job) -> None:
        words, goal = asked.instruction, asked.goal.strip()
        if not (words.strip() or goal):
            raise InputError("There is no task. Give an instruction or a goal.")
        if not goal and (is_stop(words) or (self.jobs.is_busy and may_mean_stop(words))):
            self.jobs.cancel_all(STOPPED, spare=job)
            result.answer = self._dialogue.stop()
            return
        rules = source_from(asked.rules, "rules")
        with self._turn(feedback_sender(job, result, RunTask.Feedback)):
            if goal:
                outcome: TaskResult | str = self._dialogue.run(words, goal, rules=rules)
            else:
                outcome = self._dialogue.hear(words, rules, asked.replies)
        if isinstance(outcome, str):
            result.answer = outcome
            return
        result.question = question_message(outcome.question)
        result.is_open = outcome.is_open
        self._finish(result, outcome)

    def _execute_plan(self, asked: Any, result: Any, job: Job) -> None:
        steps = list(map(step_from, asked.plan.steps))
        with self._turn(feedback_sender(job, result, ExecutePlan.Feedback)):
            task = self._dialogue.run("", asked.goal.strip(), steps, source_from(asked.rules, "rules"))
        self._finish(result, task)

    def _rehearse(self, asked: Any, result: Any, _: Job) -> None:
        """It needs neither the arm nor the belief, so it does not wait for a task to end."""
        if asked.scene.header.frame_id != self._base_frame:
            raise InputError(f"To rehearse, give the scene in the robot's frame, '{self._base_frame}'.")
        request = PlanRequest(
            goal=asked.goal.strip(),
            rules=source_from(asked.rules, "rules"),
            scene=scene_from(asked.scene),
            history=tuple(map(step_from, asked.history)),
            earlier=tuple(map(fact_from, asked.earlier)),
            banned=tuple(asked.banned_actions),
        )
        with time_limit(self.setting("plan_timeout")):
            checked = self._planner.check(request, list(map(step_from, asked.plan.steps)))
            limits = with_obstacles(self._config.limits, self._moveit.read() if self._moveit else ())
            config = self._config.model_copy(update={"limits": limits})
            plan = rehearsed(self._planner, request, checked, config, self._robot)
        if plan.status != "ok":
            raise RefusalError(plan.message)
        result.plan = Plan(steps=list(map(step_message, plan.steps)))
        result.cautions = list(plan.cautions)

    @contextmanager
    def _turn(self, on_progress: Callable[[Progress], None]) -> Iterator[None]:
        """One task or question at a time, within the time limit, and only while the other nodes answer."""
        with self.jobs.turn():
            self._await_peers()
            self._dialogue.executor.on_progress = on_progress
            with time_limit(self.setting("task_timeout")), interrupted_by(self._require_peers):
                yield

    def _finish(self, result: Any, task: TaskResult) -> None:
        fill_ending(result, task)
        if task.status == "ok":
            self.get_logger().info(task.message)

    def _await_peers(self) -> None:
        """Just after start-up they may be running, and not yet discovered."""
        try:
            Deadline(self._patience, "peers").until(lambda: not self._absence())
        except DeadlineError:
            if absence := self._absence():
                raise absence from None

    def _require_peers(self) -> None:
        if lost := self._lost_peers():
            raise lost


def main() -> None:
    run_node(ExecutorNode)
