"""Which predicate a clause means, once the types of its thing and its place are known."""

from collections.abc import Sequence

from clamp_core.errors import RefusalError
from clamp_planner.goal.formula import joined
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.grammar.vocabulary import Sense
from clamp_planner.goal.references import Reference
from clamp_planner.goal.resolved import ResolvedClause
from clamp_planner.goal.setting import Setting
from clamp_planner.goal.things import Referent
from clamp_planner.pddl.model import Or


class Relations:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._vocabulary = setting.vocabulary
        self._domain = setting.vocabulary.domain

    def fits_as_said(self, clause: ParsedClause, place: Referent) -> bool:
        senses = [sense for sense in clause.senses if self._takes(sense, place)]
        if place.entity and place.entity.kind == "container" and clause.moves:
            # The types may allow "on the bowl", where no action puts anything.
            return any(self._can_be_brought_about(sense, place) for sense in senses)
        return bool(senses)

    def fits(self, clause: ParsedClause, place: Referent) -> bool:
        """People also say "in the shelf" and "on the sink"."""
        return any(
            self._takes(sense, place) for sense in (*clause.senses, *self._loose_senses(clause, place))
        )

    def holds_already(self, clause: ParsedClause, thing: Referent, places: Sequence[Referent]) -> bool:
        if clause.states:
            return self._setting.is_in_state(thing, clause.states)
        return self._setting.is_related(thing, clause.senses, places)

    def between(self, clause: ParsedClause, subject: Reference, target: Reference) -> list[ResolvedClause]:
        senses = {place: self._sense(clause, subject, place) for place in target.things}
        is_open = clause.target is not None and not english.SUITABLE.isdisjoint(clause.target.words)
        if len(set(senses.values())) == 1 and not (is_open and not subject.choose):
            sense = senses[target.things[0]]
            arguments = (target, subject) if sense.reversed else (subject, target)
            return [ResolvedClause(sense.predicate, arguments, True, subject, clause, is_open=is_open)]
        if subject.choose or clause.forbidden:
            raise RefusalError(f"'{clause.text}' leaves too much open. Name the thing or the place.")
        # Each thing may go to a place of its own.
        resolved = []
        for thing in subject.things:
            one = Reference((thing,))
            options = [
                sense.atom(thing.name, place.name) for place, sense in senses.items() if place != thing
            ]
            resolved.append(ResolvedClause("", (one,), True, one, clause, joined(Or, options), is_open))
        return resolved

    def _sense(self, clause: ParsedClause, subject: Reference, place: Referent) -> Sense:
        as_said = self.fits_as_said(clause, place)
        possible = clause.senses if as_said else self._loose_senses(clause, place)
        senses = [
            s for s in possible if all(self._setting.accepts(s, thing, place) for thing in subject.things)
        ]
        # "To the bowl" means in it: of the predicates that fit, the one made for that type of place.
        breadth = {sense: self._count_place_types(sense) for sense in senses}
        narrowest = [sense for sense in senses if breadth[sense] == min(breadth.values())]
        if len(narrowest) != 1:
            options = " or ".join(sense.predicate for sense in narrowest or clause.senses)
            raise RefusalError(
                f"I cannot tell how '{clause.text}' fits {options}. Say it in the domain's words."
            )
        [sense] = narrowest
        if clause.goes_to and self._would_stack(sense, place) and not clause.forbidden:
            choices = "'next to' or 'on'" if self._vocabulary.relations("next to") else "'on' to stack them"
            raise RefusalError(f"'{clause.text}' may mean beside it or on top of it. Say {choices}.")
        # "On the box" may well mean on its lid, and "in the desk drawer" is not on the desk.
        words = clause.target.words if clause.target else ()
        names_part = bool(words) and place.is_followed_by_more(words)
        if not as_said and (place.stores or place.head in english.FLAT or names_part):
            said, possible_word = ("on", "in") if place.stores else ("in", "on")
            doubt = RefusalError(f"I cannot put things {said} {place.name}.")
            self._setting.asker.confirm(doubt, f"Shall it go {possible_word} {place.name}?")
        return sense

    def _loose_senses(self, clause: ParsedClause, place: Referent) -> list[Sense]:
        inside, on_top = (self._vocabulary.relations(preposition) for preposition in ("in", "on"))
        if clause.senses == inside and (place.is_surface or not self._setting.is_movable(place)):
            return on_top
        return inside if clause.senses == on_top else []

    def _takes(self, sense: Sense, place: Referent) -> bool:
        return self._domain.accepts(self._vocabulary.signature(sense).place, place.type)

    def _can_be_brought_about(self, sense: Sense, place: Referent) -> bool:
        for action in self._domain.actions.values():
            for effect in action.effects:
                if effect.adds and effect.atom.predicate == sense.predicate:
                    term = effect.atom.arguments[0 if sense.reversed else 1]
                    known = {each.name: each for each in (*action.parameters, *effect.parameters)}
                    if term not in known or self._domain.accepts(known[term], place.type):
                        return True
        return False

    def _count_place_types(self, sense: Sense) -> int:
        place = self._vocabulary.signature(sense).place
        return len([name for name in self._domain.types if self._domain.accepts(place, name)])

    def _would_stack(self, sense: Sense, place: Referent) -> bool:
        """A thing moved to a tray goes on it, but one moved to a knife does not."""
        if sense not in self._vocabulary.relations("on") or place.is_surface:
            return False
        return self._domain.accepts(self._vocabulary.signature(sense).subject, place.type)
