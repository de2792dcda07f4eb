"""Cuts chunks into segments at each "and", comma or word of order."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import Chunk, unreadable
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.unsupported import cannot_act_on

_SEPARATORS = (Tag.AND, Tag.COMMA, Tag.THEN, Tag.FIRST, Tag.ENSURE)
_FINAL_WORDS = ("last", "lastly", "finally", "at the end")


@dataclass
class Place:
    preposition: str
    mention: Mention
    directional: bool = False

    @property
    def takes_exceptions(self) -> bool:
        """As in "a jar, not the red one" and "fill it with the beads except the red one"."""
        return self.mention.quantity == "any" or self.preposition == "with"


@dataclass
class Clause:
    verb: str = ""
    particle: str = ""
    subjects: list[Mention] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    state: str = ""
    stage: int = 0
    """Clauses after a "then" are in a later stage."""
    excluded: list[Mention] = field(default_factory=list)
    too: bool = False
    place_first: bool = False
    particle_last: bool = False
    """As in "put the pens on the tray away", where the tray is no destination."""
    verb_implied: bool = False
    place_implied: bool = False
    joiners: list[Chunk] = field(default_factory=list)
    """The words and marks that come before its last subject, or before the clause."""
    forbidden: bool = False
    position: int = 0
    """Of its first chunk."""

    @property
    def text(self) -> str:
        places = (f"{place.preposition} {place.mention.text}" for place in self.places)
        parts = [self.verb, self.particle, " and ".join(m.text for m in self.subjects), *places, self.state]
        return " ".join(filter(None, parts))


class ClauseSplitter:
    """A segment runs from one "and" or comma to the next, and may be only part of a clause."""

    def __init__(self, chunks: list[Chunk]) -> None:
        self._chunks = list(chunks)
        self._ensuring = False
        self._segments = [Clause()]
        self._stage = 0

    def segments(self) -> list[Clause]:
        while self._chunks:
            if not self._segments[-1].text:
                self._segments[-1].position = self._chunks[0].position
            self._read(self._chunks.pop(0), self._segments[-1])
        return [segment for segment in self._segments if segment.text]

    def _read(self, chunk: Chunk, segment: Clause) -> None:
        if chunk.tag in _SEPARATORS:
            self._separate(chunk, segment)
        elif chunk.tag is Tag.OR:
            raise cannot_act_on(chunk.text)
        elif chunk.tag is Tag.VERB:
            if segment.verb or (segment.subjects and segment.places):
                raise unreadable(chunk)
            segment.verb = chunk.text
        elif chunk.mention:
            if segment.subjects:
                raise unreadable(
                    segment.places[-1].mention if segment.places else segment.subjects[-1], chunk
                )
            segment.subjects.append(chunk.mention)
            segment.place_first = bool(segment.places)
        elif chunk.tag is Tag.PREPOSITION:
            self._preposition(chunk, segment)
        elif chunk.tag is Tag.PARTICLE and not segment.particle:
            segment.particle = chunk.text
            segment.particle_last = bool(segment.subjects and segment.places) and not segment.place_first
        elif chunk.tag is Tag.STATE and not segment.state:
            segment.state = chunk.text
        elif chunk.tag is Tag.EXCEPT:
            self._exclusion(chunk)
        elif chunk.tag is Tag.THAT and segment.subjects and self._next_are(Tag.PREPOSITION, Tag.THING):
            described = segment.places[-1].mention if segment.places else segment.subjects[-1]
            described.located.append((english.PREPOSITIONS[self._chunks.pop(0).text], self._mention()))
        elif chunk.tag is Tag.THERE and len(self._segments) > 1:
            earlier = next((s.places[-1] for s in reversed(self._segments[:-1]) if s.places), None)
            segment.places.append(earlier or Place("in", Mention("it", [], "pronoun")))
        elif chunk.tag is Tag.TOO:
            if chunk.text == "again" and not segment.text:
                raise unreadable(*segment.joiners, chunk)
            segment.too = True
        elif chunk.tag is Tag.IS and segment.text and not self._is_wish(chunk):
            raise RefusalError(
                f"'{segment.text} {chunk.text} ...' tells how things are. "
                "Say what should end up where, or start with 'make sure'."
            )
        elif not (self._is_wish(chunk) and (segment.subjects or segment.places) and self._goes_on()):
            raise unreadable(chunk)

    def _goes_on(self) -> bool:
        """Something must follow "should": in "the pen in the jar has to go", the jar is no destination."""
        return bool(self._chunks) and self._chunks[0].tag not in (*_SEPARATORS, Tag.EXCEPT, Tag.TOO)

    def _is_wish(self, chunk: Chunk) -> bool:
        """Without "make sure", "the lid is on the jar" only informs."""
        return chunk.tag is Tag.SHOULD or (chunk.tag is Tag.IS and (self._ensuring or chunk.text == "end up"))

    def _separate(self, chunk: Chunk, segment: Clause) -> None:
        self._ensuring = chunk.tag is Tag.ENSURE or (self._ensuring and chunk.text not in ".;!")
        closes = not self._chunks or self._chunks[0].tag in (Tag.COMMA, Tag.AND)
        if chunk.tag in (Tag.THEN, Tag.FIRST) and closes and segment.text and self._restaged(chunk):
            return
        # "Do this first" is in order only if nothing came before it.
        if chunk.tag is Tag.FIRST and any(earlier.places or earlier.verb for earlier in self._segments[:-1]):
            raise RefusalError("Give the steps in the order in which to do them, joined by 'then'.")
        if (
            chunk.tag is Tag.FIRST
            and segment.text
            and not (segment.places or self._next_are(Tag.PREPOSITION))
        ):
            self._stage += 1
        elif chunk.tag is Tag.FIRST and not segment.places:
            return
        elif chunk.tag in (Tag.THEN, Tag.FIRST):
            self._stage += 1
        joiners = [chunk] if segment.text else [*segment.joiners, chunk]
        self._segments.append(Clause(stage=self._stage, joiners=joiners))

    def _restaged(self, word: Chunk) -> bool:
        """For a word of order at the end of a clause, as in "... and shut the box afterwards"."""
        segments = [segment for segment in self._segments if segment.text]
        start = len(segments) - 1
        while (
            start
            and not segments[start].verb
            and not (segments[start - 1].places or segments[start - 1].state)
        ):
            start -= 1
        goes_on = any(chunk.tag is not Tag.COMMA for chunk in self._chunks)
        if word.tag is Tag.FIRST and not start:
            return False
        # With no step before it, "afterwards" puts the task off.
        if not start and not goes_on and word.text not in ("then", "next"):
            raise unreadable(word)
        if not start and (
            not goes_on
            or (word.text in ("then", "afterwards", "after that", "next") and self._chunks[0].text == ",")
        ):
            return False
        whole = any(segment.verb or segment.places for segment in segments[start:])
        # Before a comma, the word may also belong to the clause that follows.
        doubtful = (
            goes_on
            and word.tag is Tag.THEN
            and (
                word.text in _FINAL_WORDS
                or (self._next_are(Tag.COMMA, Tag.VERB) and self._chunks[0].text == ",")
            )
        )
        if not start or doubtful or (word.tag is Tag.FIRST and not whole):
            raise RefusalError(
                f"I cannot tell what '{word.text}' comes before. Give the steps in order, with 'then'."
            )
        self._stage += word.tag is Tag.THEN
        for segment in segments[start:]:
            segment.stage = self._stage if word.tag is Tag.THEN else -1
        return True

    def _preposition(self, chunk: Chunk, segment: Clause) -> None:
        meaning = english.PREPOSITIONS[chunk.text]
        if self._next_are(Tag.THING):
            segment.places.append(Place(meaning, self._mention(), chunk.text in english.DIRECTIONAL))
        elif (
            chunk.text in ("on", "off")
            and segment.verb not in english.PUTTING - english.CAUSING
            and not segment.particle
        ):
            segment.particle = chunk.text
        elif meaning in ("in", "on"):
            # "Open the box and put the key inside."
            segment.places.append(Place(meaning, Mention("it", [], "pronoun")))
        else:
            raise unreadable(chunk)

    def _exclusion(self, chunk: Chunk) -> None:
        owner = next((segment for segment in reversed(self._segments) if segment.subjects), None)
        if owner and owner.places and self._next_are(Tag.PREPOSITION, Tag.THING):
            # "Not on the mat" rules out a destination; "not from the mat" and "except on the mat" do not.
            meaning = english.PREPOSITIONS[self._chunks[0].text]
            sweeps = any(subject.quantity == "all" for subject in owner.subjects)
            if meaning not in ("in", "on", "to") or sweeps or chunk.text not in english.CONTRASTS:
                raise unreadable(chunk, *self._chunks[:2])
            self._chunks.pop(0)
        if owner is None or not self._next_are(Tag.THING):
            raise unreadable(chunk)
        owner.excluded.append(self._mention())
        while self._next_are(Tag.AND, Tag.THING):
            self._chunks.pop(0)
            owner.excluded.append(replace(self._mention(), listed=True))
        # More after this could belong to the exception or to a new clause.
        ambiguous_list = self._next_are(Tag.COMMA, Tag.THING) or (
            not owner.places and self._next_are(Tag.COMMA, Tag.AND)
        )
        described = self._next_are(Tag.THAT) or self._next_are(Tag.PREPOSITION, Tag.THING, Tag.PREPOSITION)
        if ambiguous_list or described or (owner.places and self._next_are(Tag.PREPOSITION)):
            raise unreadable(chunk)

    def _next_are(self, *tags: Tag) -> bool:
        return tuple(chunk.tag for chunk in self._chunks[: len(tags)]) == tags

    def _mention(self) -> Mention:
        mention = self._chunks.pop(0).mention
        assert mention, "callers have checked that a noun phrase is next"
        return mention
