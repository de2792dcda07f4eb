"""Checks a cell, part by part. It sends the arm only questions."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from clamp_bringup.hardware import wiring
from clamp_bringup.skill_calls import SkillCalls
from clamp_core.arrays import Floats
from clamp_core.cell.address import Address
from clamp_core.cell.settings import CellConfig
from clamp_core.config import NO_MODEL, Models, is_server
from clamp_core.errors import ClampError, SetupError
from clamp_core.frame import Frame
from clamp_core.models.cache import is_at_hand
from clamp_executor.arms.xarm.driver import XArm7
from clamp_executor.manipulation.grasps.graspgen import GraspGenClient
from clamp_executor.skills import skill_for
from clamp_executor.skills.own import load_skills
from clamp_planner.build import build_model, build_planner, build_reader
from clamp_planner.explain.audit import audit
from clamp_planner.planner import ConstrainedPlanner
from perception_bridge.detect.molmo import pointer_for, require_true_aim
from perception_bridge.geometry.table import find_tabletop

_MIN_DEPTH_SHARE = 0.3
_MAX_TILT = math.radians(2)
_MAX_HEIGHT_ERROR = 0.01
_GRASPGEN_SECONDS = 3


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    message: str
    """What was found; or what is wrong, and the fix."""


class Doctor:
    def __init__(self, config: CellConfig, models: Models, domain: Path) -> None:
        self._config = config
        self._models = models
        self._domain = domain
        self._open = ExitStack()
        self._arm: XArm7 | None = None
        self._frame: Frame | None = None

    def checks(self) -> Iterator[Check]:
        """Runs each check in turn. Later ones use the arm and the frame that earlier ones got."""
        parts: dict[str, Callable[[], str]] = {
            "domain": self._check_domain,
            "skills": self._check_skills,
            "models": self._check_models,
            "robot": self._check_robot,
            "arm": self._check_arm,
            "camera": self._check_camera,
            "calibration": self._check_calibration,
        }
        if self._config.fixtures:
            parts["fixtures"] = self._check_fixtures
        if self._config.graspgen:
            parts["graspgen"] = self._check_graspgen
        with self._open:
            for name, check in parts.items():
                try:
                    yield Check(name, True, check())
                except ClampError as error:
                    yield Check(name, False, str(error))

    @cached_property
    def _planner(self) -> ConstrainedPlanner:
        return build_planner(Models(planner=NO_MODEL, reader=NO_MODEL), self._domain, for_scenes=True)

    def _check_domain(self) -> str:
        planner = self._planner
        findings = audit(planner.domain, planner.binding, (), None)
        faults = [finding.message for finding in findings if finding.serious]
        if faults:
            raise SetupError(f"{' '.join(faults)} See 'clamp check'.")
        return f"'{planner.domain.name}' has {len(planner.domain.actions)} actions, and a binding."

    def _check_skills(self) -> str:
        planner = self._planner
        binding = planner.binding
        skills = load_skills(self._config.skills)
        unused = []
        for name in planner.domain.actions:
            call = binding.skill_call(name) if binding else None
            if call:
                # This raises if there is no such skill, or its arguments do not fit.
                skill_for(name, call, skills)
            else:
                unused.append(name)
        if binding is None or len(unused) == len(planner.domain.actions):
            raise SetupError("No action has a skill. Add a skills section to the binding file.")
        findings = SkillCalls(planner.domain, binding, skills, self._config.fixtures, {}).findings()
        faults = [finding.message for finding in findings if finding.serious]
        if faults:
            raise SetupError(" ".join(faults))
        if unused:
            return f"These have none, and will not be used: {', '.join(unused)}."
        return "Every action has one."

    def _check_models(self) -> str:
        models = self._models
        if missing := [name for name in models.local if not is_at_hand(name)]:
            raise SetupError(f"Not on this machine: {', '.join(missing)}. Run 'clamp models download'.")
        for build, name in ((build_model, models.planner), (build_reader, models.reader)):
            served = build(name) if is_server(name) else None
            if served:
                served.load()
        if models.pointer.lower() != NO_MODEL:
            require_true_aim(pointer_for(models.pointer, models.device))
        return f"{len(models.local)} are on this machine, and any servers answer."

    def _check_robot(self) -> str:
        robot = self._config.robot_model()
        opening = 1000 * robot.hand.max_gap
        return f"'{robot.name}' has {len(robot.arm_joints)} joints, and its fingers open {opening:.0f} mm."

    def _check_arm(self) -> str:
        config = self._config
        arm = XArm7(Address.parse(config.robot_ip), config)
        self._arm = self._open.enter_context(closing(arm))
        arm.require_usable()
        arm.require_true_model()
        try:
            gap = arm.finger_gap()
        except ClampError as error:
            raise SetupError(
                f"It answers, but {error}. Check the gripper's cable, then run 'clamp reset'."
            ) from error
        return f"{arm.link.sdk.version} is ready, with its fingers {1000 * gap:.0f} mm apart."

    def _check_camera(self) -> str:
        with closing(wiring.open_camera(self._config, self._arm, posed=False)) as camera:
            self._frame = frame = camera.read()
        share = float(np.isfinite(frame.depth).mean())
        if share < _MIN_DEPTH_SHARE:
            raise SetupError(
                f"Only {share:.0%} of the pixels have depth. Mount it 0.5 to 1 m from a matt table."
            )
        return f"{frame.depth.shape[1]} x {frame.depth.shape[0]}, with depth in {share:.0%} of the pixels."

    def _check_calibration(self) -> str:
        frame = self._frame
        stated = self._config.limits.table_height
        if frame is None or frame.camera_pose is None:
            pose = wiring.camera_pose(self._config, self._flange_pose)()
            if frame is not None:
                frame = replace(frame, camera_pose=pose)
        if frame is None:
            raise SetupError("The file reads, but it cannot be tried without the camera. Mend that first.")
        self._frame = frame
        table = find_tabletop(frame)
        # With no pose, up is taken from the table itself. The tilt is the angle between the two ups.
        unposed = find_tabletop(replace(frame, camera_pose=None))
        tilt = math.acos(min(1, float(table.camera_pose[2, :3] @ unposed.camera_pose[2, :3])))
        found = (
            f"The table appears at z = {table.table_height:.3f} m, "
            f"tilted by {math.degrees(tilt):.1f} degrees."
        )
        if tilt > _MAX_TILT or abs(table.table_height - stated) > _MAX_HEIGHT_ERROR:
            raise SetupError(
                f"{found} It should be level, at {stated:.3f}. Run 'clamp calibrate', "
                "or correct table_height."
            )
        return found

    def _check_fixtures(self) -> str:
        if self._frame is None or self._frame.camera_pose is None:
            raise SetupError("They cannot be tried without a calibrated camera. Mend that first.")
        states = dict.fromkeys(self._config.fixtures, "not there")
        states |= {
            seen.name: seen.state for seen in find_tabletop(self._frame, self._config.work_box).fixtures
        }
        found = ", ".join(f"{name} is {state}" for name, state in states.items())
        if not set(states.values()) <= {"open", "closed"}:
            raise SetupError(
                f"As seen, {found}. Shut each, with its handle in view, or 'clamp teach' it again."
            )
        return f"As seen, {found}."

    def _check_graspgen(self) -> str:
        client = GraspGenClient(self._config.graspgen, self._config.graspgen_tool_depth, _GRASPGEN_SECONDS)
        client.check_health()
        return "The server answers."

    def _flange_pose(self) -> Floats:
        if self._arm is None:
            raise SetupError("A wrist camera's pose cannot be tried without the arm. Mend that first.")
        return self._arm.flange_pose()
