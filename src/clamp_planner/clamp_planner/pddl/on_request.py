"""Predicates such as `next-to`, which count only for a task that names them.

They have a fact and an action for each pair of things, which would swamp every other task.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from clamp_core.spatial import IN_ZONE, SPATIAL_RELATIONS
from clamp_planner.pddl.model import (
    EQUALS,
    TRUE,
    Action,
    And,
    Atom,
    Domain,
    Effect,
    Formula,
    Or,
    conjuncts,
    literals,
)

_SWITCHED = frozenset(["turned-on", "turned-off"])


def on_request(domain: Domain) -> set[str]:
    """The spatial predicates, and those of a switch, on which no plan depends, unless a goal or a rule does.

    Nothing in the domain reads them, and each action that brings one about is a special case of another,
    or does nothing else.
    """
    known = {IN_ZONE, *SPATIAL_RELATIONS, *_SWITCHED} & (domain.predicates.keys() - domain.derived)
    if not known or domain.is_temporal:
        return set()
    unread = known - {atom.predicate for formula in domain.formulas for atom, _ in literals(formula)}
    plain = [action for action in domain.actions.values() if not _brought_about(action, unread)]
    for action in domain.actions.values():
        does_more = _without(action, unread) or action.updates
        if does_more and not any(_is_special_case(action, other, unread) for other in plain):
            unread -= {effect.atom.predicate for effect in _brought_about(action, unread)}
    return unread


def narrowed(domain: Domain, named: Iterable[Atom] = ()) -> Domain:
    """The domain with only as much of those predicates as a task needs.

    `named` are the atoms of its goal and rules, and any steps that it has, as atoms.
    """
    optional = on_request(domain)
    if not optional:
        return domain
    facts = [atom for atom in named if atom.predicate in optional or atom.predicate in domain.actions]
    for step in [atom for atom in facts if atom.predicate in domain.actions]:
        action = domain.actions[step.predicate]
        values = dict(zip((parameter.name for parameter in action.parameters), step.arguments, strict=False))
        facts += [effect.atom.bound(values) for effect in _brought_about(action, optional)]
    dropped = optional - {fact.predicate for fact in facts}
    if not dropped >= _SWITCHED & optional:
        # To turn a thing on must undo that it was turned off.
        dropped -= _SWITCHED

    actions = {}
    for name, action in domain.actions.items():
        if not _brought_about(action, dropped):
            wanted = [_is_one_of(effect.atom, facts) for effect in _brought_about(action, optional)]
            precondition = And((*conjuncts(action.precondition), *wanted)) if wanted else action.precondition
            effects = tuple(
                each for effect in _without(action, dropped) for each in _only_on(effect, facts, optional)
            )
            actions[name] = replace(action, precondition=precondition, effects=effects)
    predicates = {name: parameters for name, parameters in domain.predicates.items() if name not in dropped}
    return replace(domain, predicates=predicates, actions=actions)


def _brought_about(action: Action, predicates: Collection[str]) -> list[Effect]:
    return [effect for effect in action.effects if effect.adds and effect.atom.predicate in predicates]


def _without(action: Action, predicates: Collection[str]) -> tuple[Effect, ...]:
    return tuple(effect for effect in action.effects if effect.atom.predicate not in predicates)


def _only_on(effect: Effect, facts: Iterable[Atom], optional: Collection[str]) -> list[Effect]:
    """In place of an effect on every pair or triple of things, one on each of the facts that count."""
    own = [fact for fact in dict.fromkeys(facts) if fact.predicate == effect.atom.predicate]
    has_variables = any(term.startswith("?") for fact in own for term in fact.arguments)
    is_sweeping = effect.atom.predicate in optional and effect.parameters and effect.condition == TRUE
    if has_variables or not is_sweeping:
        return [effect]
    swept = {parameter.name for parameter in effect.parameters}
    effects = []
    for fact in own:
        pairs = zip(effect.atom.arguments, fact.arguments, strict=True)
        condition = And(tuple(Atom(EQUALS, pair) for pair in pairs if pair[0] not in swept))
        effects.append(Effect(fact, effect.adds, condition=condition))
    return effects


def _is_special_case(action: Action, general: Action, predicates: Collection[str]) -> bool:
    """Whether the general one can be done whenever the action can, and does the same but for those."""
    return (
        set(general.parameters) <= set(action.parameters)
        and set(conjuncts(general.precondition)) <= set(conjuncts(action.precondition))
        and set(_without(general, predicates)) == set(_without(action, predicates))
        and general.updates == action.updates
    )


def _is_one_of(atom: Atom, facts: Iterable[Atom]) -> Formula:
    """That the atom's variables are those of one of the facts. A variable in a fact stands for anything."""
    options = []
    for fact in dict.fromkeys(fact for fact in facts if fact.predicate == atom.predicate):
        pairs = zip(atom.arguments, fact.arguments, strict=True)
        options.append(And(tuple(Atom(EQUALS, pair) for pair in pairs if not pair[1].startswith("?"))))
    return Or(tuple(options))
