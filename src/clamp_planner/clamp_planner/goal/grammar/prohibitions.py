"""Takes "without touching ..." and "don't ..." out of an instruction, as clauses of their own.

Where a prohibition ends must be plain: read too short, the rest of it would become a goal.
"""

from dataclasses import replace
from itertools import dropwhile, takewhile
from typing import NamedTuple

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import Chunk, starts_with
from clamp_planner.goal.grammar.clause import Clause, Place
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import stem

_JOINERS = (Tag.AND, Tag.OR, Tag.COMMA)
_TOUCHING = {stem(verb) for verb in english.TOUCHING}


class _Verb(NamedTuple):
    word: str
    particle: str = ""


def split_prohibitions(chunks: list[Chunk]) -> tuple[list[Chunk], list[Clause]]:
    """What is left of the chunks, and the forbidden clauses."""
    waiting = list(chunks)
    kept: list[Chunk] = []
    forbidden: list[Clause] = []
    while waiting:
        chunk = waiting.pop(0)
        if forbidden and (chunk.tag is Tag.THERE or (chunk.tag is Tag.TOO and chunk.text != "again")):
            raise RefusalError(f"'{chunk.text}' may refer to what is forbidden. Say it in full.")
        if chunk.tag is not Tag.FORBID:
            kept.append(chunk)
            continue
        if kept and kept[-1].text == "but":
            kept.pop()
        forbidden += _Prohibition(chunk, waiting).clauses()
    return kept, forbidden


