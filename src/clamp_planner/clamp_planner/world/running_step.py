"""What one step does to the world as it starts, and as it ends or fails."""

from dataclasses import replace

from clamp_core.errors import ExecutionError
from clamp_core.plan import Step
from clamp_planner.pddl.continuous import targets_of, with_boundary
from clamp_planner.pddl.history import Facts
from clamp_planner.pddl.model import Atom
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.world.store import World


class WorldChangedError(ExecutionError):
    """An edit has broken what a running step needs throughout."""


class RunningStep:
    """Making one applies the effects at the step's start. It must be possible in the world as it is."""

    def __init__(self, world: World, step: Step) -> None:
        self._world = world
        self._step = step
        with world.lock:
            semantics, self._before = self._present()
            *starts, self._end = semantics.instants(step, self._before)
            for start in starts:
                world.set_facts(semantics.after_instant(start, self._before))
            self._begun = self._checked = world.now

    def require_invariant(self) -> None:
        """Raises `WorldChangedError`. It is quick while the world stays as it is."""
        span = self._end.span
        if span is None or self._world.now is self._checked:
            return
        with self._world.lock:
            self._checked = self._world.now
            semantics, state = self._present()
        invariant = with_boundary(span.invariant, targets_of(span.flows))
        if unmet := semantics.unmet(invariant, state, self._end.values):
            raise WorldChangedError(f"the world changed, and {self._step} needs {unmet} while it runs")

    def finish(self) -> None:
        """Applies the remaining effects to the world as it is by now, the continuous ones in full."""
        with self._world.lock:
            semantics, state = self._present()
            state = semantics.after_running(self._end, state)
            self._world.set_facts(semantics.after_instant(self._end, state))

    def abandon(self) -> None:
        """Undoes the start's effects, but not where someone has since said what holds of the same thing."""
        with self._world.lock:
            now = self._world.now.problem.init
            begun = self._begun.problem.init
            settled = set(map(_subject_of, now ^ begun))
            undone = {fact for fact in self._before ^ begun if _subject_of(fact) not in settled}
            self._world.set_facts(now ^ undone)

    def _present(self) -> tuple[Semantics, Facts]:
        problem = replace(self._world.now.problem, goal=None)
        semantics = Semantics(self._world.domain, problem)
        return semantics, semantics.with_derived(problem.init)


def _subject_of(fact: Atom) -> tuple[str, ...]:
    """A fact without its last argument, which is mostly the place or the value: `(at rover`."""
    return (fact.predicate, *fact.arguments[:-1])
