"""From a scene to a PDDL problem, and from a planned state back to the relations to expect."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from clamp_core.errors import InputError
from clamp_core.plan import Source, TrackedFacts
from clamp_core.scene import FIXTURE_STATES, HOLLOW_KINDS, TABLE, UNOPENED_STATES, Relation, Scene
from clamp_planner.pddl.formulas import Scope
from clamp_planner.pddl.history import atom_of
from clamp_planner.pddl.model import Atom, Domain, Formula, Problem, literals
from clamp_planner.pddl.problem import read_problem
from clamp_planner.pddl.strata import depends_on
from clamp_planner.pddl.syntax import read_nodes

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding, Observation


class BoundScene:
    def __init__(
        self,
        domain: Domain,
        binding: Binding,
        scene: Scene,
        extra: Source | None = None,
        tracked: TrackedFacts | None = None,
    ) -> None:
        """`extra` is a problem that adds to the scene. `tracked` overrides tracked facts' first values."""
        self._domain = domain
        self._binding = binding
        self._scene = scene
        self._entities = {entity.name for entity in scene.entities}
        self._fixtures = {entity.name for entity in scene.entities if entity.kind == "fixture"}
        objects = {**domain.constants, **binding.objects}
        for entity in scene.entities:
            types = (name for name, selector in binding.types.items() if selector.selects(entity))
            if type_name := next(types, None):
                objects.setdefault(entity.name, type_name)
        given = read_problem(extra, domain, objects) if extra else Problem("scene", objects, frozenset())
        self._objects = given.objects
        stated = given.init | self._read(binding.facts, "the binding's facts")
        self.sourced = domain.derived | binding.predicates.keys() | {atom.predicate for atom in stated}
        """The predicates whose absent facts are known to be false."""
        self.untyped = tuple(entity.name for entity in scene.entities if entity.name not in self._objects)
        # About what it sees, the camera is believed over a file.
        facts = {a for a in stated if not (self.is_perceived(a.predicate) and self._is_about_seen(a))}
        facts |= set(self._observed(gripper_busy=any(self._relations_of(atom, "held") for atom in facts)))
        if tracked is not None:
            facts -= self._still_tracked(tracked.made_false)
            facts |= self._still_tracked(tracked.made_true)
        self.problem = replace(given, init=frozenset(facts))

    def is_perceived(self, predicate: str) -> bool:
        source = self._binding.predicates.get(predicate)
        return source is not None and bool(source.perceived or source.looks)

    def is_observable(self, formula: Formula) -> bool:
        reaches = depends_on(self._domain.axioms)
        used = {
            name for atom, _ in literals(formula) for name in reaches.get(atom.predicate, {atom.predicate})
        }
        perceived = all(map(self.is_perceived, used & self._domain.predicates.keys() - self._domain.derived))
        return perceived and not any(self._is_untaught_state(atom) for atom, _ in literals(formula))

    def openings(self, among: Collection[str]) -> tuple[str, ...]:
        """A goal that opens each fixture that may hide something. `among` narrows them, unless empty."""
        opened = self._binding.perceived_as("open")
        shut = [r.subject for r in self._scene.states if r.kind in UNOPENED_STATES]
        shut = [name for name in shut if name in among or not among]
        return tuple(str(Atom(p, (name,))) for p in opened[:1] for name in shut if self._fits(p, (name,)))

    def expected(self, state: Iterable[Atom]) -> tuple[Relation, ...]:
        relations = {
            r
            for atom in state
            for kind in ("on", "in", "on-table", "held", *FIXTURE_STATES)
            for r in self._relations_of(atom, kind)
        }
        return tuple(sorted(relation for relation in relations if relation.subject in self._entities))

    def tracked(self, state: Iterable[Atom]) -> tuple[str, ...]:
        return tuple(sorted(str(atom) for atom in state if self._is_tracked(atom)))

    def _still_tracked(self, facts: Iterable[str]) -> frozenset[Atom]:
        """Those that are about the objects now present."""
        atoms = (atom for atom in map(atom_of, facts) if self._is_tracked(atom))
        present = [str(atom) for atom in atoms if set(atom.arguments) <= self._objects.keys()]
        return self._read(present, "tracked facts")

    def _is_tracked(self, atom: Atom) -> bool:
        source = self._binding.predicates.get(atom.predicate)
        if source is None:
            return atom.predicate not in self._domain.derived
        return source.tracked is not None or self._is_untaught_state(atom)

    def _is_untaught_state(self, atom: Atom) -> bool:
        """The camera tells open from closed only for fixtures."""
        source = self._binding.predicates.get(atom.predicate)
        is_state = source is not None and any(kind in FIXTURE_STATES for kind in source.perceived)
        return is_state and not self._fixtures.issuperset(atom.arguments)

    def _is_about_seen(self, atom: Atom) -> bool:
        subject = atom.arguments[:: -1 if self._binding.predicates[atom.predicate].reversed else 1][:1]
        return self._entities.issuperset(subject) and not self._is_untaught_state(atom)

    def _relations_of(self, atom: Atom, observation: str) -> list[Relation]:
        """What a fact says of the scene, if its predicate is perceived in this way."""
        source = self._binding.predicates.get(atom.predicate)
        if source is None or observation not in source.perceived:
            return []
        subject, *rest = atom.arguments[:: -1 if source.reversed else 1]
        if observation == "held":
            return [Relation("held", subject)]
        if observation in FIXTURE_STATES:
            return [Relation(cast(Any, observation), subject)] * (subject in self._fixtures)
        if observation == "on-table" or rest == [self._binding.table]:
            return [Relation("on", subject, TABLE)]
        target = self._scene.entity(rest[0])
        # A predicate such as `at` may stand for both; then the target's shape decides.
        either = {"on", "in"} <= set(source.perceived)
        if target is None or (either and (observation == "in") != (target.kind in HOLLOW_KINDS)):
            return []
        return [Relation("in" if observation == "in" else "on", subject, target.name)]

    def _observed(self, gripper_busy: bool) -> Iterator[Atom]:
        for predicate, source in self._binding.predicates.items():
            rows = [row for kind in source.perceived for row in self._rows(kind, gripper_busy)]
            rows += [(entity.name,) for entity in self._scene.entities if source.selector.selects(entity)]
            for row in rows:
                arguments = row[::-1] if source.reversed else row
                if self._fits(predicate, arguments):
                    yield Atom(predicate, arguments)

    def _fits(self, predicate: str, arguments: Sequence[str]) -> bool:
        pairs = zip(self._domain.predicates[predicate], arguments, strict=True)
        return all(
            name in self._objects and self._domain.accepts(p, self._objects[name]) for p, name in pairs
        )

    def _rows(self, observation: Observation, gripper_busy: bool) -> list[tuple[str, ...]]:
        scene, binding = self._scene, self._binding
        if observation in ("on", "in"):
            related = (r for r in scene.relations if r.kind == observation)
            return [(r.subject, binding.table if r.target == TABLE else r.target) for r in related]
        if observation in (*FIXTURE_STATES, "blocks"):
            return [
                (r.subject, r.target)[: 1 + bool(r.target)] for r in scene.states if r.kind == observation
            ]
        if observation == "in-region":
            placed = [entity for entity in scene.entities if entity.name != scene.held]
            return [
                (e.name, name)
                for e in placed
                for name, region in binding.regions.items()
                if region.contains(e)
            ]
        if observation == "hand-empty":
            return [] if scene.held or gripper_busy else [()]
        # A surface has room for more, so what lies on it does not cover it.
        covered = {
            r.target
            for r in scene.relations
            if r.kind == "on" and (e := scene.entity(r.target)) and e.kind != "surface"
        }
        names = {
            "on-table": [r.subject for r in scene.relations if r.target == TABLE],
            "held": [scene.held] if scene.held else [],
            "covered": sorted(covered),
            "clear": [e.name for e in scene.entities if e.name not in covered and e.name != scene.held],
        }
        return [(name,) for name in names[observation]]

    def _read(self, facts: Sequence[str], origin: str) -> frozenset[Atom]:
        scope = Scope(self._domain, self._objects)
        try:
            return frozenset(map(scope.basic_atom, read_nodes(Source("\n".join(facts), origin))))
        except InputError as error:
            raise InputError(
                f"{error} To state a fact of whatever is seen, give its predicate a selector."
            ) from error
