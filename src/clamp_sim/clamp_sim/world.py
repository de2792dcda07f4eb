"""The physical state of the simulated cell."""

from collections.abc import Callable, Sequence

from clamp_sim.engine import load_mujoco
from clamp_sim.mjcf import Fitting, Placement, compile_model

TICK = 0.02
"""Seconds between control updates."""

ARM_JOINTS = 7
_AT_VIEWING_POSE = (-1.6701, -0.2176, 0.0, 0.8558, 0.0, 1.0735, -0.0995)


class World:
    def __init__(self, placements: Sequence[Placement], fittings: Sequence[Fitting] = ()) -> None:
        self._mujoco = load_mujoco()
        self.things = {placed.name: placed.thing for placed in placements}
        self.fittings = {fitting.name: fitting for fitting in fittings}
        self.model = compile_model(placements, fittings)
        self.data = self._mujoco.MjData(self.model)
        self.on_tick: list[Callable[[], None]] = []
        self.data.qpos[:ARM_JOINTS] = self.data.ctrl[:ARM_JOINTS] = _AT_VIEWING_POSE
        self.wait(0.3)

    def tick(self) -> None:
        self._mujoco.mj_step(self.model, self.data, nstep=round(TICK / self.model.opt.timestep))
        for callback in self.on_tick:
            callback()

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / TICK)):
            self.tick()

    def set_down(self, name: str, x: float, y: float, z: float = 0.002) -> None:
        """As someone's hand would."""
        self.data.joint(name).qpos[:] = [x, y, z, 1, 0, 0, 0]
        self.data.joint(name).qvel[:] = 0
        self.wait(0.4)

    def take_away(self, name: str) -> None:
        self.set_down(name, 2.0, 2.0, -0.74)
