"""What a rehearsal has found in the way, as rules for this plan only. They work in any bound domain."""

from __future__ import annotations

from typing import TYPE_CHECKING

from clamp_core.errors import InputError, suggest
from clamp_planner.pddl.model import Atom, Or, Rule
from clamp_planner.situation import Situation

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding

_ON_TABLE_SKILL = "place_on_table"


def with_hindrances(situation: Situation) -> Situation:
    """Adds a rule for each of the request's `handle_first` and `set_down`."""
    request = situation.request
    if not (request.handle_first or request.set_down):
        return situation
    binding = situation.binding
    if binding is None or request.scene is None:
        raise InputError("handle_first and set_down need a scene, and a domain with a binding.")
    seen = [entity.name for entity in request.scene.entities]
    for name in (*request.set_down, *(name for pair in request.handle_first for name in pair)):
        if name not in seen:
            raise InputError(f"handle_first or set_down: '{name}' is not in the scene. {suggest(name, seen)}")

    rules = [
        Rule("sometime-before", (_is_handled(then, situation), _is_handled(first, situation)), from_now=True)
        for first, then in request.handle_first
    ]
    for name in request.set_down:
        if steps := _steps_that_set_down(name, situation, binding):
            rules.append(Rule("sometime", (Or(steps),), from_now=True))
    return situation.with_rules(rules)


def _is_handled(name: str, situation: Situation) -> Or:
    """That it is held, or if it is a fixture, open. It is never so of a thing that the domain cannot hold."""
    assert situation.binding and situation.bound_scene, "there is a scene"
    entity = situation.request.scene and situation.request.scene.entity(name)
    observation = "open" if entity and entity.kind == "fixture" else "held"
    facts = (Atom(predicate, (name,)) for predicate in situation.binding.perceived_as(observation))
    return Or(tuple(fact for fact in facts if situation.bound_scene.is_well_typed(fact)))


def _steps_that_set_down(name: str, situation: Situation, binding: Binding) -> tuple[Atom, ...]:
    domain = situation.domain
    type_name = situation.problem.objects.get(name)
    steps = []
    for action in domain.actions.values():
        call = binding.skill_call(action.name)
        takes_it = (
            type_name and len(action.parameters) == 1 and domain.accepts(action.parameters[0], type_name)
        )
        if call and call.name == _ON_TABLE_SKILL and takes_it:
            steps.append(Atom(domain.event_of(action.name), (name,)))
    return tuple(steps)
