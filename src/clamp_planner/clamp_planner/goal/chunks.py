"""Cuts an instruction into verbs, noun phrases and the small words between. No word is dropped unread."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from clamp_core.errors import InputError, RefusalError
from clamp_planner.goal import english
from clamp_planner.goal.english import Tag
from clamp_planner.goal.vocabulary import Vocabulary
from clamp_planner.goal.words import name_words
from clamp_planner.limits import MAX_INSTRUCTION_LENGTH

_TOKEN = re.compile(r"<[^\s<>]*\w[^\s<>]*>|\w+(?:['-]\w+)*|->|[^\w\s\"'`“”‘()#]")  # noqa: RUF001
_LIST_NUMBER = re.compile(r"(?:^|\s)\d+[.)]\s+(?=[a-z])")
_POLITE_QUESTION = re.compile(r"\b(can|could|would|will|do) you\b|\bplease\b")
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


@dataclass(eq=False)
class Mention:
    """A noun phrase."""

    text: str
    tokens: list[str]
    """Without determiners, and with the head noun last: "can of soda" is soda, can."""
    quantity: Literal["the", "all", "any", "pronoun"] = "the"
    count: int | None = None
    determined: bool = False
    other: bool = False
    """Leaves out what the instruction has already named."""
    each: bool = False
    stands_for: list[str] = field(default_factory=list)
    """The nouns that "one" may replace."""
    excluded: list[Mention] = field(default_factory=list)
    located: list[tuple[str, Mention]] = field(default_factory=list)
    """Where it is now: a preposition and its object."""

    @property
    def words(self) -> tuple[str, ...]:
        return name_words(" ".join(self.tokens))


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
    if "?" in text and not _POLITE_QUESTION.search(text):
        raise RefusalError("That is a question. Say what should end up where.")
    text = _LEAVE_ALONE.sub(lambda m: f"don't {'move' if m['stay'] else 'touch'} {m['thing']}", text)
    text = _PASSIVE_BAN.sub(lambda m: f"don't {'move' if m['moved'] else 'touch'} {m['thing']}", text)
    chunks = _Chunker(_TOKEN.findall(text), vocabulary).run()
    return [found._replace(position=position) for position, found in enumerate(chunks)]


def not_a_goal(phrase: str) -> RefusalError:
    return RefusalError(
        f"I cannot act on '{phrase}': questions, conditions and alternatives are not goals. "
        "Say what should end up where."
    )


def unreadable(chunk: Chunk) -> RefusalError:
    return RefusalError(
        f"I cannot tell how '{chunk.text}' fits into the instruction. Use short, plain clauses."
    )


class _Chunker:
    def __init__(self, tokens: list[str], vocabulary: Vocabulary) -> None:
        self._tokens = tokens
        self._vocabulary = vocabulary
        self._at = 0
        self._chunks: list[Chunk] = []

    def run(self) -> list[Chunk]:
        while word := self._peek():
            if phrase := self._ahead(english.FIXED_PHRASES):
                self._fixed(phrase)
            elif not _is_word(word):
                raise RefusalError(f"I cannot read '{word}' in an instruction. Use words.")
            elif self._is_determiner(word) or word in english.PRONOUNS or word in english.WHOLE_PHRASES:
                self._noun_phrase()
            elif tag := self._open_word_role(word):
                self._chunks.append(Chunk(tag, self._take()))
            else:
                self._noun_phrase()
        return self._chunks

    def _fixed(self, phrase: str) -> None:
        tag = english.FIXED_PHRASES[phrase]
        self._at += len(phrase.split())
        if tag is Tag.UNSUPPORTED:
            raise not_a_goal(phrase)
        after_verb = self._chunks and self._chunks[-1].tag is Tag.VERB
        if phrase in ("on", "off") and after_verb and self._chunks[-1].text in ("turn", "switch"):
            tag = Tag.PARTICLE
        if tag is not Tag.FILLER:
            self._chunks.append(Chunk(tag, phrase))

    def _open_word_role(self, word: str) -> Tag | None:
        """None for the start of a noun phrase."""
        previous = self._chunks[-1].tag if self._chunks else Tag.COMMA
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
            # In "stack a on b", a is a name.
            mention.tokens = [determiners.pop()]
        _quantify(mention, determiners)
        if (
            (side := self._ahead(english.SIDES))
            and self._ends_phrase(len(side.split()))
            and self._peek(len(side.split())) != "of"
        ):
            self._at += len(side.split())
            mention.tokens.insert(0, english.SIDES[side])
        mention.text = " ".join(self._tokens[start : self._at])
        self._chunks.append(Chunk(Tag.THING, mention.text, mention))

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
        return not _is_word(word) or bool(self._ahead(english.FIXED_PHRASES, offset))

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


def _quantify(mention: Mention, determiners: list[str]) -> None:
    mention.determined = bool(determiners)
    mention.each = bool({"each", "every"} & set(determiners))
    mention.other = bool({"other", "another", "remaining", "rest", "else"} & set(determiners))
    numbers = [english.NUMBERS.get(w) or int(w) for w in determiners if w in english.NUMBERS or w.isdecimal()]
    if mention.quantity == "pronoun":
        if numbers or english.INDEFINITE & set(determiners):
            raise RefusalError("I cannot tell which of 'them' you mean. Name them.")
        return
    if len(numbers) > 1 or 0 in numbers:
        raise RefusalError(f"I cannot tell how many '{' '.join(determiners)}' means. Give one number.")
    lead = determiners[0] if determiners else "the"
    mention.count = 2 if lead == "both" else numbers[0] if numbers else None
    if lead in english.UNIVERSAL or (lead in english.DEFINITE and numbers):
        mention.quantity = "all"
    elif lead not in english.DEFINITE:
        if lead == "some" and not numbers:
            raise RefusalError(
                f"I cannot tell how many 'some {' '.join(mention.tokens)}' means. Give a number."
            )
        mention.quantity, mention.count = "any", mention.count or 1
