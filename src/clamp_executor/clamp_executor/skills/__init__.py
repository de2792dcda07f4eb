"""Skills carry out actions. A domain's binding file says which skill serves which action."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Skill:
    run: Callable[..., None]
    """Takes the primitives, then the entities' names."""
    check: Callable[..., None] | None = None
    """Takes the same, and raises `ExecutionError` if the step is hopeless. Runs before the plan starts."""
