"""Clauses with two places, such as "a bowl with a pen in it" and "in the bowl on the tray".

Where things stand as the words say, the words only pick them out. Where they do not, both are asked for.
"""

from dataclasses import replace

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.references import Referencer
from clamp_planner.goal.setting import Setting


class Nesting:
    def __init__(self, setting: Setting, referencer: Referencer) -> None:
        self._setting = setting
        self._referencer = referencer

    def unnested(self, clause: ParsedClause) -> list[ParsedClause]:
        """The clause, and any that it implies. Its mentions lose the words that have become a clause."""
        if clause.forbidden or not clause.moves or len(clause.subjects) != 1:
            return [clause]
        [subject] = clause.subjects
        if subject.or_vessel:
            return [self._dumping(clause, subject)]
        if len(subject.holding) == 1:
            return self._with_content(clause, subject)
        match subject.located:
            case [("in", vessel)] if vessel.quantity == subject.quantity == "any":
                return self._in_vessel(clause, subject, vessel)
        if clause.target and clause.target.words:
            match clause.target.located:
                case [("in" | "on" as preposition, outer)]:
                    return self._two_places(clause, clause.target, preposition, outer)
        return [clause]

    def _dumping(self, clause: ParsedClause, contents: Mention) -> ParsedClause:
        """To dump a jar is to empty it, and to dump a pen is to put it."""
        [(_, vessel), *more] = contents.located
        if more:
            raise RefusalError(f"'{clause.text}' names more than one place. Use 'from' or 'that is on'.")
        things = self._referencer.candidates(vessel, lambda _: True)
        if all(thing.stores or thing.is_surface for thing in things):
            return clause
        vessel.excluded = contents.excluded
        return replace(clause, subjects=[vessel], has_source=False)

    def _with_content(self, clause: ParsedClause, vessel: Mention) -> list[ParsedClause]:
        """For "move a jar with a pen in it to the tray"."""
        [content] = vessel.holding
        vessels = self._referencer.candidates(vessel, self._setting.is_movable)
        if self._referencer.those_holding(vessels, content):
            return [clause]
        if not all(each.stores or each.is_surface for each in vessels):
            raise RefusalError(
                f"I cannot tell what 'with {content.text}' says. If both are to go, say 'and'."
            )
        vessel.holding = []
        return [self._placing(clause, content, vessel, vessel), clause]

    def _in_vessel(self, clause: ParsedClause, thing: Mention, vessel: Mention) -> list[ParsedClause]:
        """For "move a pen in a jar to the tray"."""
        things = self._referencer.candidates(thing, self._setting.is_movable)
        if self._referencer.those_at(things, "in", vessel):
            return [clause]
        thing.located = []
        return [self._placing(clause, thing, vessel, vessel), replace(clause, subjects=[vessel])]

    def _two_places(
        self, clause: ParsedClause, inner: Mention, preposition: str, outer: Mention
    ) -> list[ParsedClause]:
        """For "put the pen in the jar on the tray"."""
        setting = self._setting
        [subject] = clause.subjects
        places = self._referencer.candidates(inner, lambda _: True)
        things = (
            [] if subject.quantity == "pronoun" else self._referencer.candidates(subject, setting.is_movable)
        )
        is_there = any(setting.is_related(thing, setting.senses_of("from"), places) for thing in things)
        can_go_along = any(setting.is_movable(place) and place.stores for place in places)
        if is_there and can_go_along:
            raise RefusalError(f"'{clause.text}' names more than one place. Use 'from' or 'that is on'.")
        if not (is_there or can_go_along) or self._referencer.those_at(places, preposition, outer):
            return [clause]
        inner.located = []
        if is_there:
            subject.located.append(("from", inner))
            return [self._placing(clause, subject, outer)]
        return [clause, self._placing(clause, inner, outer, inner)]

    def _placing(
        self, clause: ParsedClause, thing: Mention, place: Mention, vessel: Mention | None = None
    ) -> ParsedClause:
        """With "the" `vessel`, the speaker may believe that things are so already, so this is confirmed."""
        plain = ParsedClause(clause.text, [thing], clause.stage, places=True, moves=True, carries=True)
        plain.is_open = vessel is not None and vessel.determined and vessel.quantity != "any"
        if states := self._setting.states_naming("on", place):
            return replace(plain, states=states)
        return replace(plain, target=place, senses=self._setting.vocabulary.relations("to"), goes_to=True)
