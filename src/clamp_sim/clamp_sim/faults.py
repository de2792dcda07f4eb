"""One thing that goes wrong in a simulated run, at a moment that the seed picks."""

import logging
import math
from dataclasses import replace
from typing import Literal

import numpy as np

from clamp_core.cell.workspace import Workspace
from clamp_core.frame import Frame
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import UNOPENED_STATES
from clamp_sim.arm import MAX_GAP
from clamp_sim.build import Cell
from clamp_sim.tasks import SimTask
from clamp_sim.tasks.layout import free_spot
from clamp_sim.truth import true_center, true_relations

log = logging.getLogger(__name__)

Fault = Literal["slip", "miss", "move", "remove", "undo", "dropout"]

_VERTICAL = 0.02
_TOO_HIGH = 0.06
_SLIP_HEIGHTS = (0.02, 0.08)
_HOLDING = (0.003, MAX_GAP - 0.004)
_HAND_RADIUS = 0.05
# Rows and columns of the patches in which depth is lost.
_PATCHES = (9, 16)
# At how many of the grasps of a fitting's handle each fault can strike.
_HANDLE_GRASPS = {"miss": 2, "dropout": 2, "slip": 1, "move": 1, "remove": 1, "undo": 0}


class Saboteur:
    """Stands between the executor and the cell, as its arm and its camera.

    A fault is due from one of the task's grasps on, and strikes at the first chance after that. It is
    timed by what the arm does, so it strikes alike whether or not the executor looks.
    """

    def __init__(self, cell: Cell, task: SimTask, fault: Fault, seed: int) -> None:
        self.pose = cell.arm.pose
        self.finger_gap = cell.arm.finger_gap
        self.stop = cell.arm.stop
        self.struck = ""
        """What happened, once it has."""
        self.removed = ""
        """The name of the thing that was taken away, if one was."""
        self.left_possible = True
        """Whether all that the goal needs was still in the workspace just afterwards."""
        self._cell = cell
        self._world = cell.world
        self._task = task
        self._fault = fault
        self._rng = np.random.default_rng([seed, *task.instruction.encode()])
        self._moves = [relation for relation in task.goal if relation.target]
        handles = _HANDLE_GRASPS[fault] * len(task.fittings)
        self._grasps_to_go = int(self._rng.integers(len(self._moves) + handles))
        self._due = False
        self._clenched = False

    def read(self) -> Frame:
        frame = self._cell.camera.read()
        if not self._strikes("dropout"):
            return frame
        share = self._rng.uniform(0.3, 1.0)
        is_lost = self._rng.random(_PATCHES) < share
        patch = np.ones(np.array(frame.depth.shape) // _PATCHES, int)
        patches = np.kron(is_lost, patch)
        self._tell(f"a frame lost {patches.mean():.0%} of its depth")
        return replace(frame, depth=np.where(patches, np.nan, frame.depth))

    def grip(self, width: float) -> None:
        self._cell.arm.grip(width)
        self._clenched = width == 0

    def move(self, target: ToolPose, speed: float) -> None:
        now = self.pose()
        is_vertical = math.dist(target.position[:2], now.position[:2]) < _VERTICAL / 2
        rise = target.position[2] - now.position[2] if is_vertical else 0
        if rise < -_VERTICAL and not self._clenched:
            target = self._before_grasp(target)
        elif rise > _VERTICAL and self._clenched and self._strikes("slip"):
            self._slip(now, speed)
        self._cell.arm.move(target, speed)
        # With no grasp left to wait for, the last step is undone at once.
        leaving = rise > _VERTICAL and not self._clenched and self._fault == "undo" and not self.struck
        if leaving and set(self._task.goal) <= true_relations(self._world):
            self._undo()

    def _before_grasp(self, target: ToolPose) -> ToolPose:
        truth = true_relations(self._world)
        if self._fault == "undo":
            done = [relation for relation in self._moves if relation in truth]
            self._due = len(done) > self._grasps_to_go
        else:
            self._due = self._grasps_to_go <= 0
            self._grasps_to_go -= 1
        if self._strikes("miss"):
            self._tell("the fingers came down too high")
            return replace(target, position=(*target.position[:2], target.position[2] + _TOO_HIGH))
        if self._strikes("undo"):
            self._undo()
        if self._strikes("move") or self._strikes("remove"):
            self._meddle()
        return target

    def _slip(self, start: ToolPose, speed: float) -> None:
        arm = self._cell.arm
        x, y, z = start.position
        if _HOLDING[0] < arm.finger_gap() < _HOLDING[1]:
            lift = self._rng.uniform(*_SLIP_HEIGHTS)
            arm.move(replace(start, position=(x, y, z + lift)), speed)
            arm.grip(MAX_GAP)
            self._world.wait(0.3)
            arm.move(replace(start, position=(x, y, z + lift + _TOO_HIGH)), speed)
            arm.grip(0)
            self._tell(f"the load slipped out, {100 * lift:.0f} cm up")

    def _meddle(self) -> None:
        truth = true_relations(self._world)
        to_place = [r.subject for r in self._moves if r not in truth]
        # No robot could tell that a thing has gone from where its camera does not see.
        in_view = self._cell.fast_detector.masks() if to_place and self._fault == "remove" else {}
        placed = [r.subject for r in self._moves if r in truth and r.subject in in_view]
        names = self._within_reach(to_place + placed)
        if names and self._fault == "remove":
            self.removed = str(self._rng.choice(names))
            self._world.take_away(self.removed)
            self._tell(f"someone took the {self.removed} away")
        elif names:
            self._put_elsewhere(str(self._rng.choice(names)), "moved")

    def _undo(self) -> None:
        truth = true_relations(self._world)
        names = self._within_reach([r.subject for r in self._moves if r in truth])
        if names:
            self._put_elsewhere(str(self._rng.choice(names)), "took back")

    def _within_reach(self, names: list[str]) -> list[str]:
        """Those that are loose, are not shut away, and carry nothing."""
        truth = true_relations(self._world)
        shut = {r.subject for r in truth if r.kind in UNOPENED_STATES}
        stuck = {r.target for r in truth} | {r.subject for r in truth if r.target in shut}
        loose = self._world.things.keys() - self._world.fixed_to.keys()
        return [name for name in names if name in loose and name not in stuck]

    def _put_elsewhere(self, name: str, verb: str) -> None:
        world = self._world
        taken = []
        for other, thing in world.things.items():
            # Its own place counts as a point, so that it does end up elsewhere.
            radius = 0 if other == name else thing.radius
            taken.append((*true_center(world, other)[:2], radius))
        taken.append((*self.pose().position[:2], _HAND_RADIUS))
        spot = free_spot(world.things[name].radius, taken, self._task.fittings, self._rng)
        if spot:
            world.set_down(name, *spot)
            self._tell(f"someone {verb} the {name}")

    def _strikes(self, fault: Fault) -> bool:
        return self._fault == fault and self._due and not self.struck

    def _tell(self, what: str) -> None:
        self.struck = what.replace("_", " ")
        centers = np.array([true_center(self._world, relation.subject) for relation in self._moves])
        self.left_possible = self._fault == "dropout" or bool(Workspace().contains(centers).all())
        log.info("Fault: %s", self.struck)
