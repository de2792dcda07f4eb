"""What the grammar hands on: a clause in the domain's predicates, with its noun phrases still unresolved."""

from dataclasses import dataclass, field
from typing import Literal

from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.vocabulary import Sense, UnaryState

Errand = Literal["away", "discard", "tidy", "down", "back", "swap", "undo", "again"]


@dataclass
class ParsedClause:
    """Either the subjects stand in one of `senses` to the target, or they are in all of `states`."""

    text: str
    subjects: list[Mention]
    stage: int
    """Clauses of a later stage are to be met after those of an earlier one."""
    target: Mention | None = None
    senses: list[Sense] = field(default_factory=list)
    states: list[UnaryState] = field(default_factory=list)
    errand: Errand | None = None
    """In place of those, what is asked for if its goal depends on how things stand."""
    needs_sequel: bool = False
    """As for "take the key out": a later clause may say where the key goes."""
    one_subject: bool = False
    """To "stack" several things on one may mean a tower, in no stated order."""
    may_describe: bool = False
    """The place might be where the subjects are now, as in "throw out the pens in the jar"."""
    may_preserve: bool = False
    """As in "leave the pens in the jar", which may mean only those already there."""
    places: bool = False
    """It says where the subjects go, even if by a state such as `on-table`."""
    moves: bool = False
    """It tells the robot to move the subjects, as "put" does and "make sure" does not."""
    carries: bool = False
    """The subjects are placed, taken or picked up, and so is whatever lies in them."""
    has_source: bool = False
    """The subjects must leave where they are, as in "take the key out" and "move it from the jar"."""
    goes_to: bool = False
    """Its preposition is "to", which does not say in or on."""
    place_implied: bool = False
    """Its place is taken from the clause before."""
    inner_place: Mention | None = None
    """The jar of "put everything in the jar on the tray"."""
    keeps: bool = False
    """As in "keep the door shut": what is so already must stay so all along."""
    is_open: bool = False
    """It is only the likeliest reading, so a person must confirm it."""
    forbidden: bool = False
    """It says what must not happen."""
    contact: Literal["touch", "move"] | None = None
    """What must not be done to the subjects, in place of a relation or a state."""
