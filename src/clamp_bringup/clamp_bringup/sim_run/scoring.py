"""Reads a simulated task's goal in a domain's terms, and says whether it is true in the simulator."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Protocol

from clamp_bringup.sim_run.matching import TruthMatcher
from clamp_core.errors import InputError
from clamp_core.files import read_pddl, read_source
from clamp_core.plan import Source, Step
from clamp_core.scene import Relation, Scene
from clamp_planner.binding.from_scene import BoundScene
from clamp_planner.binding.schema import read_binding
from clamp_planner.binding.tracked import tracked_values
from clamp_planner.domains import BUNDLED_DOMAIN, binding_beside
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.model import Atom, Formula, conjuncts, literals, substituted
from clamp_planner.pddl.problem import read_goal
from clamp_planner.pddl.semantics import Semantics
from clamp_sim.tasks import SimTask


@dataclass(frozen=True)
class FormalTask:
    """PDDL over the names of entities."""

    goal: Sequence[str]
    rules: Sequence[str] = ()


class GoalScorer:
    """For a domain that has its binding beside it. Raises `InputError` if either cannot be read."""

    def __init__(self, domain_file: Path = BUNDLED_DOMAIN) -> None:
        self._domain = read_domain(read_pddl(domain_file))
        binding_file = binding_beside(domain_file) or domain_file.with_suffix(".yaml")
        self._binding = read_binding(read_source(binding_file), self._domain)

    @property
    def labels(self) -> list[str]:
        """What perception must look for, so that the binding can give entities their types."""
        return self._binding.labels

    def read(self, goal: Source, scene: Scene, zones: Sequence[str] = ()) -> Formula:
        """The goal over the scene's entities. Raises `InputError` if it does not fit them or the domain."""
        bound = BoundScene(self._domain, self._binding, scene)
        objects = bound.problem.objects
        try:
            return read_goal(goal, self._domain, objects)
        except InputError as error:
            unknown = set(re.split(r"[\s()]+", goal.text.lower())) - objects.keys()
            notes = [
                f"The binding gives {name} no type: add its label or its kind under 'types'."
                for name in bound.untyped
                if name in unknown
            ]
            notes += [
                f"The zone {name} can be named only if the binding gives zones a type, under 'zones'."
                for name in zones
                if name in unknown
            ]
            raise InputError(" ".join([str(error), *notes])) from error

    def holds(self, goal: Source, truth: Scene, tracked: Mapping[Atom, bool] | None = None) -> bool:
        """`tracked` has the values of facts that physics does not show, such as that a thing was dipped."""
        bound = BoundScene(self._domain, self._binding, truth, tracked=tracked)
        problem = bound.problem
        semantics = Semantics(self._domain, problem)
        formula = read_goal(goal, self._domain, problem.objects)
        facts = problem.init | bound.facts_asked_about(atom for atom, _ in literals(formula))
        return semantics.holds(formula, semantics.with_derived(facts), {})

    def relations_asked(self, goal: Formula, scene: Scene) -> list[Relation]:
        """Each `in`, `on` and the like that the goal asks of named things."""
        atoms = [atom for atom, is_positive in literals(goal) if is_positive]
        return list(BoundScene(self._domain, self._binding, scene).expected(atoms))

    def formal_goal(self, goal: Formula, bodies: Sequence[str], seen: TruthMatcher) -> FormalTask:
        """A goal over `bodies`, as one over the entities in view. Raises `InputError` if there is none."""
        named = {name for atom, _ in literals(goal) for name in atom.arguments}
        unseen = [body for body in bodies if body in named and body not in seen.names]
        if unseen:
            raise InputError(f"the camera does not see {' or '.join(unseen)}.")
        parts = [str(part) for part in conjuncts(substituted(goal, seen.names))]
        try:
            self.read(Source(" ".join(parts), "goal"), seen.last)
        except InputError as error:
            # A bin that does not look hollow, say, is not of the type that the goal needs.
            raise InputError(f"to the camera, {str(error).removeprefix('goal:1: ')}") from error
        return FormalTask(parts)


class Sighting(Protocol):
    @property
    def names(self) -> Mapping[str, str]:
        """For each body that has been seen, its entity's name. The table and "" stand for themselves."""


def formal_task(task: SimTask, seen: Sighting) -> FormalTask | None:
    """A bundled task in the bundled domain's terms. None if some of its things have not been seen."""
    names = seen.names
    needed = {name for relation in task.goal for name in (relation.subject, relation.target)}
    if not needed.union(task.forbidden) <= names.keys():
        return None
    facts = {r: f"({r.kind} {names[r.subject]} {names[r.target]})" for r in task.goal}
    rules = [f"(sometime-before {facts[later]} {facts[earlier]})" for earlier, later in pairwise(task.order)]
    rules += [f"(always (not (touches {names[body]})))" for body in task.forbidden]
    # That a fixture is closed again is the domain's business, as it is with an instruction.
    return FormalTask([fact for relation, fact in facts.items() if relation.target], rules)


def tracked_of_bodies(steps: Sequence[Step], seen: TruthMatcher) -> dict[Atom, bool]:
    """What the steps did that physics does not show, under the simulator's names."""
    return {
        Atom(atom.predicate, tuple(seen.body_of(name) or name for name in atom.arguments)): holds
        for atom, holds in tracked_values((), steps).items()
    }
