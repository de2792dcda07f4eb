"""What has happened before a replan, as the moments that rules are judged on."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from clamp_core.errors import InputError
from clamp_core.plan import Step
from clamp_planner.pddl.model import HAS_VALUE, Atom, Domain

Facts = frozenset[Atom]

_VALUE_FACT = re.compile(r"\(= \(([^\s()][^()]*)\) (-?[0-9]+(?:\.[0-9]+)?|\(/ -?[0-9]+ [1-9][0-9]*\))\)")


class Moment(NamedTuple):
    """One state along a run."""

    facts: Facts
    events: Facts = frozenset()
    """What a rule can say of the step that led here."""
    failed: bool = False
    """That step counts as done wherever it would break a rule, and as not done wherever it would meet one."""

    @property
    def readings(self) -> list[Facts]:
        """What a rule may take to hold here. After a failed step, that is with its events and without."""
        done = self.facts | self.events if self.events else self.facts
        return [done, self.facts] if self.failed else [done]


def moments_so_far(domain: Domain, history: Sequence[Step], now: Facts) -> list[Moment]:
    """The state before each step, and then the present one, which replaces what the last step predicted.

    Raises `InputError` if a step does not carry the state that came before it.
    """
    states = [frozenset(map(atom_of, _before(step))) for step in history]
    states.append(now)
    moments = [Moment(states[0])]
    for step, state in zip(history, states[1:], strict=True):
        moments.append(Moment(state, domain.events_of(step.action, step.arguments), step.failed))
    return moments


def _before(step: Step) -> Sequence[str]:
    # Taking it for a state with no facts would mean that no lid was on, and that no rule was set off.
    if step.before is None:
        raise InputError("The history must hold steps as the planner returned them, with every field.")
    return step.before


def atom_of(text: str) -> Atom:
    """Reads a fact as the planner prints it, such as `(on apple plate)`. Nothing is checked."""
    if value := _VALUE_FACT.fullmatch(text):
        return Atom(HAS_VALUE, (*value[1].split(), value[2]))
    predicate, *arguments = text.strip("() ").split() or [""]
    return Atom(predicate, tuple(arguments))
