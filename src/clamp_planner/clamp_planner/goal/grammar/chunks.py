"""Cuts an instruction into verbs, noun phrases and the small words between. No word is dropped unread."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import NamedTuple

from clamp_core.errors import InputError, RefusalError
from clamp_planner.goal.grammar import english, unsupported
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.mention import Mention, quantify
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.limits import MAX_INSTRUCTION_LENGTH

_TOKEN = re.compile(r"<[^\s<>]*\w[^\s<>]*>|\w+(?:['-]\w+)*|->|[^\w\s\"'`“”‘()#]")  # noqa: RUF001
_LIST_NUMBER = re.compile(r"(?:^|\s)\d+[.)]\s+(?=[a-z])")
_POLITE_QUESTION = re.compile(r"\b(can|could|would|will) you\b|\bdo you mind\b|\bplease\b")
_QUESTION = re.compile(r"[^.!?]*\?")
_BROKEN_OFF = re.compile(r"\.\s*\.+\s*\w")
_PHRASES = english.FIXED_PHRASES.keys() | unsupported.REASONS.keys()
_LEAVE_ALONE = re.compile(
    r"\bleave (?P<thing>[\w-]+(?: [\w-]+){0,3}?) (?:alone|untouched|(?P<stay>where it is|where they are))\b"
)
_PASSIVE_BAN = re.compile(
    r"(?:^|(?<=[.;] )|(?<=but ))(?P<thing>the(?: [\w-]+){1,2}) (?:must|should)(?: not|n't| never) "
    r"be (?:touched|(?P<moved>moved))\b"
)
_LONGEST_PHRASE = 5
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
    position: int = 0


def chunk(instruction: str, vocabulary: Vocabulary) -> list[Chunk]:
    if len(instruction) > MAX_INSTRUCTION_LENGTH:
        raise InputError(
            f"The instruction is over the limit of {MAX_INSTRUCTION_LENGTH} characters. Split the task."
        )
    text = unicodedata.normalize("NFKC", instruction).lower().replace("\u2019", "'").replace("\ufeff", "")
    if _LIST_NUMBER.match(text):
        text = _LIST_NUMBER.sub(" then ", text)
    if not all(
        _POLITE_QUESTION.search(question) for question in _QUESTION.findall(re.sub(r"\?+", "?", text))
    ):
        raise RefusalError("That is a question. Say what should end up where.")
    if _BROKEN_OFF.search(text):
        raise RefusalError("The instruction breaks off at '...'. Give the whole of it again.")
    text = _LEAVE_ALONE.sub(lambda m: f"don't {'move' if m['stay'] else 'touch'} {m['thing']}", text)
    text = _PASSIVE_BAN.sub(lambda m: f"don't {'move' if m['moved'] else 'touch'} {m['thing']}", text)
    chunks = _Chunker(_TOKEN.findall(text), vocabulary).run()
    return [found._replace(position=position) for position, found in enumerate(chunks)]


def unreadable(*chunks: Chunk | Mention) -> RefusalError:
    words = " ".join(chunk.text for chunk in chunks)
    return RefusalError(
        f"I cannot tell how '{words}' fits into the instruction. "
        "Use short, plain commands, such as 'put the pen in the jar'."
    )


class _Chunker:
    def __init__(self, tokens: list[str], vocabulary: Vocabulary) -> None:
        self._tokens = tokens
        self._vocabulary = vocabulary
        self._at = 0
        self._chunks: list[Chunk] = []
        self._takes_gerunds = False
        """Since words such as "before" or "would you mind", a verb may end in -ing."""

    def run(self) -> list[Chunk]:
        while word := self._peek():
            if phrase := self._ahead(_PHRASES):
                self._fixed(phrase)
            elif not _is_word(word):
                raise RefusalError(f"I cannot read '{word}' in an instruction. Use words.")
            elif self._is_determiner(word) or word in english.PRONOUNS or word in english.WHOLE_PHRASES:
                self._noun_phrase()
            elif tag := self._open_word_role(word):
                if tag is Tag.VERB:
                    self._require_command(word)
                if not self._vocabulary.knows_verb(word):
                    unsupported.require_no_adverb(word)
                self._chunks.append(Chunk(tag, self._take()))
            else:
                if self._vocabulary.knows_verb(self._peek(1)):
                    unsupported.require_no_adverb(word)
                self._noun_phrase()
        return self._chunks

    @property
    def _previous(self) -> Tag:
        return self._chunks[-1].tag if self._chunks else Tag.COMMA

    def _fixed(self, phrase: str) -> None:
        self._at += len(phrase.split())
        starts_clause = self._previous in _STARTS_CLAUSE or self._chunks[-1].text == "but"
        may_lead_in = starts_clause and self._previous is not Tag.FORBID
        # "Just put it down" is a plain command, unlike "just the pen" and "don't just put it down".
        if phrase == "just" and may_lead_in and self._verb_is_next():
            return
        if phrase in unsupported.REASONS:
            raise unsupported.cannot_act_on(phrase)
        tag = english.FIXED_PHRASES[phrase]
        if tag is Tag.OPENER and not may_lead_in:
            raise unreadable(Chunk(tag, phrase))
        if tag in (Tag.BEFORE, Tag.AFTER, Tag.FORBID) or phrase.endswith((" mind", " by")):
            self._takes_gerunds = True
        elif phrase in ".!?":
            self._takes_gerunds = False
        after_verb = self._previous is Tag.VERB
        if phrase in ("on", "off") and after_verb and self._chunks[-1].text in ("turn", "switch"):
            tag = Tag.PARTICLE
        if tag not in (Tag.FILLER, Tag.OPENER):
            self._chunks.append(Chunk(tag, phrase))

    def _verb_is_next(self) -> bool:
        is_ban = english.FIXED_PHRASES.get(self._ahead(_PHRASES)) is Tag.FORBID
        return is_ban or self._vocabulary.knows_verb(self._peek())

    def _require_command(self, verb: str) -> None:
        """The words "dropped the pen in the jar" tell of something, and ask for nothing."""
        if not self._vocabulary.is_inflected(verb) or self._previous in (Tag.SHOULD, Tag.IS, Tag.AFTER):
            return
        if not (verb.endswith("ing") and self._takes_gerunds):
            raise RefusalError(f"'{verb}' is no command. Use the plain verb, as in 'put the pen in the jar'.")

    def _open_word_role(self, word: str) -> Tag | None:
        """None for the start of a noun phrase."""
        previous = self._previous
        following = self._peek(1)
        if previous in (Tag.SHOULD, Tag.IS) and not self._is_determiner(following):
            # "... should be placed in", "... is closed"; but "in the box go red blocks".
            if self._vocabulary.knows_verb(word) or self._ends_phrase(1):
                return Tag.VERB if english.FIXED_PHRASES.get(following) is Tag.PREPOSITION else Tag.STATE
            return None
        if previous is Tag.THING and self._ends_phrase(1):
            return Tag.STATE
        if previous is Tag.FORBID and "away" in self._chunks[-1].text:
            return None
        if previous not in (*_STARTS_CLAUSE, Tag.SHOULD, Tag.THING):
            return None
        if self._starts_object(following) and not self._ends_phrase(2):
            return Tag.VERB
        if following in english.PRONOUNS or following in english.WHOLE_PHRASES:
            return Tag.VERB
        if english.FIXED_PHRASES.get(following) is Tag.PARTICLE or following == "off":
            return Tag.VERB
        known = self._vocabulary.knows_verb(word) and english.FIXED_PHRASES.get(following) not in (
            Tag.SHOULD,
            Tag.IS,
        )
        return Tag.VERB if known else None

    def _noun_phrase(self) -> None:
        start = self._at
        mention = Mention("", [])
        determiners = self._determiners()
        if self._peek() in english.PRONOUNS:
            self._take()
            mention.quantity = "pronoun"
            self._at += self._peek() in ("all", "both")
        elif self._peek() in english.WHOLE_PHRASES:
            determiners.append(english.WHOLE_PHRASES[self._take()])
            mention.tokens = ["thing"]
            if self._peek() == "else":
                determiners.append(self._take())
            if self._peek() == "is" and self._tokens[start] == "whatever":
                self._tokens[self._at] = "that's"
        elif determiners and self._ahead(["contents of"]):
            self._tokens[self._at : self._at + 2] = ["that's", "in"]
            determiners, mention.tokens = ["every"], ["thing"]
        else:
            mention.tokens = self._nouns(after_determiner=bool(determiners))
        if not mention.tokens and mention.quantity != "pronoun":
            # In "stack a on b", a is a name; and in "the red one and 2", so is 2.
            name = determiners.pop()
            if name != "a" and name not in english.NUMBERS and not name.isdecimal():
                raise self._no_noun(name)
            mention.tokens = [name]
        if mention.tokens:
            unsupported.require_thing(mention.tokens, bool(determiners))
        quantify(mention, determiners)
        if (
            (side := self._ahead(english.SIDES))
            and self._ends_phrase(len(side.split()))
            and self._peek(len(side.split())) != "of"
        ):
            self._at += len(side.split())
            mention.tokens.insert(0, english.SIDES[side])
            mention.side = side
        mention.text = " ".join(self._tokens[start : self._at])
        self._chunks.append(Chunk(Tag.THING, mention.text, mention))

    def _no_noun(self, determiner: str) -> RefusalError:
        if (phrase := self._ahead(_PHRASES)) in unsupported.REASONS:
            return unsupported.cannot_act_on(phrase)
        return RefusalError(f"I cannot tell what '{determiner}' points to. Name the thing.")

    def _determiners(self) -> list[str]:
        found: list[str] = []
        while True:
            word, before_of = self._peek(), self._peek(1) == "of"
            follows = word in ("of", "other", "remaining") or (
                before_of and word in ("piece", "pieces", "rest")
            )
            # In "the other one", one is the noun.
            if not (self._is_determiner(word) or (found and follows)) or (word == "one" and "other" in found):
                return found
            found.append(self._take())

    def _nouns(self, after_determiner: bool) -> list[str]:
        words: list[str] = []
        # Straight after "the", words such as back and first can only describe the noun.
        if after_determiner and english.FIXED_PHRASES.get(self._peek()) in (
            Tag.PARTICLE,
            Tag.FIRST,
            Tag.THEN,
        ):
            words.append(self._take())
        while not self._ends_phrase():
            word = self._peek()
            if word == "of" and words:
                self._take()
                self._at += self._peek() in english.DEFINITE
                return (
                    [*self._nouns(after_determiner=True), *words]
                    if not self._ends_phrase()
                    else [*words, word]
                )
            if (
                words
                and (self._starts_object(word) or self._is_resulting_state(word))
                and not self._is_suffix(word)
            ):
                break
            words.append(self._take())
        return words

    def _is_suffix(self, word: str) -> bool:
        """As in "the red one", "block 2" and "block a"."""
        return word == "one" or word.isdigit() or (word == "a" and self._ends_phrase(1))

    def _is_resulting_state(self, word: str) -> bool:
        """As in "leave the door open" and "I want the door closed"."""
        verb = next((c.text for c in reversed(self._chunks) if c.tag is Tag.VERB), "have")
        return verb in english.CAUSING and self._ends_phrase(1) and bool(self._vocabulary.states(word))

    def _ends_phrase(self, offset: int = 0) -> bool:
        word = self._peek(offset)
        return not _is_word(word) or bool(self._ahead(_PHRASES, offset))

    def _starts_object(self, word: str) -> bool:
        return self._is_determiner(word) or word in english.PRONOUNS or word in english.WHOLE_PHRASES

    @staticmethod
    def _is_determiner(word: str) -> bool:
        classes = (english.DEFINITE, english.INDEFINITE, english.UNIVERSAL, english.NUMBERS)
        return word.isdecimal() or any(word in words for words in classes)

    def _ahead(self, phrases: Collection[str] | Mapping[str, object], offset: int = 0) -> str:
        """The longest of the phrases that comes next."""
        start = self._at + offset
        ends = range(min(len(self._tokens), start + _LONGEST_PHRASE), start, -1)
        return next((text for end in ends if (text := " ".join(self._tokens[start:end])) in phrases), "")

    def _peek(self, offset: int = 0) -> str:
        return self._tokens[self._at + offset] if self._at + offset < len(self._tokens) else ""

    def _take(self) -> str:
        self._at += 1
        return self._tokens[self._at - 1]


def _is_word(token: str) -> bool:
    """PDDL files from elsewhere may have names such as `<image>`."""
    return token[:1].isalnum() or (token.startswith("<") and token != "<")
