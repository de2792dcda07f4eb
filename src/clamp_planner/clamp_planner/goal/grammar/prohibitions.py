"""Takes "without touching ..." and "don't ..." out of an instruction, as clauses of their own.

Where a prohibition ends must be plain: read too short, the rest of it would become a goal.
"""

from dataclasses import replace
from itertools import dropwhile, takewhile

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import Chunk
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.segments import Clause, Place
from clamp_planner.goal.grammar.words import stem

_JOINERS = (Tag.AND, Tag.OR, Tag.COMMA)
_TOUCHING = {stem(verb) for verb in english.TOUCHING}


def split_prohibitions(chunks: list[Chunk]) -> tuple[list[Chunk], list[Clause]]:
    """What is left of the chunks, and the forbidden clauses."""
    waiting, kept, forbidden = list(chunks), list[Chunk](), list[Clause]()
    while waiting:
        chunk = waiting.pop(0)
        if forbidden and (chunk.tag is Tag.THERE or (chunk.tag is Tag.TOO and chunk.text != "again")):
            raise RefusalError(f"'{chunk.text}' may refer to what is forbidden. Say it in full.")
        if chunk.tag is not Tag.FORBID:
            kept.append(chunk)
            continue
        kept = kept[:-1] if kept and kept[-1].text == "but" else kept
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
        sentence = {chunk.tag for chunk in takewhile(lambda chunk: chunk.text not in (".", ";", "!"), rest)}
        if Tag.THING in sentence and sentence.isdisjoint((Tag.VERB, Tag.SHOULD, Tag.ENSURE, Tag.FORBID)):
            raise self._unclear()
        return clauses

    def _phrase(self) -> list[Clause]:
        verbs = [self._verb()]
        while self._next_are((Tag.OR, Tag.AND), Tag.VERB):
            self._chunks.pop(0)
            verbs.append(self._verb())
        subjects = self._things(may_take_place=stem(verbs[-1][0]) not in _TOUCHING)
        clause = Clause(subjects=subjects, forbidden=True, position=self._opener.position)
        places: list[Place] = []
        if self._next_are(Tag.PREPOSITION, Tag.THING):
            places = self._places()
            while self._next_are(Tag.OR, Tag.PREPOSITION, Tag.THING):
                self._chunks.pop(0)
                places += self._places()
        elif self._next_are((Tag.PARTICLE, Tag.PREPOSITION)) and self._chunks[0].text in english.PARTICLES:
            verbs[-1] = (verbs[-1][0], self._chunks.pop(0).text)
        return [
            replace(clause, verb=verb, particle=particle, places=where)
            for verb, particle in verbs
            for where in [[place] for place in places] or [[]]
        ]

    def _verb(self) -> tuple[str, str]:
        if ("avoid" in self._opener.text or "away" in self._opener.text) and self._next_are(Tag.THING):
            return "touch", ""
        if not self._next_are(Tag.VERB):
            raise self._unclear()
        verb = self._chunks.pop(0).text
        has_particle = self._next_are(Tag.PARTICLE) or (
            self._next_are(Tag.PREPOSITION) and self._chunks[0].text in ("on", "off")
        )
        return verb, self._chunks.pop(0).text if has_particle else ""

    def _places(self) -> list[Place]:
        word = self._chunks.pop(0).text
        things = self._things(may_take_place=False)
        return [Place(english.PREPOSITIONS[word], thing, word in english.DIRECTIONAL) for thing in things]

    def _things(self, may_take_place: bool) -> list[Mention]:
        things = [self._thing()]
        while True:
            joiners = 2 if self._next_are(Tag.COMMA, (Tag.AND, Tag.OR)) else 1
            rest = self._chunks[joiners:]
            if not (
                self._next_are(_JOINERS) and self._chunks[0].text not in ".;!:" and rest and rest[0].mention
            ):
                return things
            # In "don't touch the knife, the pen goes in the jar" the pen starts a new clause.
            ends = len(rest) == 1 or rest[1].tag in (*_JOINERS, Tag.THEN, Tag.FORBID) or rest[1].text == "but"
            if not (ends or (may_take_place and rest[1].tag is Tag.PREPOSITION)):
                return things
            del self._chunks[:joiners]
            things.append(self._thing())

    def _thing(self) -> Mention:
        mention = self._chunks.pop(0).mention if self._next_are(Tag.THING) else None
        if mention is None or (mention.quantity == "any" and mention.count != 1):
            raise self._unclear()
        if mention.quantity == "any":
            # Not any of them is none of them.
            mention.quantity, mention.count = "all", None
        return mention

    def _require_end(self, last: Clause) -> None:
        rest = self._chunks
        if rest and rest[0].text == "but":
            rest[0] = rest[0]._replace(tag=Tag.COMMA, text=";")
        while self._next_are(Tag.COMMA, (Tag.COMMA, Tag.AND, Tag.EXCEPT)) and rest[1].text in (
            ",",
            "and",
            "but",
        ):
            rest[:2] = [rest[0]._replace(text=";")]
        if not rest or rest[0].text in (".", ";", "!", "?") or self._next_are(_JOINERS, Tag.FORBID):
            return
        # "Don't take the key and put it in the jar" may forbid both.
        closed = (
            not self._opener.text.endswith(("not", "n't", "dont", "never", "to"))
            or stem(last.verb) in _TOUCHING
        )
        starts_anew = (
            self._next_are(Tag.COMMA, (Tag.VERB, Tag.THEN, Tag.FIRST, Tag.ENSURE))
            or self._next_are(Tag.COMMA, Tag.THING, Tag.SHOULD)
            or (closed and (self._next_are(Tag.VERB) or self._next_are(Tag.THEN)))
            or (closed and self._next_are(Tag.AND, (Tag.VERB, Tag.THEN)))
        )
        if not (starts_anew or [chunk.text for chunk in rest] == [","]):
            raise self._unclear()

    def _is_gerund(self, offset: int) -> bool:
        word = self._chunks[offset].text
        return word.endswith("ing") and stem(word) != word

    def _next_are(self, *tags: Tag | tuple[Tag, ...]) -> bool:
        ahead = self._chunks[: len(tags)]
        return len(ahead) == len(tags) and all(
            chunk.tag in (tag if isinstance(tag, tuple) else (tag,))
            for chunk, tag in zip(ahead, tags, strict=True)
        )

    def _unclear(self) -> RefusalError:
        return RefusalError(
            f"I cannot tell what '{self._opener.text}' forbids. "
            "Give it a sentence of its own, such as 'Do not touch the knife.'"
        )
