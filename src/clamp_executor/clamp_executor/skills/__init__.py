"""Skills carry out actions. A domain's binding file says which skill serves which action."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from clamp_core.errors import InputError, suggest
from clamp_core.plan import SkillCall, Step


@dataclass(frozen=True)
class Skill:
    run: Callable[..., None]
    """Takes the primitives, then the entities' names."""
    check: Callable[..., None] | None = None
    """Takes the queries and the names, before the plan starts. Raises `ExecutionError` if it is hopeless."""
    rehearse: Callable[..., None] | None = None
    """Takes what `run` does, but the arm and the table are imagined. It must do nothing else for real."""
    needs_only_its_arguments: bool = False
    """If so, the arm may hide other things from the look before it."""
    relation: str = ""
    """If it puts its first argument in a zone or in a spatial relation to the others: which."""
    guess: str = ""
    """What it takes for granted, and a person must vouch for. `{0}` is its first argument."""


def skill_for(action: str, call: SkillCall, skills: Mapping[str, Skill]) -> Skill:
    if call.name not in skills:
        raise InputError(
            f"The action '{action}' names an unknown skill '{call.name}'. {suggest(call.name, skills)}"
        )
    try:
        inspect.signature(skills[call.name].run).bind(None, *call.arguments)
    except TypeError as error:
        raise InputError(
            f"The binding of '{action}' does not fit the skill '{call.name}': {error}."
        ) from error
    return skills[call.name]


def skill_call(step: Step, skills: Mapping[str, Skill]) -> tuple[Skill, tuple[str, ...]]:
    """The skill that carries out the step, and its arguments. Raises `InputError` for a faulty binding."""
    if step.skill is None:
        raise InputError(
            f"The action '{step.action}' has no skill. Give it one in the domain's binding file."
        )
    return skill_for(step.action, step.skill, skills), step.skill.arguments


def guesses_of(steps: Sequence[Step], skills: Mapping[str, Skill]) -> list[str]:
    calls = (skill_call(step, skills) for step in steps if step.skill)
    return [skill.guess.format(*arguments) for skill, arguments in calls if skill.guess]
