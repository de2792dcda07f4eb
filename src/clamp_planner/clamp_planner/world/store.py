"""The one problem that a world node holds. Any thread may read and change it."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from clamp_planner.pddl.history import Facts
from clamp_planner.pddl.model import Domain, Problem, objects_of
from clamp_planner.world.edits import Edit, edited, empty_problem


class Version(NamedTuple):
    revision: int
    problem: Problem


class World:
    def __init__(self, domain: Domain, on_change: Callable[[Version], None] = lambda _: None) -> None:
        """`on_change` is called with each new version, in order."""
        self.domain = domain
        self.now = Version(0, empty_problem(domain))
        self.lock = threading.RLock()
        """Hold it to keep others from changing the world between a test and a change of one's own."""
        self._on_change = on_change

    def edit(self, edit: Edit) -> Version:
        """Raises `InputError`, and changes nothing, if any part is faulty."""
        with self.lock:
            return self._become(edited(self.now.problem, self.domain, edit))

    def set_facts(self, facts: Facts) -> Version:
        """Derived facts, and those about an object that has been removed, are left out."""
        with self.lock:
            problem = self.now.problem
            basic = (fact for fact in facts if fact.predicate not in self.domain.derived)
            known = (fact for fact in basic if all(name in problem.objects for name in objects_of(fact)))
            return self._become(replace(problem, init=frozenset(known)))

    def _become(self, problem: Problem) -> Version:
        if problem != self.now.problem:
            self.now = Version(self.now.revision + 1, problem)
            self._on_change(self.now)
        return self.now
