"""From a scene to a PDDL problem, and from a planned state back to the relations to expect."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

from clamp_core.errors import InputError
from clamp_core.plan import Fact, Source
from clamp_core.scene import FIXTURE_STATES, HOLLOW_KINDS, TABLE, Relation, Scene
from clamp_planner.binding.observations import OBSERVATIONS, ObservationName
from clamp_planner.pddl.arithmetic import numbers_in, term_and_value
from clamp_planner.pddl.formulas import Scope
from clamp_planner.pddl.model import (
    HAS_VALUE,
    Atom,
    Domain,
    Formula,
    Problem,
    comparisons,
    literals,
    objects_of,
)
from clamp_planner.pddl.on_request import on_request
from clamp_planner.pddl.problem import read_fact, read_problem, with_values
from clamp_planner.pddl.strata import depends_on
from clamp_planner.pddl.syntax import read_nodes

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding


class BoundScene:
    """A scene in a domain's terms.

    Args:
        extra: A problem that adds objects and facts to the scene.
        tracked: Present values of tracked facts, which override their first ones.
    """

    def __init__(
        self,
        domain: Domain,
        binding: Binding,
        scene: Scene,
        extra: Source | None = None,
        tracked: Mapping[Atom, bool] | None = None,
    ) -> None:
        self._domain = domain
        self._binding = binding
        self._scene = scene
        self._entities = {entity.name for entity in scene.entities}
        self._fixtures = {entity.name for entity in scene.entities if entity.kind == "fixture"}

        self._on_request = on_request(domain)

        objects = _typed_objects(domain, binding, scene)
        given = read_problem(extra, domain, objects) if extra else Problem("scene", objects, frozenset())
        self._objects = given.objects
        bindings_own = self._read(binding.facts, "the binding's facts")
        # The request's values come before the binding's.
        values = {**numbers_in(bindings_own), **given.values, **numbers_in(given.init)}
        given = with_values(replace(given, init=given.init | bindings_own), domain, values)
        stated = given.init
        facts = self._with_tracked(self._with_observed(stated), tracked or {})

        self.problem = replace(given, init=facts)
        self.sourced = domain.derived | binding.predicates.keys() | {atom.predicate for atom in stated}
        """The predicates whose absent facts are known to be false."""
        self.untyped = tuple(entity.name for entity in scene.entities if entity.name not in self._objects)
        """The entities that are left out of the problem."""

    def is_well_typed(self, atom: Atom) -> bool:
        """Whether its arguments are objects of the types that its predicate takes."""
        parameters = self._domain.predicates[atom.predicate]
        return all(
            name in self._objects and self._domain.accepts(parameter, self._objects[name])
            for parameter, name in zip(parameters, atom.arguments, strict=True)
        )

    def sees(self, atom: Atom) -> bool:
        """Whether it is seen to hold, though it is left out of the problem until it is asked about."""
        if atom.predicate not in self._on_request or atom.predicate not in self._binding.predicates:
            return False
        if len(atom.arguments) != len(self._domain.predicates[atom.predicate]) or not self.is_well_typed(
            atom
        ):
            return False
        source = self._binding.predicates[atom.predicate]
        arguments = source.in_order(atom.arguments)
        return any(
            OBSERVATIONS[name].holds(arguments, self._scene, self._binding) for name in source.perceived
        )

    def facts_asked_about(self, atoms: Iterable[Atom]) -> set[Atom]:
        """Those of the atoms that it `sees`. A variable stands for every object."""
        facts: set[Atom] = set()
        for predicate, terms in {atom for atom in atoms if atom.predicate in self._on_request}:
            options = [self._objects if term.startswith("?") else [term] for term in terms]
            facts.update(filter(self.sees, (Atom(predicate, names) for names in product(*options))))
        return facts

    def is_observable(self, formula: Formula) -> bool:
        """Whether a look can confirm it."""
        if any(comparisons(formula)):
            return False
        atoms = [atom for atom, _ in literals(formula)]
        definitions = depends_on(self._domain.axioms)
        used = {name for atom in atoms for name in definitions.get(atom.predicate, {atom.predicate})}
        basic = used & (self._domain.predicates.keys() - self._domain.derived)
        return all(map(self._is_perceived, basic)) and not any(map(self._is_untaught_state, atoms))

    def expected(self, state: Iterable[Atom]) -> tuple[Relation, ...]:
        """The relations that a look should show in that state."""
        relations = {relation for atom in state for relation in self._relations_of(atom)}
        return tuple(sorted(relation for relation in relations if relation.subject in self._entities))

    def tracked(self, state: Iterable[Atom]) -> tuple[str, ...]:
        """The tracked facts that hold in that state."""
        return tuple(sorted(str(atom) for atom in state if self._is_tracked(atom)))

    def changes(self, before: Set[Atom], after: Set[Atom]) -> tuple[Fact, ...]:
        """The tracked facts that differ between two states, with their later values."""
        changed = filter(self._is_tracked, before ^ after)
        return tuple(sorted(Fact(atom.predicate, atom.arguments, atom in after) for atom in changed))

    def _with_observed(self, stated: Set[Atom]) -> frozenset[Atom]:
        """About what it sees, the camera is believed over a file."""
        kept = frozenset(atom for atom in stated if not self._is_in_view(atom))
        holds_unseen_thing = any("held" in self._observations_of(atom) for atom in kept)
        return kept.union(self._observed(ignored={"hand-empty"} if holds_unseen_thing else set()))

    def _observed(self, ignored: Set[str]) -> Iterator[Atom]:
        for predicate, source in self._binding.predicates.items():
            if predicate in self._on_request and source.perceived:
                continue
            found: list[tuple[str, ...]] = [
                (e.name,) for e in self._scene.entities if source.selector.selects(e)
            ]
            for name in set(source.perceived) - ignored:
                found += OBSERVATIONS[name].find(self._scene, self._binding)
            atoms = (Atom(predicate, source.in_order(arguments)) for arguments in found)
            yield from filter(self.is_well_typed, atoms)

    def _with_tracked(self, facts: frozenset[Atom], values: Mapping[Atom, bool]) -> frozenset[Atom]:
        present = [a for a in values if self._is_tracked(a) and set(objects_of(a)) <= self._objects.keys()]
        # They may come from another node, so they are checked like any other text.
        checked = self._read(map(str, present), "tracked facts")
        true = [atom for atom in checked if values.get(atom)]
        known = numbers_in(true)
        outdated = {
            fact for fact in facts if fact.predicate == HAS_VALUE and term_and_value(fact)[0] in known
        }
        return (facts - checked - outdated).union(true)

    def _observations_of(self, atom: Atom) -> list[ObservationName]:
        source = self._binding.predicates.get(atom.predicate)
        return source.perceived if source else []

    def _is_perceived(self, predicate: str) -> bool:
        source = self._binding.predicates.get(predicate)
        return source is not None and bool(source.perceived or source.looks)

    def _is_tracked(self, atom: Atom) -> bool:
        source = self._binding.predicates.get(atom.predicate)
        if source is None:
            return atom.predicate not in self._domain.derived
        return source.tracked is not None or self._is_untaught_state(atom)

    def _is_untaught_state(self, atom: Atom) -> bool:
        """The camera tells open from closed only for fixtures."""
        is_state = any(name in FIXTURE_STATES for name in self._observations_of(atom))
        return is_state and not self._fixtures.issuperset(atom.arguments)

    def _is_in_view(self, atom: Atom) -> bool:
        """Whether the look itself says if it holds."""
        if not self._is_perceived(atom.predicate) or self._is_untaught_state(atom):
            return False
        subject = self._binding.predicates[atom.predicate].in_order(atom.arguments)[:1]
        return self._entities.issuperset(subject)

    def _relations_of(self, atom: Atom) -> Iterator[Relation]:
        """What a fact says of the scene."""
        observations = self._observations_of(atom)
        if not (observations and atom.arguments):
            return
        subject, *others = self._binding.predicates[atom.predicate].in_order(atom.arguments)
        for name in observations:
            match name:
                case "held":
                    yield Relation(name, subject)
                case "open" | "closed" | "ajar" if subject in self._fixtures:
                    yield Relation(name, subject)
                case "on-table":
                    yield Relation("on", subject, TABLE)
                case "on" | "in" if others == [self._binding.table]:
                    yield Relation("on", subject, TABLE)
                case "on" | "in" if self._can_rest(name, others[0], observations):
                    yield Relation(name, subject, others[0])

    def _can_rest(self, kind: str, base_name: str, observations: list[ObservationName]) -> bool:
        base = self._scene.entity(base_name)
        if base is None:
            return False
        # A predicate such as `at` may stand for both; then the base's shape decides.
        if "on" in observations and "in" in observations:
            return kind == ("in" if base.kind in HOLLOW_KINDS else "on")
        return True

    def _read(self, facts: Iterable[str], origin: str) -> frozenset[Atom]:
        scope = Scope(self._domain, self._objects)
        try:
            return frozenset(read_fact(node, scope) for node in read_nodes(Source("\n".join(facts), origin)))
        except InputError as error:
            raise InputError(
                f"{error} To state a fact of whatever is seen, give its predicate a selector."
            ) from error


def _typed_objects(domain: Domain, binding: Binding, scene: Scene) -> dict[str, str]:
    """Each entity takes the first type that selects it."""
    objects = {**domain.constants, **binding.objects}
    for entity in scene.entities:
        for type_name, selector in binding.types.items():
            if selector.selects(entity):
                objects.setdefault(entity.name, type_name)
                break
    if binding.zones:
        objects = objects | {zone.name: binding.zones for zone in scene.zones if zone.name not in objects}
    return objects
