"""A clause as it was spoken, before its words are matched with a domain."""

from dataclasses import dataclass, field

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar.chunks import Chunk
from clamp_planner.goal.grammar.mention import Mention


class TwoReadingsError(RefusalError):
    """Every word is understood, and there are still two meanings. A restatement can only guess at one."""


@dataclass
class Place:
    """A preposition, by its meaning, and the noun phrase after it."""

    preposition: str
    mention: Mention
    directional: bool = False
    """The word was one such as "into", so this is where a thing goes and not where it is."""

    @property
    def takes_exceptions(self) -> bool:
        """As in "a jar, not the red one" and "fill it with the beads except the red one"."""
        return self.mention.quantity == "any" or self.preposition == "with"


@dataclass
class Clause:
    """In "put the pen back in the jar": a verb, a subject, a particle and a place. Any part may be absent."""

    verb: str = ""
    particle: str = ""
    subjects: list[Mention] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    state: str = ""
    """The open of "leave the door open"."""
    stage: int = 0
    """Clauses after a "then" are in a later stage."""
    excluded: list[Mention] = field(default_factory=list)
    too: bool = False
    """It has a word such as "too", and so may repeat the place of the clause before."""
    place_first: bool = False
    """As in "in the jar, put the pen"."""
    particle_last: bool = False
    """As in "put the pens on the tray away", where the tray is no destination."""
    verb_implied: bool = False
    place_implied: bool = False
    joiners: list[Chunk] = field(default_factory=list)
    """The words and marks that come before its last subject, or before the clause."""
    forbidden: bool = False
    position: int = 0
    """The position of its first chunk."""

    @property
    def text(self) -> str:
        """Its parts in a standard order, for messages. It is empty while nothing has been read."""
        places = (f"{place.preposition} {place.mention.text}" for place in self.places)
        subjects = " and ".join(subject.text for subject in self.subjects)
        parts = [self.verb, self.particle, subjects, *places, self.state]
        return " ".join(filter(None, parts))
