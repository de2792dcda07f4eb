"""The fast detector: masks and names from the simulator's truth, in place of the models."""

from functools import partial

from clamp_core.arrays import Mask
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
        """Of the things in view."""
        bodies = self._camera.view.bodies()
        masks = {name: bodies == self._world.model.body(name).id for name in self._world.things}
        return {name: mask for name, mask in masks.items() if mask.sum() >= _MIN_PIXELS}
