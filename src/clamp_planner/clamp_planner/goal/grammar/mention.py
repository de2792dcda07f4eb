"""A noun phrase, and how many things its determiners ask for."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.words import name_words, singular


@dataclass(eq=False)
class Mention:
    """A noun phrase. Two with the same words are still two, as in "a pen and a pen"."""

    text: str
    tokens: list[str]
    """Without determiners, and with the head noun last: "can of soda" is soda, can."""
    quantity: Literal["the", "all", "any", "pronoun"] = "the"
    count: int | None = None
    determined: bool = False
    """It has a determiner, such as "the"."""
    other: bool = False
    """Leaves out what the instruction has already named."""
    each: bool = False
    """It has "each" or "every"."""
    free_choice: bool = False
    """It has "any" before its noun, which may mean one or every one."""
    side: str = ""
    """Words such as "on the left" that end it."""
    listed: bool = False
    """It is an exception that follows "and", so it might instead be one more subject."""
    stands_for: list[str] = field(default_factory=list)
    """The nouns that "one" may replace."""
    excluded: list[Mention] = field(default_factory=list)
    """The phrases after its "except"."""
    located: list[tuple[str, Mention]] = field(default_factory=list)
    """Where it is now: a preposition and its object."""
    not_located: list[tuple[str, Mention]] = field(default_factory=list)
    """Where it is not, as in "the pen that is not in the jar"."""
    partner: Mention | None = None
    """The jar of "between the pen and the jar"."""
    holding: list[Mention] = field(default_factory=list)
    """The pen of "a jar with a pen in it"."""
    alternatives: list[Mention] = field(default_factory=list)
    """The phrases after its "or"."""
    or_vessel: bool = False
    """In "dump the X", it is everything in X, or else X itself if nothing can be in that."""
    is_place: bool = False
    """It follows a preposition."""
    only: bool = False
    more: bool = False
    """As "one more pen" and "add a pen" do, it leaves out those that are in the place already."""
    describes: bool = False
    """Its words, which were in square brackets, describe things and do not name them."""

    @property
    def words(self) -> tuple[str, ...]:
        return name_words(" ".join(self.tokens))

    @property
    def is_plural(self) -> bool:
        """Whether it is for all the things of some kind."""
        if not self.words or self.quantity == "any" or self.count:
            return False
        noun = self.words[-1]
        return self.describes or singular(noun) != noun or noun in english.COLLECTIVES

    @property
    def group(self) -> str:
        """Its words as the name of a category."""
        return " ".join(("other", *self.words) if self.other else self.words)


def quantify(mention: Mention, determiners: list[str]) -> None:
    """Sets how many things the mention asks for. Raises `RefusalError` if its determiners do not say."""
    words = set(determiners)
    mention.determined = bool(words)
    mention.each = bool(words & {"each", "every"})
    mention.other = bool(words & {"other", "another", "remaining", "rest", "else"})
    mention.more = "more" in words
    numbers = [english.NUMBERS.get(word) or int(word) for word in determiners if is_number(word)]
    if mention.quantity == "pronoun":
        if numbers or words & english.INDEFINITE:
            raise RefusalError("I cannot tell which of 'them' you mean. Name them.")
        return
    if len(numbers) > 1 or 0 in numbers:
        raise RefusalError(f"I cannot tell how many '{' '.join(determiners)}' means. Give one number.")

    lead = determiners[0] if determiners and determiners != ["other"] else "the"
    if lead == "both":
        mention.count = 2
    elif numbers:
        mention.count = numbers[0]
    if lead in english.UNIVERSAL or (lead in english.DEFINITE and numbers):
        mention.quantity = "all"
    elif lead not in english.DEFINITE:
        nouns = " ".join(mention.tokens)
        if lead == "some" and not numbers:
            raise RefusalError(f"I cannot tell how many 'some {nouns}' means. Give a number.")
        if words & {"piece", "pieces"} and singular(mention.tokens[-1]) not in english.COLLECTIVES:
            raise RefusalError(f"I cannot take a piece of '{nouns}'. Name a whole thing.")
        mention.quantity = "any"
        mention.count = mention.count or 1
        mention.free_choice = determiners == ["any"]


def is_number(word: str) -> bool:
    return word in english.NUMBERS or word.isdecimal()