class _Prohibition:
    """Consumes its chunks from the front of the list."""

    def __init__(self, opener: Chunk, chunks: list[Chunk]) -> None:
        self._opener = opener
        self._chunks = chunks

    def clauses(self) -> list[Clause]:
        clauses = self._phrase()
        while self._next_are(_JOINERS, Tag.VERB) and (self._next_are(Tag.OR) or self._is_gerund(1)):
            self._chunks.pop(0)
            clauses += self._phrase()
        self._require_end(clauses[-1])
        # A sentence with no verb of its own may carry on the prohibition.
        rest = dropwhile(lambda chunk: chunk.tag in _JOINERS, self._chunks)
        sentence = {
            chunk.tag for chunk in takewhile(lambda chunk: chunk.text not in english.FULL_STOPS, rest)
        }
        if Tag.THING in sentence and sentence.isdisjoint((Tag.VERB, Tag.SHOULD, Tag.ENSURE, Tag.FORBID)):
            raise self._unclear()
        return clauses

    def _phrase(self) -> list[Clause]:
        """One clause for each verb and place of "put or drop the pen in the jar or on the tray"."""
        verbs = [self._verb()]
        while self._next_are((Tag.OR, Tag.AND), Tag.VERB):
            self._chunks.pop(0)
            verbs.append(self._verb())
        subjects = self._things(may_take_place=stem(verbs[-1].word) not in _TOUCHING)
        clause = Clause(subjects=subjects, forbidden=True, position=self._opener.position)
        places: list[Place] = []
        if self._next_are(Tag.PREPOSITION, Tag.THING):
            places = self._places()
            while self._next_are(Tag.OR, Tag.PREPOSITION, Tag.THING):
                self._chunks.pop(0)
                places += self._places()
        elif self._next_are((Tag.PARTICLE, Tag.PREPOSITION)) and self._chunks[0].text in english.PARTICLES:
            verbs[-1] = _Verb(verbs[-1].word, self._chunks.pop(0).text)
        clauses = [replace(clause, verb=verb.word, particle=verb.particle) for verb in verbs]
        if not places:
            return clauses
        return [replace(clause, places=[place]) for clause in clauses for place in places]

    def _verb(self) -> _Verb:
        if ("avoid" in self._opener.text or "away" in self._opener.text) and self._next_are(Tag.THING):
            return _Verb("touch")
        if not self._next_are(Tag.VERB):
            raise self._unclear()
        verb = self._chunks.pop(0).text
        has_particle = self._next_are(Tag.PARTICLE) or (
            self._next_are(Tag.PREPOSITION) and self._chunks[0].text in ("on", "off")
        )
        particle = self._chunks.pop(0).text if has_particle else ""
        return _Verb(verb, particle)

    def _places(self) -> list[Place]:
        word = self._chunks.pop(0).text
        things = self._things(may_take_place=False)
        return [Place(english.PREPOSITIONS[word], thing, word in english.DIRECTIONAL) for thing in things]

    def _things(self, may_take_place: bool) -> list[Mention]:
        """A list of noun phrases. With `may_take_place`, a preposition may follow the last."""
        things = [self._thing()]
        while self._next_are(_JOINERS) and self._chunks[0].text not in (*english.FULL_STOPS, ":"):
            joiners = 2 if self._next_are(Tag.COMMA, (Tag.AND, Tag.OR)) else 1
            if not _continues_list(self._chunks[joiners:], may_take_place):
                break
            del self._chunks[:joiners]
            things.append(self._thing())
        return things

    def _thing(self) -> Mention:
        mention = self._chunks.pop(0).mention if self._next_are(Tag.THING) else None
        if mention is None or (mention.quantity == "any" and mention.count != 1):
            raise self._unclear()
        if mention.quantity == "any":
            # Not any of them is none of them.
            mention.quantity = "all"
            mention.count = None
        return mention

    def _require_end(self, last: Clause) -> None:
        self._read_but_as_full_stop()
        rest = self._chunks
        if not rest or rest[0].text in (*english.FULL_STOPS, "?") or self._next_are(_JOINERS, Tag.FORBID):
            return
        is_last_comma = len(rest) == 1 and rest[0].text == ","
        if not (is_last_comma or self._new_clause_is_next(last)):
            raise self._unclear()

    def _read_but_as_full_stop(self) -> None:
        """After a prohibition, "but", ", but" and ", and" end it as plainly as a semicolon does."""
        rest = self._chunks
        if rest and rest[0].text == "but":
            rest[0] = rest[0]._replace(tag=Tag.COMMA, text=";")
        while self._next_are(Tag.COMMA, (Tag.COMMA, Tag.AND, Tag.EXCEPT)):
            if rest[1].text not in (",", "and", "but"):
                break
            rest[:2] = [rest[0]._replace(text=";")]

    def _new_clause_is_next(self, last: Clause) -> bool:
        if self._next_are(Tag.COMMA, (Tag.VERB, Tag.THEN, Tag.FIRST, Tag.ENSURE)):
            return True
        if self._next_are(Tag.COMMA, Tag.THING, Tag.SHOULD):
            return True
        # "Don't take the key and put it in the jar" may forbid both.
        takes_plain_verbs = self._opener.text.endswith(("not", "n't", "dont", "never", "to"))
        if takes_plain_verbs and stem(last.verb) not in _TOUCHING:
            return False
        return self._next_are((Tag.VERB, Tag.THEN)) or self._next_are(Tag.AND, (Tag.VERB, Tag.THEN))

    def _is_gerund(self, offset: int) -> bool:
        word = self._chunks[offset].text
        return word.endswith("ing") and stem(word) != word

    def _next_are(self, *tags: Tag | tuple[Tag, ...]) -> bool:
        return starts_with(self._chunks, *tags)

    def _unclear(self) -> RefusalError:
        return RefusalError(
            f"I cannot tell what '{self._opener.text}' forbids. "
            "Give it a sentence of its own, such as 'Do not touch the knife.'"
        )


def _continues_list(chunks: list[Chunk], may_take_place: bool) -> bool:
    """In "don't touch the knife, the pen goes in the jar" the pen does not: it starts a new clause."""
    if not starts_with(chunks, Tag.THING):
        return False
    if len(chunks) == 1:
        return True
    after = chunks[1]
    if after.tag in (*_JOINERS, Tag.THEN, Tag.FORBID) or after.text == "but":
        return True
    return may_take_place and after.tag is Tag.PREPOSITION
