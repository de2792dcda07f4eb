"""The fast detector: masks and names from the simulator's truth, in place of the models."""

from functools import partial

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
        bodies = self._camera.view.bodies()
        found = (
            Detection(bodies == self._world.model.body(name).id, partial(KnownLabel, thing.label))
            for name, thing in self._world.things.items()
        )
        return [detection for detection in found if detection.mask.sum() >= _MIN_PIXELS]
