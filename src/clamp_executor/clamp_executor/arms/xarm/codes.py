"""The numbers by which an xArm controller tells its state and its mode."""

from typing import Final

# States. Setting READY starts the arm; the controller then reports MOVING or, at rest, 2.
READY: Final = 0
MOVING: Final = 1
PAUSED: Final = 3
STOPPED: Final = 4
RECONFIGURED: Final = 5
"""Stopped, because its mode or a setting has been changed."""

POSITION_MODE: Final = 0
_MODE_NAMES = {1: "servo", 2: "manual", 4: "joint velocity", 5: "Cartesian velocity"}

# What a call returns.
HAS_ERROR: Final = 1
HAS_WARNING: Final = 2
NO_VALID_ANSWER: Final = 10


def is_held(state: int) -> bool:
    """Whether the controller is paused or stopped, so that it carries out no move."""
    return state >= PAUSED


def mode_name(mode: int) -> str:
    return _MODE_NAMES.get(mode, str(mode))
