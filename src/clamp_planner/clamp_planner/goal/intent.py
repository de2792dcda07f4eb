"""What an instruction asks for, as far as its words tell without a scene."""

from collections.abc import Sequence
from contextlib import suppress

from clamp_core.errors import RefusalError
from clamp_core.plan import Turn
from clamp_planner.goal.conditions import conditional_in
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import chunks_of
from clamp_planner.goal.grammar.errands import follow_up
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parse import Parser
from clamp_planner.goal.grammar.tokens import require_short
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.grammar.words import name_words, singular


def phrases_of(instruction: str, vocabulary: Vocabulary) -> list[str]:
    """What perception should look for, such as "red block".

    Raises `RefusalError` if no scene could make the instruction readable as it stands.
    """
    require_short(instruction)
    mentions = [each for text in _parts(instruction, vocabulary) for each in _mentions_in(text, vocabulary)]
    return list(dict.fromkeys(_visual_phrase(mention) for mention in mentions if _names_a_kind(mention)))


def may_leave_choice(plain: str, vocabulary: Vocabulary, conversation: Sequence[Turn]) -> bool:
    """Whether a readable instruction is an open request in some scene, as "put the pen away" is."""
    clauses = [clause for text in _parts(plain, vocabulary) for clause in Parser(vocabulary).parse(text)]
    for clause in clauses:
        if clause.errand in ("away", "discard", "tidy"):
            return True
        # After "put the pen away", so is "now the key".
        if clause.errand == "again" and "away" in name_words(last_in_full(conversation, vocabulary)):
            return True
        if clause.target and not english.SUITABLE.isdisjoint(clause.target.words):
            return True
        for subject in clause.subjects:
            is_waste = bool(subject.words) and singular(subject.words[-1]) in english.WASTE
            if is_waste or (subject.holding and subject.determined and subject.quantity != "any"):
                return True
    return False


def last_in_full(conversation: Sequence[Turn], vocabulary: Vocabulary) -> str:
    """The latest instruction that says what to do, which "now the key" does not. It is in lower case."""
    for turn in reversed(conversation):
        said = turn.instruction.lower()
        with suppress(RefusalError):
            if (clause := follow_up(said, vocabulary)) and clause.errand == "again":
                continue
        return said
    return ""


def _parts(instruction: str, vocabulary: Vocabulary) -> list[str]:
    """The instruction, or its condition and its branches."""
    conditional = conditional_in(instruction, vocabulary)
    if not conditional:
        return [instruction]
    otherwise = [conditional.if_not] if conditional.has_otherwise else []
    return [conditional.statement, conditional.if_so, *otherwise]


def _mentions_in(text: str, vocabulary: Vocabulary) -> list[Mention]:
    if clause := follow_up(text, vocabulary):
        return clause.subjects
    Parser(vocabulary).parse(text)
    # Parsing rewrites some noun phrases, so these are taken afresh from the words as spoken.
    mentions = [chunk.mention for chunk in chunks_of(text, vocabulary) if chunk.mention]
    return mentions + [mention.partner for mention in mentions if mention.partner]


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
