"""What decoding gives back: the plan, and the choices that were made on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clamp_planner.decode.rivals import Contest
from clamp_planner.search.mask import ActionMask
from clamp_planner.task.operators import Operator, Plan


class Branch(NamedTuple):
    """One way to go on from a fork."""

    token: int | None
    """None with no model, where a branch is a whole step."""
    operators: Sequence[Operator]
    lookahead: float
    admitted: bool
    outranked: bool = False
    """Whether the masks allow it, but it leads only to plans that lost to a rival."""


class Fork(NamedTuple):
    """The record of one choice, with all that is needed to explain it afterwards."""

    mask: ActionMask
    begun: Sequence[int]
    """The tokens of the present line that come before the choice."""
    branches: Sequence[Branch]
    """Every one that an applicable action goes through."""
    taken: Branch
    probabilities: Mapping[int, float]
    """The model's, for its favourite tokens and those of the branches. Empty with no model."""


@dataclass(frozen=True)
class Decoded:
    """A plan, and what it took to write it."""

    plan: Plan
    exact: bool
    """Whether every action that the mask rejected was proved to lead to no plan."""
    model_passes: int = 0
    tokens: int = 0
    forks: tuple[Fork | Contest, ...] = ()
    """Recorded only if `Decoding.explain` is set."""
