"""Step two of reading a goal: ties each wish to objects, and checks their types."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from clamp_core.errors import RefusalError
from clamp_planner.goal.ambiguity import Reading
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parse import ParsedClause
from clamp_planner.goal.grammar.vocabulary import Sense, Vocabulary
from clamp_planner.goal.references import Fits, Reference, Referencer
from clamp_planner.goal.things import Referent
from clamp_planner.pddl.model import Parameter


@dataclass(frozen=True)
class ResolvedClause:
    """A predicate over every combination of the things that its arguments pick out."""

    predicate: str
    """Empty where the wish forbids contact."""
    arguments: tuple[Reference, ...]
    value: bool
    subject: Reference
    wish: ParsedClause = field(compare=False)


class Resolver:
    def __init__(self, vocabulary: Vocabulary, referencer: Referencer) -> None:
        self._vocabulary = vocabulary
        self._domain = vocabulary.domain
        self._referencer = referencer
        self._known: dict[Mention, list[Reference]] = {}
        self._antecedents: list[list[Reference]] = []

    def resolve(self, wishes: Sequence[ParsedClause]) -> list[ResolvedClause]:
        demands: list[ResolvedClause] = []
        waiting: list[tuple[ParsedClause, Reference]] = []
        for wish in wishes:
            subjects, targets = self._references(wish)
            groups = [group for group in (subjects, targets) if group]
            if wish.contact:
                demands += [ResolvedClause("", (subject,), True, subject, wish) for subject in subjects]
            if not wish.forbidden:
                Reading(wish, subjects, targets, self._referencer).require_unambiguous()
            if wish.needs_sequel:
                waiting += [(wish, subject) for subject in subjects]
            elif (wish.target or wish.states) and not wish.forbidden:
                waiting = [(w, r) for w, r in waiting if not any(_same(r, subject) for subject in subjects)]
            for subject in subjects:
                demands += [
                    ResolvedClause(s.predicate, (subject,), s.value, subject, wish) for s in wish.states
                ]
                demands += [self._relation(wish, subject, target) for target in targets]
            # A pronoun after a prohibition may reach back past it.
            self._antecedents = [*self._antecedents, *groups] if wish.forbidden else groups
        if waiting:
            wish, _ = waiting[0]
            raise RefusalError(f"'{wish.text}' does not say where it should end up. Add the place.")
        return demands

    def _references(self, wish: ParsedClause) -> tuple[list[Reference], list[Reference]]:
        signatures = [self._signature(sense) for sense in wish.senses]
        needs = [self._domain.predicates[state.predicate][0] for state in wish.states]
        accepts = self._domain.accepts
        role = f"used in '{wish.text}'"

        def subjects(but: Sequence[Reference]) -> list[Reference]:
            return [
                reference
                for mention in wish.subjects
                for reference in self._refer(
                    mention,
                    lambda t: (
                        all(accepts(p, t.type) for p in needs)
                        and (not signatures or any(accepts(s[0], t.type) for s in signatures))
                    ),
                    role,
                    but,
                )
            ]

        def targets(target: Mention, but: Sequence[Reference]) -> list[Reference]:
            found = self._refer(
                target,
                lambda t: any(accepts(s[1], t.type) for s in signatures),
                f"the place in '{wish.text}'",
                but,
            )
            if target.side and found[0].rivals == 0:
                raise RefusalError(
                    f"'{target.side}' picks out no one of several, and I cannot aim at a part of "
                    f"{found[0].things[0].name}. Leave it out."
                )
            if not wish.forbidden and (len(found) > 1 or (found[0].choose or len(found[0].things)) > 1):
                raise RefusalError(f"'{wish.text}' names several places. Say what goes where.")
            return found

        if wish.target is None:
            return subjects([]), []
        # A pronoun is not the clause's other argument, so that one goes first.
        if wish.subjects[0].quantity == "pronoun":
            places = targets(wish.target, [])
            return subjects(places), places
        things = subjects([])
        return things, targets(wish.target, things)

    def _refer(self, mention: Mention, fits: Fits, role: str, but: Sequence[Reference]) -> list[Reference]:
        if mention not in self._known:
            is_pronoun = mention.quantity == "pronoun"
            self._known[mention] = (
                self._antecedent(mention, fits, but)
                if is_pronoun
                else [self._referencer.refer(mention, fits, role)]
            )
        if not all(fits(thing) for reference in self._known[mention] for thing in reference.things):
            raise RefusalError(f"'{mention.text}' cannot be {role}.")
        return self._known[mention]

    def _antecedent(self, pronoun: Mention, fits: Fits, but: Sequence[Reference]) -> list[Reference]:
        options = [
            group
            for group in self._antecedents
            if (sum(r.choose or len(r.things) for r in group) == 1) == pronoun.text.endswith("it")
            and all(fits(thing) for reference in group for thing in reference.things)
            and not any(_same(reference, other) for reference in group for other in but)
        ]
        if len(options) != 1 or pronoun.excluded or pronoun.located:
            raise RefusalError(f"I cannot tell what '{pronoun.text}' refers to. Name it.")
        return options[0]

    def _relation(self, wish: ParsedClause, subject: Reference, target: Reference) -> ResolvedClause:
        accepts = self._domain.accepts
        senses = [
            sense
            for sense in wish.senses
            for first, second in [self._signature(sense)]
            if all(accepts(first, t.type) for t in subject.things)
            and all(accepts(second, t.type) for t in target.things)
        ]
        # "To the bowl" means in it: of the predicates that fit, the one made for that type of place.
        breadth = {
            s: sum(accepts(self._signature(s)[1], name) for name in self._domain.types) for s in senses
        }
        narrowest = [sense for sense in senses if breadth[sense] == min(breadth.values())]
        if len(narrowest) != 1:
            options = " or ".join(sense.predicate for sense in narrowest or wish.senses)
            raise RefusalError(
                f"I cannot tell how '{wish.text}' fits {options}. Say it in the domain's words."
            )
        [sense] = narrowest
        if wish.goes_to and not wish.forbidden and any(self._would_stack(sense, t) for t in target.things):
            raise RefusalError(
                f"'{wish.text}' may mean beside it, which I cannot do. To stack them, say 'on'."
            )
        return ResolvedClause(
            sense.predicate, (target, subject) if sense.reversed else (subject, target), True, subject, wish
        )

    def _would_stack(self, sense: Sense, place: Referent) -> bool:
        """A thing moved to a tray goes on it, but one moved to a knife does not."""
        if sense not in self._vocabulary.relations("on") or place.is_surface:
            return False
        return self._domain.accepts(self._signature(sense)[0], place.type)

    def _signature(self, sense: Sense) -> tuple[Parameter, ...]:
        return self._domain.predicates[sense.predicate][:: -1 if sense.reversed else 1]


def _same(first: Reference, second: Reference) -> bool:
    return first is second or (
        first.choose is None and second.choose is None and first.things == second.things
    )
