"""The present values of the facts that no camera sees."""

from collections.abc import Iterable, Sequence

from clamp_core.plan import Fact, Step
from clamp_planner.pddl.history import atom_of
from clamp_planner.pddl.model import Atom


def tracked_values(earlier: Iterable[Fact], history: Sequence[Step]) -> dict[Atom, bool]:
    """What earlier tasks and the steps so far have settled. Any other fact still has its first value."""
    done = [step for step in history if not step.failed]
    changes = (*earlier, *(fact for step in done for fact in step.changes))
    values = {Atom(fact.predicate, fact.arguments): fact.holds for fact in changes}
    # A first value may rest on how a thing looked, and must not flicker within a task.
    if done:
        values.update(dict.fromkeys(map(atom_of, done[-1].tracked), True))
    return values
