"""Which of a question's options a person's reply picks. No model is asked, and nothing is guessed."""

import re
from collections.abc import Sequence

from clamp_core.plan import Question

YES = "yes"
NO = "no"
NONE_OF_THESE = "none of these"

_SAME_AS = {
    YES: {"yes", "y", "yeah", "yep", "yup", "sure", "ok", "okay", "correct", "go ahead", "do it"},
    NO: {"no", "n", "nope", "nah", "don t", "do not", "wrong", "cancel"},
    NONE_OF_THESE: {"none", "neither", "no", "nope", "cancel"},
}
_IDLE = {"the", "a", "an", "one", "ones", "please", "thanks", "i", "mean", "meant", "um", "uh", "that", "s"}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def chosen_option(question: Question, reply: str) -> int | None:
    """The index of the one option that the reply names, describes or counts to. None if there is none."""
    options = question.options
    if reply.strip().lower() in options:
        return options.index(reply.strip().lower())
    words = _words(reply)
    if not words or reply.strip().endswith("?"):
        return None
    spelled = [_words(option) for option in options]
    if words in spelled and spelled.count(words) == 1:
        return spelled.index(words)
    for index, option in enumerate(options):
        if _is_made_of(words, _SAME_AS.get(option, set())):
            return index
    fitting = [
        index for index, own in enumerate(spelled) if options[index] not in _SAME_AS and {*words} <= {*own}
    ]
    if fitting:
        return fitting[0] if len(fitting) == 1 else None
    if len(words) == 1 and words[0] in _ORDINALS[: len(options)] and YES not in options:
        return _ORDINALS.index(words[0])
    return None


def unused_note(replies: Sequence[str]) -> str:
    """A sentence about the replies that settled nothing. Empty if there are none."""
    if not replies:
        return ""
    quoted = ", ".join(f"'{reply}'" for reply in replies)
    if len(replies) == 1:
        return f"The reply {quoted} was not used, since it answers no question that I asked."
    return f"The replies {quoted} were not used, since they answer no question that I asked."


def _words(text: str) -> list[str]:
    words = re.findall(r"\d+|[^\W\d_]+", text.lower())
    return [word.removesuffix("most") or word for word in words if word not in _IDLE]


def _is_made_of(words: list[str], phrases: set[str]) -> bool:
    """As "yes, go ahead" is of ways to say yes, and "yes, the blue one" is not."""
    any_of_them = "|".join(map(re.escape, phrases))
    return bool(phrases) and re.fullmatch(f"(({any_of_them}) )+", " ".join(words) + " ") is not None
