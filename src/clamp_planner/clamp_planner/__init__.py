"""Plans that are valid by construction. All that a first plan needs is here:

from clamp_planner import Models, PlanRequest, build_planner, read_source
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clamp_core.config import Models as Models
    from clamp_core.errors import InputError as InputError
    from clamp_core.errors import RefusalError as RefusalError
    from clamp_core.errors import SetupError as SetupError
    from clamp_core.files import read_source as read_source
    from clamp_core.plan import PlanRequest as PlanRequest
    from clamp_core.plan import PlanResult as PlanResult
    from clamp_core.plan import Source as Source
    from clamp_core.plan import Step as Step
    from clamp_planner.build import build_planner as build_planner
    from clamp_planner.logits import PlanLogitsProcessor as PlanLogitsProcessor

_HOMES = {
    "InputError": "clamp_core.errors",
    "Models": "clamp_core.config",
    "PlanLogitsProcessor": "clamp_planner.logits",
    "PlanRequest": "clamp_core.plan",
    "PlanResult": "clamp_core.plan",
    "RefusalError": "clamp_core.errors",
    "SetupError": "clamp_core.errors",
    "Source": "clamp_core.plan",
    "Step": "clamp_core.plan",
    "build_planner": "clamp_planner.build",
    "read_source": "clamp_core.files",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """Each name loads on first use, so that a command which only reads PDDL starts without the search."""
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
