"""The planner's side of a search for something that is asked for and not seen.

A refusal says where it may be hidden. The caller then asks to look inside each such place, and to tidy up
if the thing is in none.
"""

from collections.abc import Collection
from dataclasses import replace

from clamp_core.errors import InputError, suggest
from clamp_planner.pddl.model import TRUE, Atom
from clamp_planner.situation import Situation

# These ask for something with no deadline, which is the task's own work.
_RULES_THAT_CAN_WAIT = ("sometime", "at end")


def openings(situation: Situation, among: Collection[str] = ()) -> dict[str, Atom]:
    """For each fixture that may hide something, the fact that it is open. `among` narrows them."""
    scene = situation.request.scene
    if not (scene and situation.binding and situation.bound_scene):
        return {}
    unopened = scene.unopened
    facts = {name: _is_open(situation, name) for name in unopened if name in among or not among}
    return {name: fact for name, fact in facts.items() if fact}


def aim_to_open(situation: Situation, fixture: str) -> Situation:
    fact = _is_open(situation, fixture)
    if fact is None:
        raise InputError(
            f"look_inside: '{fixture}' cannot be opened. {suggest(fixture, openings(situation))}"
        )
    return _without_tasks_own_work(situation).with_goal(fact)


def aim_to_tidy(situation: Situation) -> Situation:
    """With no goal, all that is left to do is what every plan does: to close what was opened."""
    return _without_tasks_own_work(situation).with_goal(TRUE)


def _is_open(situation: Situation, fixture: str) -> Atom | None:
    """None if the domain cannot say so."""
    predicates = situation.binding.perceived_as("open") if situation.binding else []
    if not (predicates and situation.bound_scene):
        return None
    fact = Atom(predicates[0], (fixture,))
    return fact if situation.bound_scene.is_well_typed(fact) else None


def _without_tasks_own_work(situation: Situation) -> Situation:
    rules = tuple(rule for rule in situation.problem.rules if rule.operator not in _RULES_THAT_CAN_WAIT)
    return replace(situation, problem=replace(situation.problem, rules=rules))
