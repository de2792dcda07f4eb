"""Clauses with two places, such as "a bowl with a pen in it" and "in the bowl on the tray".

Where things stand as the words say, the words only pick them out. Where they do not, both are asked for.
"""

from dataclasses import replace

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.references import Referencer
from clamp_planner.goal.setting import Setting


def unnested(clause: ParsedClause, referencer: Referencer, setting: Setting) -> list[ParsedClause]:
    """The clause, and any that it implies. Its mentions lose the words that have become a clause."""
    if clause.forbidden or not clause.moves or len(clause.subjects) != 1:
        return [clause]
    [subject] = clause.subjects
    if subject.or_vessel:
        [(_, vessel)] = subject.located
        things = referencer.candidates(vessel, lambda _: True)
        return [
            clause
            if any(map(setting.contents_of, things))
            else replace(clause, subjects=[vessel], has_source=False)
        ]
    match subject.located:
        case [("in", vessel)] if vessel.quantity == "any" and subject.quantity == "any":
            # "Move a pen in a jar to the tray", when no pen is in one.
            if not referencer.those_at(referencer.candidates(subject, setting.is_movable), "in", vessel):
                subject.located = []
                return [_placing(clause, subject, vessel, setting), replace(clause, subjects=[vessel])]
    if subject.holding:
        [content, *more] = subject.holding
        if more or referencer.those_holding(referencer.candidates(subject, setting.is_movable), content):
            return [clause]
        _confirm(setting, subject, content)
        subject.holding = []
        return [_placing(clause, content, subject, setting), clause]

    target = clause.target
    if (
        target is None
        or not target.words
        or [preposition for preposition, _ in target.located] not in (["in"], ["on"])
    ):
        return [clause]
    [(preposition, outer)] = target.located
    vessels = [t for t in referencer.matcher.by_words(target.words) if setting.is_movable(t)]
    if subject.quantity != "pronoun" and vessels:
        # "Put the pen in the jar on the tray", when the pen is in the jar.
        things = referencer.candidates(subject, setting.is_movable)
        if any(setting.is_related(thing, clause.senses, vessels) for thing in things):
            raise RefusalError(f"'{clause.text}' names more than one place. Use 'from' or 'that is on'.")
    if not any(vessel.stores for vessel in vessels) or referencer.those_at(vessels, preposition, outer):
        return [clause]
    _confirm(setting, target, subject, f", and {target.text} {preposition} {outer.text}")
    target.located = []
    return [clause, _placing(clause, target, outer, setting)]


def _confirm(setting: Setting, vessel: Mention, content: Mention, more: str = "") -> None:
    """With "the", the speaker may believe that things are so already."""
    if vessel.determined and vessel.quantity != "any":
        doubt = RefusalError(f"'{vessel.text}' is not as the instruction describes it.")
        setting.asker.confirm(doubt, f"Shall I put {content.text} in or on {vessel.text}{more}?")


def _placing(clause: ParsedClause, thing: Mention, place: Mention, setting: Setting) -> ParsedClause:
    senses = setting.vocabulary.relations("to")
    plain = ParsedClause(clause.text, [thing], clause.stage, target=place, senses=senses)
    if states := setting.states_naming("on", place):
        plain = replace(plain, target=None, senses=[], states=states)
    return replace(plain, places=True, moves=True, carries=True)
