"""The executor node: the closed loop, with the other parts reached over ROS."""

from collections.abc import Sequence
from typing import Any

from clamp_msgs.action import ExecutePlan, RunTask
from clamp_msgs.msg import ErrorCode
from clamp_msgs.srv import Reset
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from clamp_core.cell.address import Address
from clamp_core.cell.wrist_mount import WristMount
from clamp_core.errors import ClampError, DeadlineError, InputError
from clamp_core.interrupt import interrupted_by, time_limit
from clamp_core.plan import Source, Step
from clamp_core.ros.clients import Deadline, Pulse
from clamp_core.ros.codes import STATUS_CODES, PeerLostError
from clamp_core.ros.conversions import source_from, step_from, step_message
from clamp_core.ros.jobs import Job
from clamp_core.ros.lifecycle import ManagedNode
from clamp_core.ros.process import run_node
from clamp_core.schemas import read_yaml
from clamp_executor.arms.xarm.driver import XArm7
from clamp_executor.arms.xarm.emulated_cell import adopt_emulated_cell
from clamp_executor.build import build_executor
from clamp_executor.loop.recovery import MAX_REPLANS
from clamp_executor.result import Progress, TaskResult
from clamp_executor.ros.approvals import Approvals
from clamp_executor.ros.arm_state import PublishedXArm
from clamp_executor.ros.control.arm import ControlArm
from clamp_executor.ros.control.settings import control_settings, declare_control_parameters
from clamp_executor.ros.peers import RemotePerceiver, RemotePlanner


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
        declare_control_parameters(self)
        self._arm: ControlArm | PublishedXArm | None = None
        self._base_frame = ""
        self._perceiver = RemotePerceiver(self, lambda: self._base_frame)
        self._planner = RemotePlanner(self, lambda: self._base_frame)
        self._pulses = {name: Pulse(self, Empty, f"{name}/heartbeat") for name in ("perception", "planner")}
        self._approvals = Approvals(self)
        self.jobs.serve_action(RunTask, "executor/run_task", self._run_task)
        self.jobs.serve_action(ExecutePlan, "executor/execute_plan", self._execute_plan)
        self.jobs.serve(Reset, "executor/reset", self._reset)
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
        self._loop = build_executor(
            self._perceiver,
            self._planner,
            driver,
            config,
            ask=self._approvals.ask if self.setting("approval") and not simulated else None,
            simulated=simulated,
            record_notes={},
            max_replans=self.setting("max_replans"),
        )

    def tear_down(self) -> None:
        if self._arm:
            self._arm.close()
        self._arm = None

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
        response.success = self._arm is not None and self._arm.halt("it was stopped through executor/stop")
        response.message = "The arm was told to stop." if response.success else "The arm is not answering."
        return response

    def _reset(self, request: Any, result: Any, _: Job) -> None:
        with self.jobs.turn():
            result.message = self._owned_arm.reset(request.open_gripper)
            self._loop.forget()

    def _run_task(self, goal: Any, result: Any, job: Job) -> None:
        if not (goal.instruction.strip() or goal.goal.strip()):
            raise InputError("There is no task. Give an instruction or a goal.")
        self._carry_out(goal.instruction, goal, None, result, job, RunTask.Feedback)

    def _execute_plan(self, goal: Any, result: Any, job: Job) -> None:
        self._carry_out("", goal, list(map(step_from, goal.plan.steps)), result, job, ExecutePlan.Feedback)

    def _carry_out(
        self,
        instruction: str,
        asked: Any,
        steps: Sequence[Step] | None,
        result: Any,
        job: Job,
        feedback_type: Any,
    ) -> None:
        def report(progress: Progress) -> None:
            # The result is kept up to date, so that a task cut short still says how far it got.
            _fill(result, progress.task)
            feedback = feedback_type(stage=progress.stage, goal=result.goal, replans=result.replans)
            feedback.step_number = len(result.steps)
            feedback.rules = result.rules
            if progress.remaining:
                feedback.step, *remaining = map(step_message, progress.remaining)
                feedback.remaining = remaining
            job.report(feedback)

        with self.jobs.turn():
            self._await_peers()
            self._loop.on_progress = report
            engaged = self._owned_arm.engaged()
            with time_limit(self.setting("task_timeout")), interrupted_by(self._require_peers), engaged:
                task = self._loop.run(
                    instruction, asked.goal.strip(), steps, source_from(asked.rules, "rules")
                )
        _fill(result, task)
        if task.status == "ok":
            self.get_logger().info(task.message)
        else:
            own_code = ErrorCode.REFUSED if task.status == "refused" else ErrorCode.EXECUTION_FAILED
            result.error_code = STATUS_CODES[task.planner_status] or own_code
            result.error_msg = task.message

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


def _fill(result: Any, task: TaskResult) -> None:
    result.goal = list(task.goal)
    result.rules = list(task.rules)
    result.assumed = list(task.assumed)
    result.disturbed = list(task.disturbed)
    result.steps = list(map(step_message, task.steps))
    result.replans = task.replans


def main() -> None:
    run_node(ExecutorNode)
