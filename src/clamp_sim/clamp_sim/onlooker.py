"""Stands in for the person at the table who approves a plan, and so checks behind the tall things."""

import numpy as np
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, Mask
from clamp_sim.truth import own_bounds
from clamp_sim.world import World

_ACCOUNTED_FOR = 0.04


class Onlooker:
    """Sees the true table, as a person does, and says only yes or no."""

    def __init__(self, world: World) -> None:
        self._world = world

    def vouches(self, hiding_places: Floats, known: Floats) -> bool:
        """Whether those places are empty, but for the parts of things that the `known` points stand for."""
        taken = [hiding_places[self._are_at(name, hiding_places)] for name in self._world.things]
        distances, _ = KDTree(known).query(np.concatenate([np.empty((0, 3)), *taken]))
        return bool(np.all(distances < _ACCOUNTED_FOR))

    def _are_at(self, name: str, points: Floats) -> Mask:
        body = self._world.data.body(name)
        low, high = own_bounds(self._world.model, self._world.data, name)
        in_own_frame = (points - body.xpos) @ body.xmat.reshape(3, 3)
        return np.asarray(((in_own_frame > low) & (in_own_frame < high)).all(axis=1))
