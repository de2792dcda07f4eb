"""The questions that are answered, and from which facts. No model is asked."""

import re
from collections.abc import Callable

from clamp_core.errors import RefusalError
from clamp_executor.result import Sight, TaskResult
from clamp_executor.talk.run_facts import thing_handled, what_was_done, why_it_failed
from clamp_executor.talk.table_facts import TableFacts

CAN_ANSWER = (
    "I can say what I see or hold, where a thing is, what is in or on it, how many there are, "
    "whether a drawer, lid or door is open, what I just did, and why it failed."
)

# A phrase with one of these words says more than which thing is meant.
_NAME = r"(?:(?!\b(?:not|and|or|is|are)\b).)+?"
_THING = rf"(?P<thing>{_NAME})"
_AT = rf"(?P<kind>in|on)(?:side of|side| top of)? (?P<place>{_NAME})"
_BE = r"(?:is|are)"
_WHAT = r"(?:what|which)(?: things| objects| items| else| all)?"
_YOU_SEE = r"(?:(?:do|can) )?you see"
_THERE = rf"(?:{_BE}(?: there)?|there {_BE}|{_YOU_SEE})"
_ANYTHING = r"(?:anything|something)"
_WHETHER = r"(?:if|whether)"
_STATE = r"(?P<state>open|closed|shut)"

_ABOUT_LAST_RUN: dict[str, Callable[[TaskResult | None], str]] = {
    r"what did you (?:just )?(?:do|move)(?: just| last)?": what_was_done,
    r"what (?:have )?you (?:just )?(?:done|did)": what_was_done,
    r"what (?:just )?happened|did (?:it|that) work|are you (?:done|finished)": what_was_done,
    r"why|why not|what went wrong|what is wrong|what was the problem": why_it_failed,
    r"why (?:did |has |have )?(?:it|that|this|you|the (?:last )?(?:task|run)) (?:just )?"
    r"(?:fail|stop|refuse|give up)(?:p?e?d)?": why_it_failed,
    r"why (?:did|does|could) (?:not )?(?:it|that|you) (?:not )?(?:work|do it|do that|finish)": why_it_failed,
}
# The first that fits the whole question counts. Its named groups are the method's arguments.
_ABOUT_TABLE: dict[str, Callable[..., str]] = {
    rf"{_WHAT} (?:are you|you are) (?:holding|carrying)": TableFacts.holding,
    r"are you (?:holding|carrying) .+": TableFacts.holding,
    rf"(?:{_WHAT} {_BE}|is there {_ANYTHING}) in (?:your|the) (?:hand|gripper)": TableFacts.holding,
    rf"{_WHAT} {_THERE}(?: here| around| in front of you)?|(?:describe|list) .*(?:table|scene|see)": (
        TableFacts.everything
    ),
    rf"{_WHAT} {_THERE} {_AT}": TableFacts.contents,
    rf"is (?:there )?{_ANYTHING} {_AT}": TableFacts.contents,
    r"is (?P<place>.+) empty": lambda facts, place: facts.contents("in", place),
    rf"where (?:{_BE}|did you put) {_THING}": TableFacts.where,
    rf"where {_THING} {_BE}": TableFacts.where,
    rf"what colou?r {_BE} {_THING}": TableFacts.color,
    rf"how many {_THING}(?: {_THERE})? {_AT}": TableFacts.count,
    rf"how many {_THING}(?: {_THERE}| do you have)?(?: left| in all| in total)?": TableFacts.count,
    rf"(?:{_BE} there|(?:do you )?see|which|what) {_THING}(?: {_BE})? {_AT}": TableFacts.count,
    rf"(?:{_BE} there|(?:do you )?see) {_THING}": TableFacts.exists,
    rf"(?:which|what) {_THING} (?:{_BE} there|{_YOU_SEE})": TableFacts.exists,
    rf"{_BE} {_THING}(?: still)? {_STATE}": TableFacts.is_in_state,
    rf"{_BE} {_THING} (?:open or (?:closed|shut)|(?:closed|shut) or open)": TableFacts.state,
    rf"{_WHETHER} {_THING} {_BE} {_STATE}": TableFacts.is_in_state,
    rf"{_BE} {_THING}(?: still)? {_AT}": TableFacts.is_at,
    rf"{_WHETHER} {_THING} {_BE} {_AT}": TableFacts.is_at,
}


def answer(question: str, look: Callable[[], Sight], last: TaskResult | None) -> str:
    """Answer the plain words of a question, or raise `RefusalError` if it is of no known kind.

    `look` is called only for a question about the table. `last` is the result of the latest task.
    """
    for pattern, recall in _ABOUT_LAST_RUN.items():
        if re.fullmatch(pattern, question):
            return recall(last)
    for pattern, tell in _ABOUT_TABLE.items():
        if match := re.fullmatch(pattern, question):
            facts = TableFacts(look(), thing_handled(last))
            try:
                return tell(facts, **match.groupdict())
            except RefusalError as unknown:
                # That no such thing is seen is an answer too.
                return str(unknown)
    raise RefusalError(f"I cannot answer that. {CAN_ANSWER}")
