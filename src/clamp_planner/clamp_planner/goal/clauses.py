"""Groups chunks into clauses: who should end up where, or in what state."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise

from clamp_core.errors import RefusalError
from clamp_planner.goal import english
from clamp_planner.goal.chunks import Chunk, Mention, not_a_goal, unreadable
from clamp_planner.goal.english import Tag
from clamp_planner.goal.sequence import with_then
from clamp_planner.goal.spatial import SELECTORS
from clamp_planner.goal.words import singular

_SEPARATORS = (Tag.AND, Tag.COMMA, Tag.THEN, Tag.FIRST, Tag.ENSURE)
_FINAL_WORDS = ("last", "lastly", "finally", "at the end")


@dataclass
class Place:
    preposition: str
    mention: Mention
    directional: bool = False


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
    verb_implied: bool = False
    forbidden: bool = False
    position: int = 0
    """Of its first chunk."""

    @property
    def text(self) -> str:
        places = (f"{place.preposition} {place.mention.text}" for place in self.places)
        parts = [self.verb, self.particle, " and ".join(m.text for m in self.subjects), *places, self.state]
        return " ".join(filter(None, parts))


def clauses_of(chunks: list[Chunk]) -> list[Clause]:
    """For the chunks of an instruction with its prohibitions taken out."""
    chunks, stages = with_then(chunks)
    clauses = _joined(_Segmenter([c for c in chunks if c.tag is not Tag.IN_ORDER]).segments())
    if not clauses:
        raise RefusalError("The instruction asks for nothing. Say what should end up where.")
    for clause in clauses:
        # A verb and a place alone may be "switch on the fan", which only the domain can tell.
        has_subject = clause.subjects or (clause.verb and len(clause.places) == 1)
        if not has_subject or not (clause.verb or clause.places or clause.state or clause.particle):
            raise RefusalError(
                f"I cannot tell what to do with '{clause.text}'. Say what should end up where."
            )
        open_places = [place.mention for place in clause.places if place.mention.quantity == "any"]
        for mention in (*clause.subjects, *open_places):
            mention.excluded += clause.excluded
        clause.stage = stages.get(clause.stage, clause.stage)
    tags, staged = {chunk.tag for chunk in chunks}, len({clause.stage for clause in clauses}) > 1
    if Tag.IN_ORDER in tags and not staged:
        clauses = [replace(clause, subjects=[subject]) for clause in clauses for subject in clause.subjects]
        if len(clauses) < 2:
            raise RefusalError("I cannot tell what is to be in order. Name each thing in turn.")
        return [replace(clause, stage=stage) for stage, clause in enumerate(clauses)]
    if Tag.FIRST in tags and not staged:
        clauses[0].stage -= 1
    return clauses


def link_ones(clauses: list[Clause]) -> None:
    """In "the red pen in the jar and the blue one on the tray", one repeats the noun in the same role."""
    subject: list[str] = []
    earlier_place: list[str] = []
    for clause in clauses:
        for mention in clause.subjects:
            subject = _nouns(mention, subject)
        place: list[str] = []
        for mention in (p.mention for p in clause.places):
            place = _nouns(mention, place or [*earlier_place, *subject])
        earlier_place = place or earlier_place
        chosen_place = any(p.mention.quantity == "any" for p in clause.places)
        for mention in clause.excluded:
            _nouns(mention, [*subject, *(place if chosen_place else [])])


def _nouns(mention: Mention, antecedents: list[str]) -> list[str]:
    nouns = [singular(word) for word in mention.words if not word.isdigit()][-1:]
    if nouns == ["one"]:
        mention.stands_for = nouns = antecedents
    return (
        [noun for noun in nouns if noun not in english.COLORS - english.ALSO_A_NOUN]
        if mention.words
        else antecedents
    )


class _Segmenter:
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
            raise not_a_goal(chunk.text)
        elif chunk.tag is Tag.VERB:
            if segment.verb or (segment.subjects and segment.places):
                raise unreadable(chunk)
            segment.verb = chunk.text
        elif chunk.mention:
            if segment.subjects:
                raise unreadable(chunk)
            segment.subjects.append(chunk.mention)
            segment.place_first = bool(segment.places)
        elif chunk.tag is Tag.PREPOSITION:
            self._preposition(chunk, segment)
        elif chunk.tag is Tag.PARTICLE and not segment.particle:
            segment.particle = chunk.text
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
            segment.too = True
        elif not (self._is_wish(chunk) and (segment.subjects or segment.places)) or self._next_are(
            Tag.EXCEPT
        ):
            raise unreadable(chunk)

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
        self._segments.append(Clause(stage=self._stage))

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
            self._chunks.pop(0)
        if owner is None or not self._next_are(Tag.THING):
            raise unreadable(chunk)
        owner.excluded.append(self._mention())
        while self._next_are(Tag.AND, Tag.THING):
            self._chunks.pop(0)
            owner.excluded.append(self._mention())
        # More after this could belong to the exception or to a new clause.
        ambiguous_list = self._next_are(Tag.COMMA, Tag.THING) or (
            not owner.places and self._next_are(Tag.COMMA, Tag.AND)
        )
        if ambiguous_list or (owner.places and self._next_are(Tag.PREPOSITION)):
            raise unreadable(chunk)

    def _next_are(self, *tags: Tag) -> bool:
        return tuple(chunk.tag for chunk in self._chunks[: len(tags)]) == tags

    def _mention(self) -> Mention:
        mention = self._chunks.pop(0).mention
        assert mention, "callers have checked that a noun phrase is next"
        return mention


def _joined(segments: list[Clause]) -> list[Clause]:
    clauses: list[Clause] = []
    for index, segment in enumerate(segments):
        more_places = any(later.places for later in segments[index:])
        last = clauses[-1] if clauses else None
        if last is None:
            clauses.append(segment)
        elif (
            last.subjects and not (last.places or last.state or segment.verb) and last.stage == segment.stage
        ) and not (last.particle and segment.particle):
            # "Put the pen | and the key in the box."
            _share_noun(last.subjects[-1], segment.subjects)
            _merge(last, segment)
        elif last.places and not (last.subjects or last.verb or segment.places):
            # "In the box, | put the key."
            last.verb, last.place_first = segment.verb, True
            _merge(last, segment)
        elif last.place_first and not (segment.verb or segment.places or segment.state or more_places):
            # "In the box, put the key | and the pen."
            _merge(last, segment)
        elif [p.preposition for p in last.places] == ["with"] and not (segment.verb or more_places):
            # "Fill the jar with the beans | and the peas."
            clauses += [replace(last, places=[Place("with", mention)]) for mention in segment.subjects]
        elif last.verb and not (last.subjects or last.places) and segment.verb:
            # "Pick up | and move the key ..."
            last.subjects = segment.subjects
            clauses.append(segment)
        else:
            _inherit(segment, last)
            clauses.append(segment)
    for earlier, clause in pairwise(clauses):
        # "Put the pen in the jar, | and the key too", or "then the key".
        repeats = clause.too or (clause.stage > earlier.stage and clause.verb_implied)
        if repeats and not (clause.places or clause.state) and clause.verb == earlier.verb:
            clause.places = earlier.places
    return clauses


def _merge(clause: Clause, segment: Clause) -> None:
    clause.subjects += segment.subjects
    clause.places += segment.places
    clause.excluded += segment.excluded
    clause.particle = " ".join(filter(None, [clause.particle, segment.particle]))
    clause.state, clause.too = segment.state, clause.too or segment.too


def _inherit(segment: Clause, last: Clause) -> None:
    if not segment.verb and not segment.state and (last.places or segment.particle):
        # "Put the pen in the box | and the key on the mat."
        segment.verb, segment.verb_implied = last.verb, True
    elif segment.verb in english.PUTTING and segment.places and not segment.subjects and not last.places:
        # "Take the key | and put in the box."
        segment.subjects = list(last.subjects)


def _share_noun(first: Mention, following: list[Mention]) -> None:
    """In "the red and blue pens" the first is a pen too, and in "pens 1 and 2" the second is."""
    if not following or not first.tokens:
        return
    second = following[0]
    described = {*first.words, *second.words[:1]} <= english.COLORS | SELECTORS.keys()
    if first.tokens[-1].isdigit() and second.text.isdigit():
        first.tokens[:-1] = map(singular, first.tokens[:-1])
        second.tokens = [*first.tokens[:-1], second.text]
    elif (
        first.determined
        and not second.determined
        and len(first.tokens) == 1 < len(second.tokens)
        and described
    ):
        first.tokens.append(second.tokens[-1])
        second.quantity, second.determined, first.count = first.quantity, True, None
