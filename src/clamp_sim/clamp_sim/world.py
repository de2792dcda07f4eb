"""The physical state of the simulated cell. Metres, radians and seconds, in the robot's base frame."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.engine import load_mujoco
from clamp_core.robot.model import Robot, position_of
from clamp_sim.camera_setup import CameraSetup
from clamp_sim.mjcf import Fitting, MarkedZone, Placement, compile_model
from clamp_sim.robot_body import default_robot, start_posture
from clamp_sim.servos import TICK, ArmServos

__all__ = ["FLOOR", "TICK", "World", "put_robot_at_start"]

FLOOR = "floor"
_FAR_AWAY_ON_THE_FLOOR = (2.0, 2.0, -0.74)
# A joint that turns more slowly than this, in radians a second, has stopped.
_AT_REST = 0.01


class World:
    """Time passes only in `tick`, which then calls each of `on_tick`.

    The arm starts at rest beside its base, with its fingers wide open. Its joints are in the order of
    `robot.joint_names`.
    """

    def __init__(
        self,
        placements: Sequence[Placement],
        fittings: Sequence[Fitting] = (),
        camera: CameraSetup | None = None,
        zones: Sequence[MarkedZone] = (),
        robot: Robot | None = None,
    ) -> None:
        self._mujoco = load_mujoco()
        self.robot = robot or default_robot()
        self.things = {placed.name: placed.thing for placed in placements}
        self.fixed_to = {placed.name: placed.fixed_to for placed in placements if placed.fixed_to}
        self.fittings = {fitting.name: fitting for fitting in fittings}
        self.zones = zones
        self.camera_setup = camera or CameraSetup()
        self.model = compile_model(self.robot, placements, fittings, self.camera_setup, zones)
        self.data = self._mujoco.MjData(self.model)
        self.on_tick: list[Callable[[], None]] = []
        self.on_set_down: list[Callable[[str], None]] = []

        joints = [self.model.joint(name) for name in self.robot.joint_names]
        self._arm_places = np.array([joint.qposadr[0] for joint in joints])
        self._arm_dofs = np.array([joint.dofadr[0] for joint in joints])
        self._finger_joint = self.data.joint(self.robot.hand.joint)
        self._tool = self.data.body(self.robot.tool)
        put_robot_at_start(self.robot, self.data)
        self._servos = ArmServos(self.robot, self.model, self.data, self.arm_positions())
        self.drive_fingers(self.robot.hand.max_gap)
        self.wait(0.3)

    def tick(self) -> None:
        """Lets `TICK` seconds pass."""
        self._servos.prepare_tick()
        self._mujoco.mj_step(self.model, self.data, nstep=round(TICK / self.model.opt.timestep))
        # A step moves the joints last, and leaves bodies and cameras where they were before it.
        self._mujoco.mj_kinematics(self.model, self.data)
        self._mujoco.mj_camlight(self.model, self.data)
        for callback in self.on_tick:
            callback()

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / TICK)):
            self.tick()

    def arm_positions(self) -> Floats:
        return np.asarray(self.data.qpos[self._arm_places])

    def arm_velocities(self) -> Floats:
        return np.asarray(self.data.qvel[self._arm_dofs])

    def arm_targets(self) -> Floats:
        """Where the joints should be now. An arm that nothing blocks is within milliradians of that."""
        return self._servos.target

    def arm_is_at_rest(self) -> bool:
        return self._servos.is_holding and bool(np.abs(self.arm_velocities()).max() < _AT_REST)

    def drive_arm(self, positions: Floats, velocities: Floats | None = None) -> None:
        """Gives the joints' state for the end of the next tick. With no further call, they stay there.

        `velocities` make a smooth path more exact. Positions that are further than a tick away are
        approached at the joints' top speed.
        """
        self._servos.drive(positions, velocities)

    def brake_arm(self) -> None:
        """Over the next ticks, the arm comes to rest as fast as it can, without changing direction."""
        self._servos.brake()

    def relax_arm(self) -> None:
        """Makes the place where the arm is its target, so that it stops pushing on what blocks it."""
        self._servos.hold(self.arm_positions())

    def drive_fingers(self, gap: float) -> None:
        """They go towards that gap at their top speed, and go on squeezing whatever stops them."""
        self.data.ctrl[-1] = self.robot.hand.position_for(gap)

    def finger_gap(self) -> float:
        return self.robot.hand.gap_at(float(self._finger_joint.qpos[0]))

    def tool_pose(self) -> Floats:
        """4x4."""
        pose = np.eye(4)
        pose[:3, :3] = self._tool.xmat.reshape(3, 3)
        pose[:3, 3] = self._tool.xpos
        return pose

    def set_down(self, name: str, x: float, y: float, z: float = 0.002) -> None:
        """Puts a loose thing there, upright, as someone's hand would."""
        self.data.joint(name).qpos[:] = [x, y, z, 1, 0, 0, 0]
        self.data.joint(name).qvel[:] = 0
        for callback in self.on_set_down:
            callback(name)
        self.wait(0.4)

    def take_away(self, name: str) -> None:
        self.set_down(name, *_FAR_AWAY_ON_THE_FLOOR)


def put_robot_at_start(robot: Robot, data: Any) -> None:
    """Sets every joint of the robot in an `MjData`."""
    positions = dict(zip(robot.joint_names, start_posture(robot), strict=True))
    positions[robot.hand.joint] = np.array(robot.hand.position_for(robot.hand.max_gap))
    for link in robot.links:
        if link.joint:
            data.joint(link.joint.name).qpos[:] = position_of(link.joint, positions)
