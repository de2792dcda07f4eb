"""A simulated task: a seeded layout, an instruction, and the goal and rules that it stands for."""

from collections.abc import Sequence
from dataclasses import dataclass

from clamp_core.scene import Relation
from clamp_sim.mjcf import Fitting, Placement


@dataclass(frozen=True)
class SimTask:
    instruction: str
    goal: Sequence[Relation]
    """Over the names of the placements and fittings."""
    placements: Sequence[Placement]
    fittings: Sequence[Fitting] = ()
    order: Sequence[Relation] = ()
    """Each must have been true before the next becomes so."""
    forbidden: Sequence[str] = ()
    """Not to be touched."""
