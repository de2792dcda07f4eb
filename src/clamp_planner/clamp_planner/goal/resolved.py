"""A clause whose phrases have been tied to objects."""

from dataclasses import dataclass, field
from typing import NamedTuple

from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.references import Reference
from clamp_planner.goal.things import Referent
from clamp_planner.pddl.model import Formula


@dataclass(frozen=True)
class ResolvedClause:
    """A predicate over every combination of the things that its arguments pick out."""

    predicate: str
    """Empty where the clause forbids contact, or has a `formula`."""
    arguments: tuple[Reference, ...]
    value: bool
    """Whether the predicate is to be true or false."""
    subject: Reference
    """The argument that is acted on."""
    parsed: ParsedClause = field(compare=False)
    formula: Formula | None = None
    """In place of a predicate, where the places to choose from are not all of one kind."""
    is_open: bool = False
    """Common sense is to choose, so a person must confirm the choice."""


class Exclusion(NamedTuple):
    """A thing that a clause leaves out of what it moves, by words such as "except" or "but not"."""

    thing: Referent
    parsed: ParsedClause
