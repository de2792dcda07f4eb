"""The fast detector: masks and names from the simulator's truth, in place of the models."""

from functools import partial

import numpy as np

from clamp_core.arrays import Ints, Mask, Pixels
from clamp_core.frame import Frame
from clamp_core.protocols import Detection, KnownLabel
from clamp_sim.camera import SimCamera
from clamp_sim.world import World

_MIN_PIXELS = 150


class FastDetector:
    """Positions and relations still come from the frame. Results that use this must say so."""

    def __init__(self, world: World, camera: SimCamera) -> None:
        self._world = world
        self._camera = camera

    def find(self, frame: Frame) -> list[Detection]:
        things = self._world.things
        return [
            Detection(mask, partial(KnownLabel, things[name].label)) for name, mask in self.masks().items()
        ]

    def masks(self) -> dict[str, Mask]:
        """The pixels of each thing that is in view, by its name."""
        return self._masks_in(self._camera.view.bodies())

    def numbered_masks(self) -> tuple[Pixels, list[str]]:
        """An image whose value n marks the nth thing in view, counted from 1, and those things' labels."""
        bodies = self._camera.view.bodies()
        masks = self._masks_in(bodies)
        numbers = np.zeros(bodies.shape, np.uint8)
        for number, mask in enumerate(masks.values(), start=1):
            numbers[mask] = number
        return numbers, [self._world.things[name].label for name in masks]

    def _masks_in(self, bodies: Ints) -> dict[str, Mask]:
        masks = {name: bodies == self._world.model.body(name).id for name in self._world.things}
        return {name: mask for name, mask in masks.items() if mask.sum() >= _MIN_PIXELS}
