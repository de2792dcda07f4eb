"""Machined parts with no English name, made at random for the simulator. Lengths are in metres."""

from dataclasses import dataclass, replace

import numpy as np

from clamp_sim.surfaces import Rgb, numbers
from clamp_sim.thing import Skin, Thing

_FINISHES: tuple[Rgb, ...] = ((0.55, 0.56, 0.58), (0.25, 0.25, 0.27), (0.72, 0.58, 0.25), (0.2, 0.3, 0.6))


@dataclass(frozen=True)
class Part:
    """Boxes that stand on the table. Each is x, y, length, width and height."""

    boxes: tuple[tuple[float, float, float, float, float], ...]
    finish: Rgb

    def mirrored(self) -> "Part":
        return replace(self, boxes=tuple((x, -y, *size) for x, y, *size in self.boxes))

    def thing(self) -> Thing:
        geoms = [
            {
                "type": "box",
                "pos": numbers((x, y, height / 2)),
                "size": numbers((length / 2, width / 2, height / 2)),
            }
            for x, y, length, width, height in self.boxes
        ]
        return Thing("part", [Skin(geom, self.finish, 0.6) for geom in geoms], geoms, 0.1, 0.06)


def random_part(random: np.random.Generator) -> Part:
    """A bar with an arm at one end, and up to two further lugs, so that it differs from its mirror image."""
    length, width, height = random.uniform((0.07, 0.016, 0.012), (0.11, 0.03, 0.03))
    boxes = [(0.0, 0.0, length, width, height)]
    places = [(0.5, 1), *zip(random.uniform(-0.5, 0.1, 2), random.choice((-1, 1), 2), strict=True)]
    for along, side in places[: random.integers(1, 4)]:
        thickness, reach, rise = random.uniform((0.014, 0.018, 0.01), (0.024, 0.035, 0.04))
        boxes.append((along * (length - thickness), side * (width + reach) / 2, thickness, reach, rise))
    return Part(tuple(boxes), _FINISHES[random.integers(len(_FINISHES))])
