"""An animation of the simulator, as a spectator would see it."""

from pathlib import Path

from PIL import Image

from clamp_core.animation import captioned, save_gif
from clamp_sim.view import View
from clamp_sim.world import World

_SIZE = (560, 400)
_SIMULATED_SECONDS_A_PICTURE = 0.2
_PLAYBACK_SPEED = 2


class Recording:
    """Takes pictures from its creation on. Under each it writes the instruction and the current `step`."""

    def __init__(self, world: World, instruction: str) -> None:
        self.step = ""
        self._instruction = instruction
        self._world = world
        self._view = View(world, "spectator", *_SIZE)
        self._pictures: list[Image.Image] = []
        self._due = 0.0
        world.on_tick.append(self._take_if_due)

    def save(self, path: Path) -> None:
        self._take()
        save_gif(self._pictures, path, _SIMULATED_SECONDS_A_PICTURE / _PLAYBACK_SPEED)

    def _take_if_due(self) -> None:
        if self._world.data.time >= self._due:
            self._due = self._world.data.time + _SIMULATED_SECONDS_A_PICTURE
            self._take()

    def _take(self) -> None:
        # Without a GPU, shadows would take three quarters of the time.
        picture = Image.fromarray(self._view.color(shadows=False))
        self._pictures.append(captioned(picture, self._instruction, self.step))
