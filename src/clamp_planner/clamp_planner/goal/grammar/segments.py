"""Cuts chunks into segments at each "and", comma or word of order."""

from __future__ import annotations

from dataclasses import replace

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import Chunk, starts_with, unreadable
from clamp_planner.goal.grammar.clause import Clause, Place
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.unsupported import cannot_act_on

_SEPARATORS = (Tag.AND, Tag.COMMA, Tag.THEN, Tag.FIRST, Tag.ENSURE)
_FINAL_WORDS = ("last", "lastly", "finally", "at the end")
_LINKING_WORDS = ("then", "afterwards", "after that", "next")


class ClauseSplitter:
    """A segment runs from one "and" or comma to the next, and may be only part of a clause."""

    def __init__(self, chunks: list[Chunk]) -> None:
        self._chunks = list(chunks)
        self._ensuring = False
        """Whether this sentence has had a "make sure"."""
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
            self._read_alternative(chunk, segment)
        elif chunk.tag is Tag.VERB:
            if segment.verb or (segment.subjects and segment.places):
                raise unreadable(chunk)
            segment.verb = chunk.text
        elif chunk.mention:
            if segment.subjects:
                raise unreadable(_last_mention(segment), chunk)
            segment.subjects.append(chunk.mention)
            segment.place_first = bool(segment.places)
        elif chunk.tag is Tag.PREPOSITION:
            self._read_preposition(chunk, segment)
        elif chunk.tag is Tag.PARTICLE and not segment.particle:
            segment.particle = chunk.text
            segment.particle_last = bool(segment.subjects and segment.places) and not segment.place_first
        elif chunk.tag is Tag.STATE and not segment.state:
            segment.state = chunk.text
        elif self._says_where_not(chunk, segment):
            if chunk.tag is Tag.THAT:
                self._chunks.pop(0)
            preposition = english.PREPOSITIONS[self._chunks.pop(0).text]
            _last_mention(segment).not_located.append((preposition, self._take_mention()))
        elif chunk.tag is Tag.EXCEPT:
            self._read_exception(chunk)
        elif chunk.tag is Tag.THAT and segment.subjects and self._next_are(Tag.PREPOSITION, Tag.THING):
            preposition = english.PREPOSITIONS[self._chunks.pop(0).text]
            _last_mention(segment).located.append((preposition, self._take_mention()))
        elif chunk.tag is Tag.THERE and len(self._segments) > 1:
            earlier_places = [place for earlier in self._segments[:-1] for place in earlier.places]
            segment.places.append(earlier_places[-1] if earlier_places else _unnamed_place("in"))
        elif chunk.tag is Tag.TOO:
            if chunk.text == "again" and not segment.text:
                raise unreadable(*segment.joiners, chunk)
            segment.too = True
        elif chunk.tag is Tag.IS and segment.text and not self._is_request(chunk):
            raise RefusalError(
                f"'{segment.text} {chunk.text} ...' tells how things are. "
                "Say what should end up where, or start with 'make sure'."
            )
        elif not (self._is_request(chunk) and (segment.subjects or segment.places) and self._goes_on()):
            raise unreadable(chunk)

    def _says_where_not(self, chunk: Chunk, segment: Clause) -> bool:
        """As in "the pen that is not in the jar", or "pick up the pen not in the jar".

        After "put the pen", the same words may rule out a destination.
        """
        rest = [chunk, *self._chunks[:3]]
        if chunk.tag is Tag.THAT:
            rest.pop(0)
        elif segment.places or segment.verb not in english.HOLDING | english.FETCHING:
            return False
        is_place = starts_with(rest, Tag.EXCEPT, Tag.PREPOSITION, Tag.THING) and rest[0].text == "not"
        return bool(segment.subjects) and is_place and rest[1].text not in english.DIRECTIONAL

    def _goes_on(self) -> bool:
        """Something must follow "should": in "the pen in the jar has to go", the jar is no destination."""
        return bool(self._chunks) and self._chunks[0].tag not in (*_SEPARATORS, Tag.EXCEPT, Tag.TOO)

    def _is_request(self, chunk: Chunk) -> bool:
        """Without "make sure", "the lid is on the jar" only informs."""
        return chunk.tag is Tag.SHOULD or (chunk.tag is Tag.IS and (self._ensuring or chunk.text == "end up"))

    def _separate(self, chunk: Chunk, segment: Clause) -> None:
        """Starts the next segment, in a later stage if the chunk is a word of order."""
        if chunk.tag is Tag.ENSURE:
            self._ensuring = True
        elif chunk.text in english.FULL_STOPS:
            self._ensuring = False
        if chunk.tag in (Tag.THEN, Tag.FIRST) and self._orders_clause_before(chunk, segment):
            self._restage_last_clause(chunk)
            return
        if chunk.tag is Tag.FIRST:
            # "Do this first" is in order only if nothing came before it.
            if any(earlier.places or earlier.verb for earlier in self._segments[:-1]):
                raise RefusalError("Give the steps in the order in which to do them, joined by 'then'.")
            # In "first put the pen ..." and "put the pen first in the jar", the clause is yet to end.
            if not segment.places and (not segment.text or self._next_are(Tag.PREPOSITION)):
                return
        if chunk.tag in (Tag.THEN, Tag.FIRST):
            self._stage += 1
        joiners = [chunk] if segment.text else [*segment.joiners, chunk]
        self._segments.append(Clause(stage=self._stage, joiners=joiners))

    def _orders_clause_before(self, word: Chunk, segment: Clause) -> bool:
        """Whether a word of order ends its clause, as in "... and shut the box afterwards".

        Raises `RefusalError` if it might as well belong to the clause that follows.
        """
        closes = not self._chunks or self._next_are((Tag.COMMA, Tag.AND))
        if not (closes and segment.text):
            return False
        earlier, clause = _split_off_last_clause(self._segments)
        goes_on = any(chunk.tag is not Tag.COMMA for chunk in self._chunks)
        before_comma = goes_on and self._chunks[0].text == ","
        if not earlier:
            if word.tag is Tag.FIRST:
                return False
            # With no step before it, "afterwards" puts the task off.
            if not goes_on and word.text not in ("then", "next"):
                raise unreadable(word)
            if not goes_on or (before_comma and word.text in _LINKING_WORDS):
                return False
            is_clear = False
        elif word.tag is Tag.FIRST:
            is_clear = any(part.verb or part.places for part in clause)
        else:
            may_open_next = before_comma and self._next_are(Tag.COMMA, Tag.VERB)
            is_clear = not (may_open_next or (goes_on and word.text in _FINAL_WORDS))
        if not is_clear:
            raise RefusalError(
                f"I cannot tell what '{word.text}' comes before. Give the steps in order, with 'then'."
            )
        return True

    def _restage_last_clause(self, word: Chunk) -> None:
        """Puts the clause after all before it, or for "first", ahead of them."""
        if word.tag is Tag.THEN:
            self._stage += 1
        _, clause = _split_off_last_clause(self._segments)
        for segment in clause:
            segment.stage = self._stage if word.tag is Tag.THEN else -1

    def _read_preposition(self, chunk: Chunk, segment: Clause) -> None:
        meaning = english.PREPOSITIONS[chunk.text]
        needs_place = segment.verb in english.PUTTING - english.CAUSING
        if meaning == "with" and segment.subjects and self._contents_are_next():
            _last_mention(segment).holding.append(self._take_mention())
            del self._chunks[:2]
        elif self._next_are(Tag.THING):
            segment.places.append(Place(meaning, self._take_mention(), chunk.text in english.DIRECTIONAL))
        elif chunk.text in ("on", "off") and not needs_place and not segment.particle:
            # "Turn the lamp on."
            segment.particle = chunk.text
        elif meaning in ("in", "on"):
            # "Open the box and put the key inside."
            segment.places.append(_unnamed_place(meaning))
        else:
            raise unreadable(chunk)

    def _contents_are_next(self) -> bool:
        """As "a pen in it" is, after "a jar with"."""
        if not self._next_are(Tag.THING, Tag.PREPOSITION, Tag.THING):
            return False
        return english.PREPOSITIONS[self._chunks[1].text] in ("in", "on") and self._chunks[2].text == "it"

    def _read_alternative(self, chunk: Chunk, segment: Clause) -> None:
        """Reads "the pen or the key", and "in the jar or on the tray", as a choice of one."""
        place = segment.places[-1] if segment.places else None
        if place and self._next_are(Tag.PREPOSITION, Tag.THING):
            meanings = {place.preposition, english.PREPOSITIONS[self._chunks.pop(0).text]}
            if not meanings <= {"in", "on", "to"}:
                raise cannot_act_on(chunk.text)
            place.preposition = "to" if len(meanings) > 1 else place.preposition
        # In "the pen in the jar or the key on the tray", whole commands are the alternatives.
        is_command = place is not None and self._next_are(Tag.THING, Tag.PREPOSITION)
        if is_command or not (segment.subjects and self._next_are(Tag.THING)):
            raise cannot_act_on(chunk.text)
        first = _last_mention(segment)
        second = self._take_mention()
        if any(
            each.is_plural or (each.count or 1) > 1 or each.quantity in ("all", "pronoun")
            for each in (first, second)
        ):
            raise cannot_act_on(chunk.text)
        if second.tokens == ["thing"]:
            raise cannot_act_on(f"or {second.text}")
        if english.COLORS.issuperset(first.words) and len(second.tokens) > 1:
            first.tokens.append(second.tokens[-1])
        if second.tokens[-1] == "one":
            second.stands_for = first.tokens[-1:]
        first.alternatives.append(second)
        first.text += f" or {second.text}"
        first.quantity = "any"
        first.count = 1

    def _read_exception(self, chunk: Chunk) -> None:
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
        owner.excluded.append(self._take_mention())
        while self._next_are(Tag.AND, Tag.THING):
            self._chunks.pop(0)
            owner.excluded.append(replace(self._take_mention(), listed=True))
        # More after this could belong to the exception or to a new clause.
        ambiguous_list = self._next_are(Tag.COMMA, Tag.THING) or (
            not owner.places and self._next_are(Tag.COMMA, Tag.AND)
        )
        described = self._next_are(Tag.THAT) or self._next_are(Tag.PREPOSITION, Tag.THING, Tag.PREPOSITION)
        names_place = self._next_are(Tag.PREPOSITION) and self._chunks[0].text not in english.DIRECTIONAL
        if ambiguous_list or described or (owner.places and names_place):
            raise unreadable(chunk)

    def _next_are(self, *tags: Tag | tuple[Tag, ...]) -> bool:
        return starts_with(self._chunks, *tags)

    def _take_mention(self) -> Mention:
        mention = self._chunks.pop(0).mention
        assert mention, "callers have checked that a noun phrase is next"
        return mention


def _last_mention(segment: Clause) -> Mention:
    return segment.places[-1].mention if segment.places else segment.subjects[-1]


def _unnamed_place(preposition: str) -> Place:
    return Place(preposition, Mention("it", [], "pronoun"))


def _split_off_last_clause(segments: list[Clause]) -> tuple[list[Clause], list[Clause]]:
    """The segments before the last clause, and its own, of which "shut the box | and the jar" has two."""
    spoken = [segment for segment in segments if segment.text]
    start = len(spoken) - 1
    while start > 0:
        before = spoken[start - 1]
        if spoken[start].verb or before.places or before.state:
            break
        start -= 1
    return spoken[:start], spoken[start:]
