"""What the decoder needs from a guide."""

from collections.abc import Sequence
from typing import Protocol

from clamp_core.arrays import Floats
from clamp_planner.search.admission import Admission
from clamp_planner.task.operators import Operator


class Guide(Protocol):
    """Only ranks actions: admission alone decides what is allowed, so a bad guide cannot break a plan."""

    def log_ratios(self, position: Admission, operators: Sequence[Operator]) -> Floats:
        """For each applicable operator, the log of the weight of the plans that can follow it."""
