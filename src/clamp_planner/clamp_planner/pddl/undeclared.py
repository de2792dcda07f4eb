"""Objects that a domain names without declaring them, and so leaves to each problem."""

from collections.abc import Mapping

from clamp_core.errors import InputError
from clamp_planner.pddl.model import Domain, Undeclared


def require_declared(domain: Domain, objects: Mapping[str, str]) -> None:
    """Raises `InputError` unless each is among the objects, with a type that fits wherever it is named."""
    for use in domain.undeclared:
        if use.name not in objects:
            raise InputError(f"{use.place}: {unknown_object(use)}")
        if not domain.accepts(use.parameter, objects[use.name]):
            raise InputError(
                f"{use.place}: '{use.name}' has type {objects[use.name]}, "
                f"but '{use.owner}' needs {' or '.join(use.parameter.types)} there."
            )


def unknown_object(use: Undeclared) -> str:
    """The message for an object that nothing declares."""
    places = "the domain's :constants or the problem's :objects"
    if use.near_miss:
        return f"unknown object '{use.name}'. Did you mean '{use.near_miss}'? If not, add it to {places}."
    return f"unknown object '{use.name}'. Add it to {places}."
