"""From a task to a simulated cell."""

from collections.abc import Sequence
from dataclasses import dataclass

from clamp_sim.arm import SimArm
from clamp_sim.camera import SimCamera
from clamp_sim.detector import FastDetector
from clamp_sim.mjcf import Fitting, Placement
from clamp_sim.tasks import SimTask
from clamp_sim.world import World


@dataclass(frozen=True)
class Cell:
    world: World
    arm: SimArm
    camera: SimCamera
    fast_detector: FastDetector


def build_cell(placements: Sequence[Placement], seed: int = 0, fittings: Sequence[Fitting] = ()) -> Cell:
    world = World(placements, fittings)
    camera = SimCamera(world, seed)
    return Cell(world, SimArm(world), camera, FastDetector(world, camera))


def cell_for(task: SimTask, seed: int) -> Cell:
    return build_cell(task.placements, seed, task.fittings)
