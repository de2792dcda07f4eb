"""Tells a stop, a question and a request apart, by their words alone."""

import re

from clamp_core.plan import Question
from clamp_core.replies import NO, YES, chosen_option

_LEAD_IN = (
    r"(?:(?:hey|hi|hello|ok|okay|so|and|now|well|um|uh|oh|no|please|robot|clamp|just"
    r"|(?:can|could|would|will) you) )*"
)
_STOP_WORD = r"(?:stop+|halt|abort|freeze|cancel|wait|whoa|hold on|hold it|hang on|never mind|nevermind)"
_AFTER_STOP = (
    r"(?:it|that|this|now|right|there|please|moving|everything|immediately|at once|robot|clamp"
    r"|the (?:arm|robot|task)|a (?:second|moment|minute)|what you are doing)"
)
_ONLY_STOP = re.compile(f"{_LEAD_IN}(?:emergency )?{_STOP_WORD}(?: (?:{_STOP_WORD}|{_AFTER_STOP}))*")
_BEGINS_AS_STOP = re.compile(rf"{_LEAD_IN}{_STOP_WORD}\b|(?:no ?)+$|.*\b(?:stop+|halt|abort)\b")

_COURTESY = re.compile(
    r"(?:(?:ok|okay|hi|hello|hey|thanks|thank you|good|great|nice|perfect|well done|job|work|robot) ?)+"
)

# In characters. Matching a longer one could take minutes, and the planner refuses it at once.
_LONGEST_QUESTION = 2000
_TELL_ME = r"(?:(?:tell|show) me|do you know|i want to know|i wonder)"
_QUESTION_WORD = r"(?:what|where|which|who|why|how|is|are|was|were|did|does|has|have you|do you)"
_ASKS = re.compile(rf"{_QUESTION_WORD}\b|{_TELL_ME} |(?:see|describe|list)\b")
# These begin as questions do, and ask for something to be done.
_ASKS_FOR_WORK = re.compile(
    r"(?:what|how) about|why (?:do not|not) |what i |is it possible|are you able|do you (?:mind|think you)"
    r"|is there any (?:chance|way)|where possible|see (?:to it|that)"
)
_SHORTENED = {
    r"\b(what|where|that|there|it)'?s\b": r"\1 is",
    r"'re\b": " are",
    r"n't\b": " not",
    r"'ve\b": " have",
}


def is_stop(utterance: str) -> bool:
    """Whether it says to stop, and nothing else. In some domain, "stop the pump" is a request."""
    return _ONLY_STOP.fullmatch(plain(utterance)) is not None


def may_mean_stop(utterance: str) -> bool:
    """For while a task runs, when "wait, not that one" is safest taken as a stop."""
    return is_stop(utterance) or _BEGINS_AS_STOP.match(plain(utterance)) is not None


def is_courtesy(utterance: str) -> bool:
    return _COURTESY.fullmatch(plain(utterance)) is not None


def yes_or_no(utterance: str) -> str | None:
    """`YES` or `NO`, if it says that and nothing else."""
    question = Question("", (YES, NO))
    index = chosen_option(question, utterance)
    return None if index is None else question.options[index]


def as_question(utterance: str) -> str | None:
    """Its plain words with no lead-in, if it only asks for information. None for a request."""
    if len(utterance) > _LONGEST_QUESTION:
        return None
    if re.search(r"[?.!;]\s+\w|\bif (?:so|not|it is)\b", utterance):
        # "Is the drawer open? If so, close it."
        return None
    words = re.sub(f"^{_LEAD_IN}", "", plain(utterance))
    if not _ASKS.match(words) or _ASKS_FOR_WORK.match(words):
        return None
    words = re.sub(f"^{_TELL_ME} ", "", words)
    return re.sub(r"(?: (?:please|now|right now|at the moment|currently|robot))+$", "", words)


def plain(text: str) -> str:
    """In lower case, with single spaces, no punctuation, and "what's" written out."""
    text = text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    for short, full in _SHORTENED.items():
        text = re.sub(short, full, text)
    return " ".join(re.findall(r"[^\W_]+", text))
