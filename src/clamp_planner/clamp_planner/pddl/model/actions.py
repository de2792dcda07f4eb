"""Actions with their effects, axioms and rules."""

from __future__ import annotations

from dataclasses import dataclass

from clamp_planner.pddl.model.conditions import (
    TRUE,
    Comparison,
    Formula,
)
from clamp_planner.pddl.model.terms import (
    Atom,
    Expression,
    Parameter,
    as_form,
)


@dataclass(frozen=True)
class Effect:
    """For every value of `parameters` where `condition` held before the action, add or delete `atom`."""

    atom: Atom
    adds: bool
    parameters: tuple[Parameter, ...] = ()
    condition: Formula = TRUE
    start_condition: Formula = TRUE
    """For an effect at the end of a durative action: what must have held at its start."""


@dataclass(frozen=True)
class Update:
    """An effect on a number: `assign`, `increase`, `decrease`, `scale-up` or `scale-down`."""

    operator: str
    target: Atom
    amount: Expression
    parameters: tuple[Parameter, ...] = ()
    condition: Formula = TRUE
    start_condition: Formula = TRUE
    stage: int = 0
    """In a durative action that is taken as one step, the updates of a later stage come after the others."""

    @property
    def is_additive(self) -> bool:
        """Such updates may be done in any order, and so at once."""
        return self.operator in ("increase", "decrease")


@dataclass(frozen=True)
class Span:
    """A durative action as it was written. Its start and its end have the action's own parameters."""

    limits: tuple[Comparison, ...]
    """Each has `DURATION` on its left."""
    duration: Expression
    """The one that our plans give it, in terms of the state at its start."""
    start: Action
    invariant: Formula
    end: Action
    flows: tuple[Update, ...] = ()
    """Its continuous effects. The amount of each is a rate, for one unit of time."""


@dataclass(frozen=True)
class Action:
    """For a durative action, the precondition and effects are those of doing it alone, from start to end."""

    name: str
    parameters: tuple[Parameter, ...]
    precondition: Formula
    effects: tuple[Effect, ...]
    updates: tuple[Update, ...] = ()
    span: Span | None = None


@dataclass(frozen=True)
class Axiom:
    """A derived predicate holds wherever the body of one of its axioms does."""

    predicate: str
    parameters: tuple[Parameter, ...]
    body: Formula


@dataclass(frozen=True)
class Rule:
    """A PDDL3 trajectory constraint that holds for every value of `parameters`."""

    operator: str
    formulas: tuple[Formula, ...]
    steps: int | None = None
    """The deadline of `within` and `always-within`."""
    parameters: tuple[Parameter, ...] = ()
    from_now: bool = False
    """Whether the history is left out, so that only the plan can meet it."""

    def __str__(self) -> str:
        deadline = [] if self.steps is None else [self.steps]
        body = as_form(self.operator, *deadline, *self.formulas)
        return as_form("forall", as_form(*self.parameters), body) if self.parameters else body
