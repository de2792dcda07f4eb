"""What an instruction asks for, as far as its words tell without a scene."""

from dataclasses import dataclass

from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import chunks_of
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parse import Parser
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.grammar.words import singular


@dataclass(frozen=True)
class Intent:
    clauses: tuple[ParsedClause, ...]
    """In the order spoken."""
    phrases: tuple[str, ...]
    """What perception should look for, such as "red block"."""


def read_intent(instruction: str, vocabulary: Vocabulary) -> Intent:
    """Raises `RefusalError` if no scene could make the instruction readable."""
    clauses = Parser(vocabulary).parse(instruction)
    # Parsing rewrites some noun phrases, so these are taken afresh from the words as spoken.
    mentions = [chunk.mention for chunk in chunks_of(instruction, vocabulary) if chunk.mention]
    phrases = [_visual_phrase(mention) for mention in mentions if _names_a_kind(mention)]
    return Intent(tuple(clauses), tuple(dict.fromkeys(phrases)))


def _names_a_kind(mention: Mention) -> bool:
    """A detector can make nothing of "it", "the red one" or "2"."""
    if not mention.words:
        return False
    noun = singular(mention.words[-1])
    return not (noun in english.GENERIC_NOUNS or noun in english.ONLY_COLORS or noun.isdigit())


def _visual_phrase(mention: Mention) -> str:
    """In the singular, and without the words that pick by position or size."""
    *modifiers, noun = mention.words
    visible = [word for word in modifiers if word not in english.SELECTORS]
    return " ".join([*visible, singular(noun)])
