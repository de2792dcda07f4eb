"""Cuts an instruction into verbs, noun phrases and the small words between. No word is dropped unread."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english, unsupported
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.noun_phrases import NounPhraseReader, is_determiner, starts_noun_phrase
from clamp_planner.goal.grammar.tokens import Tokens, is_word
from clamp_planner.goal.grammar.vocabulary import Vocabulary

_STARTS_CLAUSE = (
    Tag.AND,
    Tag.COMMA,
    Tag.THEN,
    Tag.FIRST,
    Tag.ENSURE,
    Tag.TOO,
    Tag.BEFORE,
    Tag.AFTER,
    Tag.FORBID,
    Tag.OR,
)


class Chunk(NamedTuple):
    tag: Tag
    text: str
    mention: Mention | None = None
    """Only a noun phrase has one."""
    position: int = 0
    """Its index among the chunks of the whole instruction."""


def chunks_of(instruction: str, vocabulary: Vocabulary) -> list[Chunk]:
    """The chunks in the order spoken, less politeness. Raises `RefusalError` for a word that has no place."""
    return _Chunker(Tokens(instruction), vocabulary).run()


def unreadable(*chunks: Chunk | Mention) -> RefusalError:
    """The refusal for words that are known, but do not fit where they stand."""
    words = " ".join(chunk.text for chunk in chunks)
    return RefusalError(
        f"I cannot tell how '{words}' fits into the instruction. "
        "Use short, plain commands, such as 'put the pen in the jar'."
    )


def starts_with(chunks: Sequence[Chunk], *tags: Tag | tuple[Tag, ...]) -> bool:
    """Whether the first chunks have these tags. A tuple of tags allows any of them."""
    if len(chunks) < len(tags):
        return False
    for chunk, wanted in zip(chunks, tags, strict=False):
        allowed = wanted if isinstance(wanted, tuple) else (wanted,)
        if chunk.tag not in allowed:
            return False
    return True


class _Chunker:
    def __init__(self, tokens: Tokens, vocabulary: Vocabulary) -> None:
        self._tokens = tokens
        self._vocabulary = vocabulary
        self._chunks: list[Chunk] = []
        self._takes_gerunds = False
        """Since words such as "before" or "would you mind", a verb may end in -ing."""

    def run(self) -> list[Chunk]:
        while word := self._tokens.peek():
            if phrase := self._tokens.fixed_phrase():
                self._read_fixed_phrase(phrase)
            elif not is_word(word):
                raise RefusalError(f"I cannot read '{word}' in an instruction. Use words.")
            elif starts_noun_phrase(word):
                self._read_noun_phrase()
            else:
                self._read_open_word(word)
        return self._chunks

    @property
    def _previous(self) -> Tag:
        return self._chunks[-1].tag if self._chunks else Tag.COMMA

    def _add(self, tag: Tag, text: str, mention: Mention | None = None) -> None:
        self._chunks.append(Chunk(tag, text, mention, position=len(self._chunks)))

    def _read_fixed_phrase(self, phrase: str) -> None:
        self._tokens.skip(phrase)
        starts_clause = self._previous in _STARTS_CLAUSE or self._chunks[-1].text == "but"
        may_lead_in = starts_clause and self._previous is not Tag.FORBID
        # "Just put it down" is a plain command, unlike "just the pen" and "don't just put it down".
        if phrase == "just" and may_lead_in and self._verb_is_next():
            return
        is_before_subject = self._previous in (Tag.VERB, Tag.ENSURE) or not self._chunks
        if phrase in ("only", "just") and is_before_subject and starts_noun_phrase(self._tokens.peek()):
            self._read_noun_phrase().only = True
            return
        if phrase in unsupported.REASONS:
            raise unsupported.cannot_act_on(phrase)
        tag = english.FIXED_PHRASES[phrase]
        if tag is Tag.OPENER and not may_lead_in:
            raise unreadable(Chunk(tag, phrase))
        if tag in (Tag.BEFORE, Tag.AFTER, Tag.FORBID) or phrase.endswith((" mind", " by")):
            self._takes_gerunds = True
        elif phrase in (".", "!", "?"):
            self._takes_gerunds = False
        after_verb = self._previous is Tag.VERB
        if phrase in ("on", "off") and after_verb and self._chunks[-1].text in ("turn", "switch"):
            tag = Tag.PARTICLE
        if tag not in (Tag.FILLER, Tag.OPENER):
            self._add(tag, phrase)
        if english.PREPOSITIONS.get(phrase) == "between":
            self._read_pair(phrase)

    def _read_pair(self, preposition: str) -> None:
        """The "and" after "between" joins two places, and starts no clause."""
        tokens = self._tokens
        if not self._vocabulary.relations("between") or tokens.ends_phrase():
            raise unsupported.no_place(preposition)
        first = self._read_noun_phrase()
        is_two_already = first.is_plural or first.count == 2 or first.text == "them"
        if not is_two_already and tokens.peek() == "and" and not tokens.ends_phrase(1):
            tokens.take()
            first.partner = NounPhraseReader(tokens, self._vocabulary, "put").read()
            first.partner.is_place = True
            self._chunks[-1] = self._chunks[-1]._replace(text=f"{first.text} and {first.partner.text}")

    def _read_noun_phrase(self) -> Mention:
        # With no verb, as in "I want the door closed", the sense is that of "have".
        verb = next((chunk.text for chunk in reversed(self._chunks) if chunk.tag is Tag.VERB), "have")
        mention = NounPhraseReader(self._tokens, self._vocabulary, verb).read()
        mention.is_place = self._previous is Tag.PREPOSITION and self._chunks[-1].text != "with"
        self._add(Tag.THING, mention.text, mention)
        return mention

    def _read_open_word(self, word: str) -> None:
        """Reads a word that no list holds: a verb, a state, or the start of a noun phrase."""
        tag = self._role_of(word)
        if tag is Tag.THING:
            if self._vocabulary.knows_verb(self._tokens.peek(1)):
                unsupported.require_no_adverb(word)
            self._read_noun_phrase()
            return
        if tag is Tag.VERB:
            self._require_command(word)
        if not self._vocabulary.knows_verb(word):
            unsupported.require_no_adverb(word)
        self._add(tag, self._tokens.take())

    def _role_of(self, word: str) -> Tag:
        """Tells a verb, a state and a thing apart by the words on either side."""
        tokens = self._tokens
        previous = self._previous
        following = tokens.peek(1)
        following_tag = english.FIXED_PHRASES.get(following)
        if previous in (Tag.SHOULD, Tag.IS) and not is_determiner(following):
            # "... should be placed in", "... is closed"; but "in the box go red blocks".
            if self._vocabulary.knows_verb(word) or tokens.ends_phrase(1):
                return Tag.VERB if following_tag is Tag.PREPOSITION else Tag.STATE
            return Tag.THING
        if previous is Tag.THING and tokens.ends_phrase(1):
            return Tag.STATE
        if previous is Tag.FORBID and "away" in self._chunks[-1].text:
            return Tag.THING
        if previous not in (*_STARTS_CLAUSE, Tag.SHOULD, Tag.THING):
            return Tag.THING
        if starts_noun_phrase(following) and not tokens.ends_phrase(2):
            return Tag.VERB
        if following in english.PRONOUNS or following in english.WHOLE_PHRASES:
            return Tag.VERB
        if following_tag is Tag.PARTICLE or following == "off":
            return Tag.VERB
        if self._vocabulary.knows_verb(word) and following_tag not in (Tag.SHOULD, Tag.IS):
            return Tag.VERB
        return Tag.THING

    def _verb_is_next(self) -> bool:
        is_ban = english.FIXED_PHRASES.get(self._tokens.fixed_phrase()) is Tag.FORBID
        return is_ban or self._vocabulary.knows_verb(self._tokens.peek())

    def _require_command(self, verb: str) -> None:
        """The words "dropped the pen in the jar" tell of something, and ask for nothing."""
        if not self._vocabulary.is_inflected(verb) or self._previous in (Tag.SHOULD, Tag.IS, Tag.AFTER):
            return
        if not (verb.endswith("ing") and self._takes_gerunds):
            raise RefusalError(f"'{verb}' is no command. Use the plain verb, as in 'put the pen in the jar'.")
