"""What an instruction asks for, as far as its words tell without a scene."""

from clamp_planner.goal.conditions import conditional_in
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import chunks_of
from clamp_planner.goal.grammar.errands import follow_up
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parse import Parser
from clamp_planner.goal.grammar.tokens import require_short
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.grammar.words import singular


def phrases_of(instruction: str, vocabulary: Vocabulary) -> list[str]:
    """What perception should look for, such as "red block".

    Raises `RefusalError` if no scene could make the instruction readable as it stands.
    """
    require_short(instruction)
    conditional = conditional_in(instruction, vocabulary)
    texts = [instruction]
    if conditional:
        texts = [conditional.statement, conditional.if_so]
        texts += [conditional.if_not] if conditional.has_otherwise else []
    mentions = [mention for text in texts for mention in _mentions_in(text, vocabulary)]
    return list(dict.fromkeys(_visual_phrase(mention) for mention in mentions if _names_a_kind(mention)))


def _mentions_in(text: str, vocabulary: Vocabulary) -> list[Mention]:
    if clause := follow_up(text, vocabulary):
        return clause.subjects
    Parser(vocabulary).parse(text)
    # Parsing rewrites some noun phrases, so these are taken afresh from the words as spoken.
    return [chunk.mention for chunk in chunks_of(text, vocabulary) if chunk.mention]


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
